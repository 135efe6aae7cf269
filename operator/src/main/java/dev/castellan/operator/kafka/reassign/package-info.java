/**
 * Moves replicas in bounded, throttled waves, for topics and for cluster operations alike. Uses
 * {@code core.placement} and {@code kafka.connect}.
 */
@NullMarked
package dev.castellan.operator.kafka.reassign;

import org.jspecify.annotations.NullMarked;
