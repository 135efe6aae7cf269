/**
 * A Kafka pod's first and only process: it waits for its settings, checks and formats the volume,
 * runs Kafka and answers the probes. Uses Kafka, Log4j, {@code core.launch} and {@code core.log},
 * and never Kubernetes.
 */
@NullMarked
package dev.castellan.broker.launcher;

import org.jspecify.annotations.NullMarked;
