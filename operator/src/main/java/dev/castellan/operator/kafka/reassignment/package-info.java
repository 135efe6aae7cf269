/**
 * Moves replicas in bounded, throttled batches, for topics and for cluster operations alike. Uses
 * {@code core.placement}, {@code kubernetes} and the rest of {@code kafka}.
 */
@NullMarked
package dev.castellan.operator.kafka.reassignment;

import org.jspecify.annotations.NullMarked;
