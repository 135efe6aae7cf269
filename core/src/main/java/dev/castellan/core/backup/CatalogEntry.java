package dev.castellan.core.backup;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A topic that can be restored.
 *
 * @param cluster the KafkaCluster that it was in, as NAMESPACE/NAME
 * @param owner the namespace of its KafkaTopic
 * @param from the earliest time to which it can be restored
 * @param until null while its first copy is incomplete
 * @param records an estimate, as are the bytes
 */
public record CatalogEntry(
    String clusterId,
    String cluster,
    String topic,
    String topicId,
    @Nullable String owner,
    int partitions,
    Instant from,
    @Nullable Instant until,
    @Nullable Instant deletedAt,
    long records,
    long bytes,
    List<Gap> gaps) {}
