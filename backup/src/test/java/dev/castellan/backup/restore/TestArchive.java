package dev.castellan.backup.restore;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.castellan.backup.archive.Archives;
import dev.castellan.backup.archive.ClusterArchive;
import dev.castellan.backup.archive.DataObject;
import dev.castellan.backup.archive.DataObjectWriter;
import dev.castellan.backup.archive.DataObjectWriter.Compressor;
import dev.castellan.backup.testing.Minio;
import dev.castellan.core.backup.ArchivedPartition;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.ArchivedTopic.Committed;
import dev.castellan.core.backup.Checkpoint;
import dev.castellan.core.backup.ClusterSummary;
import dev.castellan.core.backup.Gap;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Utils;

/** The archive of a lost cluster with one topic, whose offsets and times a test chooses. */
final class TestArchive {
  static final Instant BEGAN = Instant.parse("2020-01-01T00:00:00Z");

  record Written(
      int partition, long offset, long timestamp, byte[] key, byte[] value, Header... headers) {
    static Written text(int partition, long offset, long timestamp, String value) {
      return new Written(partition, offset, timestamp, null, value.getBytes(UTF_8));
    }

    /** All that a restore must keep. */
    String content() {
      return TestArchive.content(timestamp, key, value, Arrays.asList(headers));
    }
  }

  final Archives archives = new Archives(Minio.shared().newStore());
  final String topic;
  private final String topicId = Uuid.randomUuid().toString();
  private final ClusterArchive cluster = archives.cluster("lost");
  private final List<ArchivedPartition> partitions;
  private final Map<String, Map<Integer, Committed>> groups = new HashMap<>();
  private final List<Gap> gaps = new ArrayList<>();
  private Instant time = BEGAN;

  TestArchive(String topic, int partitionCount) {
    this.topic = topic;
    partitions =
        new ArrayList<>(Collections.nCopies(partitionCount, ArchivedPartition.startingAt(0)));
    checkpoint(BEGAN);
  }

  static String content(long timestamp, byte[] key, byte[] value, Iterable<Header> headers) {
    return "%d %s %s %s"
        .formatted(
            timestamp,
            show(key),
            show(value),
            StreamSupport.stream(headers.spliterator(), false)
                .map(header -> header.key() + "=" + show(header.value()))
                .toList());
  }

  /** Writes one object, which covers each partition up to its last record. Returns its key. */
  String write(List<Written> records) {
    try (Compressor compressor = new Compressor()) {
      DataObjectWriter writer = new DataObjectWriter(topicId, topic, compressor);
      Map<Integer, Long> ends = new HashMap<>();
      records.forEach(one -> ends.put(one.partition(), one.offset() + 1));
      ends.forEach(
          (number, end) -> {
            ArchivedPartition partition = partitions.get(number);
            writer.cover(number, partition.archived(), end, partition.lastObject());
          });
      for (Written one : records) {
        ByteBuffer value = Utils.wrapNullable(one.value());
        writer.add(one.partition(), one.offset(), one.timestamp(), one.key(), value, one.headers());
      }
      gaps.forEach(writer::add);
      gaps.clear();
      DataObject object = writer.finish(time);
      String name = object.header().name();
      cluster.topic(topicId).write(object);
      ends.forEach(
          (number, end) ->
              partitions.set(
                  number, partitions.get(number).withArchived(end, name).withLog(0, end)));
      return "v1/lost/topics/" + topicId + "/" + name;
    }
  }

  /** Goes into the next object. */
  void gap(int partition, long from, long to) {
    gaps.add(new Gap(partition, from, to, time));
  }

  void commit(String group, int partition, long offset) {
    groups
        .computeIfAbsent(group, name -> new HashMap<>())
        .put(partition, new Committed(offset, "at " + offset));
  }

  void checkpoint(Instant at) {
    ArchivedTopic state =
        new ArchivedTopic(
            topicId,
            topic,
            new ArchivedTopic.Settings(
                null, 1, Map.of("retention.ms", "1000"), Map.of(), false, false),
            BEGAN,
            null,
            null,
            false,
            partitions,
            groups,
            List.of(),
            0,
            0);
    cluster.write(
        new Checkpoint(
            at, at, at.equals(BEGAN) ? null : time, time, at, List.of(), Map.of(topicId, state)),
        null);
    cluster.write(new ClusterSummary("kafka", "main", BEGAN, at, at));
    time = at;
  }

  private static String show(byte[] bytes) {
    if (bytes == null) {
      return "null";
    }
    return bytes.length > 40
        ? bytes.length + " bytes #" + Arrays.hashCode(bytes)
        : "'" + new String(bytes, UTF_8) + "'";
  }
}
