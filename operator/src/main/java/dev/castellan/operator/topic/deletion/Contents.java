package dev.castellan.operator.topic.deletion;

import dev.castellan.core.topic.TopicState;
import dev.castellan.operator.kafka.RecordCounter;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;

/**
 * What a topic's offsets say.
 *
 * @param holdsRecords true also when a partition did not answer
 * @param written the sum of its end offsets; negative when a partition did not answer
 */
record Contents(boolean holdsRecords, long written) {
  static final Contents UNKNOWN = new Contents(true, -1);

  /** By topic name. */
  static Map<String, Contents> read(Admin admin, Collection<TopicState> topics) {
    Map<String, Contents> contents = new HashMap<>();
    new RecordCounter(admin)
        .count(topics, topic -> Optional.empty())
        .forEach(
            (topic, count) ->
                contents.put(
                    topic,
                    count.known() ? new Contents(count.held() > 0, count.written()) : UNKNOWN));
    return contents;
  }
}
