/**
 * A Kafka pod's first and only process: it waits for its settings, checks and formats the volume,
 * runs Kafka and answers the probes. Uses Kafka and {@code core.launch}, and never Kubernetes.
 */
@NullMarked
package dev.castellan.broker.launcher;

import org.jspecify.annotations.NullMarked;
