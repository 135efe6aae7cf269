package dev.castellan.core.connector;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A sink's offsets, in a form that can outlast Kafka's offsets.retention.minutes. */
public record SinkOffsets(String group, List<Offset> offsets) {
  /**
   * @param topicId tells the topic from a later one of its name
   */
  public record Offset(String topic, String topicId, int partition, long offset) {
    private String key() {
      return topicId + "/" + partition;
    }
  }

  /**
   * Those of these saved offsets that the group has lost, and that still apply.
   *
   * @param topicIds of the topics that exist now, by name
   */
  public List<Offset> missingFrom(SinkOffsets committed, Map<String, String> topicIds) {
    Set<String> present = committed.offsets.stream().map(Offset::key).collect(Collectors.toSet());
    return offsets.stream()
        .filter(one -> group.equals(committed.group) && !present.contains(one.key()))
        .filter(one -> one.topicId.equals(topicIds.get(one.topic)))
        .toList();
  }
}
