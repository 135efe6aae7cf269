package dev.castellan.backup.worker.copy;

import dev.castellan.backup.archive.DataObjectWriter;
import dev.castellan.backup.pod.Threads;
import dev.castellan.backup.worker.copy.ValueDeserializer.Value;
import dev.castellan.core.backup.ArchivedPartition;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.Gap;
import dev.castellan.core.backup.OffsetRange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies offsets again whose objects are missing or damaged. What Kafka has removed is a gap. */
public final class RangeCopier {
  private static final Logger LOG = LoggerFactory.getLogger(RangeCopier.class);
  private static final Duration STALLED = Duration.ofMinutes(1);

  /**
   * @param positions where each partition's copy ends
   */
  public record Copied(Map<Integer, CopyPosition> positions, List<Gap> gaps) {}

  private final WorkerContext context;
  private final ObjectUploader uploader;

  public RangeCopier(WorkerContext context, ObjectUploader uploader) {
    this.context = context;
    this.uploader = uploader;
  }

  /**
   * Returns once the store has them. One call runs at a time, which bounds the memory.
   *
   * @param ranges at most one for each partition
   */
  public synchronized Copied copy(ArchivedTopic topic, List<OffsetRange> ranges) {
    if (!topic.id().equals(context.topics().listing().ids().get(topic.name()))) {
      throw new IllegalStateException(
          "Objects of " + topic.name() + " are missing, and Kafka no longer has the topic.");
    }
    LOG.warn(
        "The store lacks objects of {}, so {} of its partitions are copied again in part.",
        topic.name(),
        ranges.size());
    List<Gap> gaps = new ArrayList<>();
    try (RecordSource source = new RecordSource(context, false);
        DataObjectWriter.Compressor compressor = new DataObjectWriter.Compressor()) {
      TopicBuffer buffer = new TopicBuffer(topic.id(), topic.name(), compressor);
      Map<TopicPartition, Long> ends = new HashMap<>();
      for (OffsetRange range : ranges) {
        ArchivedPartition known = topic.partitions().get(range.partition());
        buffer
            .positions()
            .put(
                range.partition(),
                new CopyPosition(
                    range.from(), range.from() == known.archived() ? known.lastObject() : null));
        ends.put(new TopicPartition(topic.name(), range.partition()), range.to());
      }
      source.consumer().assign(ends.keySet());
      seek(source, buffer, ends);
      long progressAt = System.nanoTime();
      while (!dropFinished(source, buffer, ends)) {
        if (read(source, buffer, ends)) {
          progressAt = System.nanoTime();
        } else if (System.nanoTime() - progressAt > STALLED.toNanos()) {
          throw new IllegalStateException("Kafka gives no records of " + topic.name() + ".");
        }
        if (buffer.memory() >= DataObjectWriter.TARGET_BYTES) {
          gaps.addAll(upload(buffer));
        }
      }
      if (buffer.memory() > 0) {
        gaps.addAll(upload(buffer));
      }
      return new Copied(buffer.positions(), gaps);
    }
  }

  private boolean read(RecordSource source, TopicBuffer buffer, Map<TopicPartition, Long> ends) {
    try {
      ConsumerRecords<byte[], Value> records = source.poll(Duration.ofSeconds(1));
      records
          .nextOffsets()
          .forEach(
              (partition, next) ->
                  buffer.append(
                      partition.partition(),
                      records.records(partition),
                      new OffsetAndMetadata(
                          Math.min(next.offset(), ends.getOrDefault(partition, 0L)))));
      return !records.nextOffsets().isEmpty();
    } catch (OffsetOutOfRangeException overtaken) {
      seek(source, buffer, ends);
      return false;
    }
  }

  private static void seek(
      RecordSource source, TopicBuffer buffer, Map<TopicPartition, Long> ends) {
    source
        .consumer()
        .beginningOffsets(ends.keySet())
        .forEach(
            (partition, logStart) -> {
              buffer.skipTo(
                  partition.partition(), Math.min(logStart, ends.getOrDefault(partition, 0L)));
              source.seek(partition, buffer.position(partition.partition()));
            });
  }

  /** Returns whether all are finished. */
  private static boolean dropFinished(
      RecordSource source, TopicBuffer buffer, Map<TopicPartition, Long> ends) {
    List<TopicPartition> finished =
        ends.entrySet().stream()
            .filter(end -> buffer.position(end.getKey().partition()).offset() >= end.getValue())
            .map(Map.Entry::getKey)
            .toList();
    source.consumer().pause(finished);
    finished.forEach(ends::remove);
    return ends.isEmpty();
  }

  private List<Gap> upload(TopicBuffer buffer) {
    TopicBuffer.Finished finished = buffer.finish();
    if (!Threads.await(uploader.upload(finished))) {
      throw new IllegalStateException(
          "The topic " + finished.object().header().topic() + " was deleted.");
    }
    return finished.object().header().gaps();
  }
}
