package dev.castellan.core.connector;

import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorStatus;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

  public static boolean isSink(KafkaConnectorStatus status) {
    return ConnectorConfig.SINK.equals(status.type());
  }

  /** Whether a sink's group may be empty, though no worker has stopped it and saved its offsets. */
  public static boolean mayExpire(KafkaConnectorStatus status) {
    return !ObservedConnector.STOPPED.equals(status.state())
        && Stream.ofNullable(status.tasks())
            .flatMap(List::stream)
            .map(KafkaConnectorStatus.Task::state)
            .noneMatch(Set.of(ObservedConnector.RUNNING, ObservedConnector.PAUSED)::contains);
  }

  /**
   * A sink's group. Empty if a Secret names it.
   *
   * @param lastKnown asked when neither the spec nor a prefix gives the name
   */
  public static Optional<String> groupOf(
      KafkaConnector sink, @Nullable String groupPrefix, Supplier<Optional<String>> lastKnown) {
    String key = ConnectorConfig.GROUP_ID;
    if (sink.getSpec().secretSettings().stream().anyMatch(one -> one.key().equals(key))) {
      return Optional.empty();
    }
    return Optional.ofNullable(sink.getSpec().settings().get(key))
        .map(Object::toString)
        .or(() -> Optional.ofNullable(groupPrefix).map(one -> one + sink.getMetadata().getName()))
        .or(lastKnown);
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
