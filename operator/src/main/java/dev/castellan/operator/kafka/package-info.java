/**
 * Reads a cluster in bulk, caches its topics, and writes topics in batches. Uses core and Kafka's
 * Admin client, and knows no feature.
 */
@NullMarked
package dev.castellan.operator.kafka;

import org.jspecify.annotations.NullMarked;
