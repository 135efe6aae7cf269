/**
 * Decides what a KafkaConnect needs in Kafka, its workers' settings, and which worker restarts
 * next.
 */
@NullMarked
package dev.castellan.core.connect;

import org.jspecify.annotations.NullMarked;
