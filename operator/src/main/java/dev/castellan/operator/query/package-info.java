/**
 * Answers the plugin's KafkaQueries from fresh reads. It never writes to Kafka, and shows a
 * namespace only what it may use. Stands on operator.kafka and operator.kubernetes.
 */
@NullMarked
package dev.castellan.operator.query;

import org.jspecify.annotations.NullMarked;
