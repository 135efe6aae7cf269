/**
 * The KafkaUser feature: credentials, ACLs and quotas, kept by one loop per cluster. Stands on
 * {@code kafka}, {@code kube} and {@code pki}, and uses no other feature.
 */
@NullMarked
package dev.castellan.operator.user;

import org.jspecify.annotations.NullMarked;
