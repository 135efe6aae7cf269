package dev.castellan.core.restore;

import dev.castellan.core.backup.Checkpoint;
import java.time.Instant;

/**
 * A cluster that has an archive in the destination.
 *
 * @param name its KafkaCluster, as NAMESPACE/NAME
 * @param since the earliest time that its checkpoints cover
 * @param latest the last checkpoint that the restore may use
 */
public record SourceCluster(String id, String name, Instant since, Checkpoint latest) {}
