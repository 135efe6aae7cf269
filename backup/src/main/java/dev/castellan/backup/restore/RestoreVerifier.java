package dev.castellan.backup.restore;

import dev.castellan.core.restore.RestoreException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;

/**
 * The last check before a restore is complete. Each object has passed its checksum, and each batch
 * the broker's, at the offsets that it had to get. What remains is that every partition has exactly
 * that many records, and that its last batch reads back as it was sent.
 */
record RestoreVerifier(TargetCluster target) {
  void verify(List<RestoredTopic> topics) {
    Map<String, TopicDescription> current =
        target.describe(topics.stream().map(RestoredTopic::name).toList());
    for (RestoredTopic topic : topics) {
      if (!Objects.requireNonNull(current.get(topic.name())).topicId().equals(topic.id())) {
        throw lost(topic.name());
      }
    }
    List<RestoredTopic.Partition> partitions =
        topics.stream().flatMap(topic -> topic.partitions().stream()).toList();
    Map<TopicPartition, TargetOffsetRange> logs = target.logs(current.values());
    for (RestoredTopic.Partition partition : partitions) {
      TargetOffsetRange log = Objects.requireNonNull(logs.get(partition.name()));
      if (log.to() > partition.offsets().to()) {
        throw PartitionWriter.otherRecords(partition.name());
      }
      if (!log.equals(partition.offsets())) {
        throw lost(partition.name());
      }
    }
    Map<TopicPartition, Long> checksums =
        target.checksums(
            partitions.stream()
                .collect(
                    Collectors.toMap(
                        RestoredTopic.Partition::name, RestoredTopic.Partition::lastBatch)));
    for (RestoredTopic.Partition partition : partitions) {
      Long checksum = checksums.get(partition.name());
      if (checksum != null && checksum != partition.lastChecksum()) {
        throw PartitionWriter.otherRecords(partition.name());
      }
    }
  }

  static RestoreException lost(Object where) {
    return RestoreException.waiting(
        "Kafka has lost restored records of %s. They are written again.", where);
  }
}
