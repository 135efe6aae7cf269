/** Decides what Kafka Connect should be told about a KafkaConnector, and words its state. */
@NullMarked
package dev.castellan.core.connector;

import org.jspecify.annotations.NullMarked;
