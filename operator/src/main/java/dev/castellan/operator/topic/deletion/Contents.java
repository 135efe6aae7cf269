package dev.castellan.operator.topic.deletion;

import dev.castellan.core.topic.TopicState;
import dev.castellan.operator.kafka.Answer;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/**
 * What a topic's offsets say.
 *
 * @param holdsRecords true also when a partition did not answer
 * @param written the sum of its end offsets; negative when a partition did not answer
 */
record Contents(boolean holdsRecords, long written) {
  static final Contents UNKNOWN = new Contents(true, -1);

  private static final int TIMEOUT_MS = 10_000;

  /** By topic name. */
  static Map<String, Contents> read(Admin admin, Collection<TopicState> topics) {
    Map<TopicPartition, OffsetSpec> starts = new HashMap<>();
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    for (TopicState topic : topics) {
      for (int id = 0; isReadable(topic) && id < topic.partitions().size(); id++) {
        starts.put(new TopicPartition(topic.name(), id), OffsetSpec.earliest());
        ends.put(new TopicPartition(topic.name(), id), OffsetSpec.latest());
      }
    }
    ListOffsetsOptions options = new ListOffsetsOptions().timeoutMs(TIMEOUT_MS);
    ListOffsetsResult first = admin.listOffsets(starts, options);
    ListOffsetsResult last = admin.listOffsets(ends, options);
    Map<String, Contents> contents = new HashMap<>();
    for (TopicState topic : topics) {
      contents.put(topic.name(), isReadable(topic) ? sum(topic, first, last) : UNKNOWN);
    }
    return contents;
  }

  private static boolean isReadable(TopicState topic) {
    return !topic.partitions().isEmpty() && topic.offlinePartitions() == 0;
  }

  private static Contents sum(TopicState topic, ListOffsetsResult first, ListOffsetsResult last) {
    boolean holdsRecords = false;
    long written = 0;
    for (int id = 0; id < topic.partitions().size(); id++) {
      TopicPartition partition = new TopicPartition(topic.name(), id);
      var start = Answer.to(first.partitionResult(partition)).value();
      var end = Answer.to(last.partitionResult(partition)).value();
      if (start == null || end == null) {
        return UNKNOWN;
      }
      holdsRecords |= end.offset() > start.offset();
      written += end.offset();
    }
    return new Contents(holdsRecords, written);
  }
}
