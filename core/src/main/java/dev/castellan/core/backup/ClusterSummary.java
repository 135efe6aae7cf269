package dev.castellan.core.backup;

import java.time.Instant;

/**
 * The one object of a cluster's archive that is overwritten.
 *
 * @param namespace the KafkaCluster's
 * @param name the KafkaCluster's
 * @param since the earliest time to which anything can be restored
 * @param checkpoint the time of the latest checkpoint
 * @param time when that checkpoint was last found to be true
 */
public record ClusterSummary(
    String namespace, String name, Instant since, Instant checkpoint, Instant time) {}
