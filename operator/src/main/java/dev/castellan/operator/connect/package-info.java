/**
 * Runs the workers of each KafkaConnect. It gets their login and topics as a KafkaUser and
 * KafkaTopics.
 */
@NullMarked
package dev.castellan.operator.connect;

import org.jspecify.annotations.NullMarked;
