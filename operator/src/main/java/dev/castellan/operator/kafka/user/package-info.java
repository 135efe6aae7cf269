/**
 * Reads what Kafka holds for principals, and on an external cluster which of that is Castellan's.
 * It may use core, the Admin client and the cluster connections.
 */
@NullMarked
package dev.castellan.operator.kafka.user;

import org.jspecify.annotations.NullMarked;
