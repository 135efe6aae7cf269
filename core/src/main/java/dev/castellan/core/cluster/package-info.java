/**
 * Turns a KafkaCluster's spec into a checked plan, and what is seen of its nodes into a diagnosis.
 * Uses no client.
 */
@NullMarked
package dev.castellan.core.cluster;

import org.jspecify.annotations.NullMarked;
