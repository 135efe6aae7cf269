/**
 * Reads a cluster in bulk, keeps the snapshot of it, and writes topics in batches. Uses core and
 * Kafka's Admin client, and knows no feature.
 */
@NullMarked
package dev.castellan.operator.kafka;

import org.jspecify.annotations.NullMarked;
