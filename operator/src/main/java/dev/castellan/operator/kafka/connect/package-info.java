/** Calls the REST API of a KafkaConnect's workers. */
@NullMarked
package dev.castellan.operator.kafka.connect;

import org.jspecify.annotations.NullMarked;
