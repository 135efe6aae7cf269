package dev.castellan.backup.restore;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.castellan.backup.archive.ArchivedRecord;
import dev.castellan.backup.archive.DataObject;
import dev.castellan.backup.pod.Threads;
import dev.castellan.core.backup.ArchivedTopic.Committed;
import dev.castellan.core.backup.OffsetCursor;
import dev.castellan.core.backup.OffsetRange;
import dev.castellan.core.restore.OffsetTranslator;
import dev.castellan.core.restore.RestoreException;
import dev.castellan.core.restore.RestoreTopicSettings;
import dev.castellan.core.restore.TopicCut;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/** Writes a plan's records into the targets, going on after those that they already hold. */
final class RecordRestorer {
  /** A waiting record keeps its object's whole block in memory, so batches end after this much. */
  private static final long BYTES_BETWEEN_FLUSHES = 16 << 20;

  private final BatchEncoder encoder;
  private final TargetCluster target;
  private final ProgressTracker progress;
  private long bytesSinceFlush;

  RecordRestorer(String restoreId, TargetCluster target, ProgressTracker progress) {
    // Every process of one restore is the same producer, so Kafka refuses what another has already
    // written. Kafka counts the ids that it hands out from 0, and never gets this far.
    long hash = UUID.nameUUIDFromBytes(restoreId.getBytes(UTF_8)).getMostSignificantBits();
    encoder = new BatchEncoder((1L << 62) | (hash >>> 2));
    this.target = target;
    this.progress = progress;
  }

  List<RestoredTopic> copy(RestorePlan plan) {
    List<String> names = plan.topics().stream().map(RestorePlan.Topic::target).toList();
    requireSettings(names);
    Map<String, TopicDescription> topics = target.describe(names);
    Map<TopicPartition, TargetOffsetRange> logs = target.logs(topics.values());
    progress.found(logs.values().stream().mapToLong(TargetOffsetRange::size).sum());
    ObjectDownloader downloads = new ObjectDownloader(plan, new RestoreRetrier(progress));
    Map<TopicPartition, Long> checksums = target.checksums(logs);
    List<RestoredTopic> restored = new ArrayList<>();
    // A broker takes one request of a connection at a time.
    try (BatchSender even = new BatchSender(target, topics.values(), progress);
        BatchSender odd = new BatchSender(target, topics.values(), progress)) {
      Consumer<ProduceBatch> sender =
          batch -> (batch.partition().partition() % 2 == 0 ? even : odd).add(batch);
      for (RestorePlan.Topic topic : plan.topics()) {
        TopicDescription description = Objects.requireNonNull(topics.get(topic.target()));
        List<PartitionWriter> writers = writers(topic.cut(), description, logs, checksums, sender);
        OffsetCursor cursor = new OffsetCursor(topic.read().wanted());
        for (int i = 0; i < topic.read().objects().size(); i++) {
          copy(downloads.next(), cursor, topic.cut(), writers);
        }
        if (!cursor.remaining().isEmpty()) {
          throw RestoreException.stalled(
              "The objects of %s changed while they were read. Delete the restore's pod to go on.",
              topic.summary().name());
        }
        restored.add(
            new RestoredTopic(
                topic.cut(),
                description.topicId(),
                writers.stream().map(PartitionWriter::finish).toList()));
      }
      even.finish();
      odd.finish();
    }
    return restored;
  }

  private void copy(
      DataObject object, OffsetCursor cursor, TopicCut cut, List<PartitionWriter> writers) {
    Map<Integer, OffsetRange> wanted = cursor.take(object.header());
    Map<Integer, OffsetRange> all = new HashMap<>();
    object
        .header()
        .ranges()
        .forEach(
            one ->
                all.put(one.partition(), new OffsetRange(one.partition(), one.from(), one.to())));
    object.forEach(
        all,
        record -> {
          int size = PartitionWriter.size(record);
          if (isWanted(record, wanted, cut)) {
            writers.get(record.partition()).add(record, size);
          }
          bytesSinceFlush += size;
          if (bytesSinceFlush >= BYTES_BETWEEN_FLUSHES) {
            bytesSinceFlush = 0;
            writers.forEach(PartitionWriter::flush);
          }
        });
  }

  private static boolean isWanted(
      ArchivedRecord record, Map<Integer, OffsetRange> wanted, TopicCut cut) {
    OffsetRange range = wanted.get(record.partition());
    return range != null
        && range.from() <= record.offset()
        && record.offset() < range.to()
        && cut.partitions().get(record.partition()).includes(record.offset(), record.timestamp());
  }

  private List<PartitionWriter> writers(
      TopicCut cut,
      TopicDescription topic,
      Map<TopicPartition, TargetOffsetRange> logs,
      Map<TopicPartition, Long> checksums,
      Consumer<ProduceBatch> sender) {
    if (topic.partitions().size() < cut.partitions().size()) {
      throw RestoreException.waiting(
          "Waiting for %s to get %d partitions.", topic.name(), cut.partitions().size());
    }
    List<PartitionWriter> writers = new ArrayList<>();
    for (int i = 0; i < topic.partitions().size(); i++) {
      TopicPartition partition = new TopicPartition(topic.name(), i);
      List<Long> committed =
          cut.groups().values().stream()
              .map(offsets -> offsets.get(partition.partition()))
              .filter(Objects::nonNull)
              .map(Committed::offset)
              .toList();
      writers.add(
          new PartitionWriter(
              new TopicIdPartition(topic.topicId(), partition),
              encoder,
              Objects.requireNonNull(logs.get(partition)),
              checksums.getOrDefault(partition, 0L),
              new OffsetTranslator(committed),
              sender));
    }
    return writers;
  }

  /** Without them, Kafka could change timestamps, or delete old records as they arrive. */
  private void requireSettings(List<String> topics) {
    List<ConfigResource> resources =
        topics.stream().map(name -> new ConfigResource(ConfigResource.Type.TOPIC, name)).toList();
    for (Map.Entry<ConfigResource, Config> topic :
        Threads.await(target.admin().describeConfigs(resources).all()).entrySet()) {
      Map<String, String> settings = new HashMap<>();
      topic.getValue().entries().forEach(entry -> settings.put(entry.name(), entry.value()));
      if (!RestoreTopicSettings.underRestore(settings)) {
        throw RestoreException.waiting(
            "Waiting for the retention of %s to be suspended.", topic.getKey().name());
      }
    }
  }
}
