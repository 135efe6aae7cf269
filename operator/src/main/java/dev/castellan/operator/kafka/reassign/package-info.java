/**
 * Moves replicas in bounded, throttled waves, for topics and for cluster operations alike. Uses
 * {@code core.placement}, {@code kube} and the rest of {@code kafka}.
 */
@NullMarked
package dev.castellan.operator.kafka.reassign;

import org.jspecify.annotations.NullMarked;
