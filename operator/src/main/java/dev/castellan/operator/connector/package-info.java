/** Keeps each KafkaConnect's connectors as their KafkaConnectors say, through its REST API. */
@NullMarked
package dev.castellan.operator.connector;

import org.jspecify.annotations.NullMarked;
