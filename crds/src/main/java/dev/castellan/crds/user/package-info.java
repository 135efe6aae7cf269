/** The KafkaUser resource. */
@NullMarked
package dev.castellan.crds.user;

import org.jspecify.annotations.NullMarked;
