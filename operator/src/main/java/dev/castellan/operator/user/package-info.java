/**
 * The KafkaUser feature: credentials, ACLs and quotas, kept by one controller per cluster. Depends
 * on {@code batch}, {@code kafka}, {@code kubernetes} and {@code pki}, and on no other feature.
 */
@NullMarked
package dev.castellan.operator.user;

import org.jspecify.annotations.NullMarked;
