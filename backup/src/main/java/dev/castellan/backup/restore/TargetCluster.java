package dev.castellan.backup.restore;

import dev.castellan.backup.pod.Threads;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** Reads the cluster that gets the records. */
final class TargetCluster implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Duration POLL = Duration.ofMillis(200);

  private final Map<String, String> connection;
  private final Admin admin;

  TargetCluster(Map<String, String> connection) {
    this.connection = connection;
    admin = Admin.create(settings(Map.of("default.api.timeout.ms", (int) TIMEOUT.toMillis())));
  }

  /** The settings of a client of this cluster. */
  Map<String, Object> settings(Map<String, ?> more) {
    Map<String, Object> settings = new HashMap<>(connection);
    settings.put("client.id", "castellan-restore");
    settings.put("enable.metrics.push", false);
    settings.put("metric.reporters", "");
    settings.putAll(more);
    return settings;
  }

  Admin admin() {
    return admin;
  }

  String id() {
    return Threads.await(admin.describeCluster().clusterId());
  }

  Map<String, TopicDescription> describe(Collection<String> topics) {
    return Threads.await(admin.describeTopics(topics).allTopicNames());
  }

  /** Leaves out those that do not exist. */
  Map<String, TopicDescription> existing(Collection<String> topics) {
    Map<String, TopicDescription> found = new HashMap<>();
    for (var answer : admin.describeTopics(topics).topicNameValues().entrySet()) {
      try {
        found.put(answer.getKey(), Threads.await(answer.getValue()));
      } catch (UnknownTopicOrPartitionException absent) {
        found.remove(answer.getKey());
      }
    }
    return found;
  }

  /** Each partition's offsets, from its log start to its high watermark. */
  Map<TopicPartition, TargetOffsetRange> logs(Collection<TopicDescription> topics) {
    List<TopicPartition> partitions =
        topics.stream()
            .flatMap(
                topic ->
                    topic.partitions().stream()
                        .map(one -> new TopicPartition(topic.name(), one.partition())))
            .toList();
    Map<TopicPartition, ListOffsetsResultInfo> starts = offsets(partitions, OffsetSpec.earliest());
    Map<TopicPartition, TargetOffsetRange> logs = new HashMap<>();
    offsets(partitions, OffsetSpec.latest())
        .forEach(
            (partition, end) ->
                logs.put(
                    partition,
                    new TargetOffsetRange(
                        Objects.requireNonNull(starts.get(partition)).offset(), end.offset())));
    return logs;
  }

  /** Reads the records back, and gives their {@link RecordChecksum}s. Empty spans are left out. */
  Map<TopicPartition, Long> checksums(Map<TopicPartition, TargetOffsetRange> spans) {
    Map<TopicPartition, RecordChecksum> checksums = new HashMap<>();
    spans.forEach(
        (partition, span) -> {
          if (span.size() > 0) {
            checksums.put(partition, new RecordChecksum());
          }
        });
    if (!checksums.isEmpty()) {
      KafkaConsumer<ByteBuffer, ByteBuffer> consumer = consumer();
      try {
        read(consumer, spans, checksums);
      } finally {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
      }
    }
    return checksums.entrySet().stream()
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().value()));
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  private Map<TopicPartition, ListOffsetsResultInfo> offsets(
      List<TopicPartition> partitions, OffsetSpec spec) {
    return Threads.await(
        admin
            .listOffsets(partitions.stream().collect(Collectors.toMap(one -> one, one -> spec)))
            .all());
  }

  KafkaConsumer<ByteBuffer, ByteBuffer> consumer() {
    return new KafkaConsumer<>(
        settings(
            Map.of(
                "allow.auto.create.topics",
                false,
                "auto.offset.reset",
                "none",
                "fetch.max.bytes",
                8 << 20,
                "fetch.max.wait.ms",
                20,
                "receive.buffer.bytes",
                -1)),
        new ByteBufferDeserializer(),
        new ByteBufferDeserializer());
  }

  private static void read(
      KafkaConsumer<ByteBuffer, ByteBuffer> consumer,
      Map<TopicPartition, TargetOffsetRange> spans,
      Map<TopicPartition, RecordChecksum> checksums) {
    Set<TopicPartition> unread = new HashSet<>(checksums.keySet());
    consumer.assign(unread);
    unread.forEach(one -> consumer.seek(one, Objects.requireNonNull(spans.get(one)).from()));
    long lastAnswer = System.nanoTime();
    while (!unread.isEmpty()) {
      ConsumerRecords<ByteBuffer, ByteBuffer> records = consumer.poll(POLL);
      if (!records.nextOffsets().isEmpty()) {
        lastAnswer = System.nanoTime();
      } else if (System.nanoTime() - lastAnswer > TIMEOUT.toNanos()) {
        throw new TimeoutException("No broker serves " + unread.iterator().next() + ".");
      }
      for (var next : records.nextOffsets().entrySet()) {
        TopicPartition partition = next.getKey();
        long end = Objects.requireNonNull(spans.get(partition)).to();
        RecordChecksum checksum = Objects.requireNonNull(checksums.get(partition));
        for (ConsumerRecord<ByteBuffer, ByteBuffer> one : records.records(partition)) {
          if (one.offset() < end) {
            checksum.add(one.timestamp(), one.key(), one.value(), one.headers());
          }
        }
        if (next.getValue().offset() >= end) {
          unread.remove(partition);
          consumer.pause(List.of(partition));
        }
      }
    }
  }
}
