package dev.castellan.operator.query;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.report.DeletedReport;
import dev.castellan.core.report.DeletedReport.DeletedTopic;
import dev.castellan.core.report.ImportedTopic;
import dev.castellan.core.report.UnmanagedReport;
import dev.castellan.core.topic.TemporarySettings;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.kafka.TopicSizeReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The topics that have no KafkaTopic: those that never had one, and those just deleted. */
final class UnmanagedAndDeletedQueryHandler {
  private UnmanagedAndDeletedQueryHandler() {}

  static UnmanagedReport unmanaged(QueryContext context) {
    Set<String> names =
        context.listed().stream()
            .map(TopicState::name)
            .filter(name -> context.owner(name) == null && !name.startsWith("__"))
            .collect(Collectors.toSet());
    TopicReading reading = new TopicReader(context.admin()).read(names, names);
    return new UnmanagedReport(
        context.reference(),
        names.stream().sorted().flatMap(name -> shape(context, reading, name).stream()).toList());
  }

  static DeletedReport deleted(QueryContext context) {
    Set<String> names =
        context.markers().all(Marker.Closed.class).stream()
            .map(Marker.Closed::topic)
            .filter(context::sees)
            .collect(Collectors.toSet());
    TopicReading reading = new TopicReader(context.admin()).read(names, names);
    Map<String, Long> sizes =
        names.isEmpty() ? Map.of() : new TopicSizeReader(context.admin()).sizes(context.brokers());
    List<DeletedTopic> deleted = new ArrayList<>();
    for (TopicState topic : new TreeMap<>(reading.topics()).values()) {
      Marker.Closed closed = context.closed(topic);
      ImportedTopic shape =
          closed == null ? null : shape(context, reading, topic.name()).orElse(null);
      if (closed != null && shape != null) {
        deleted.add(
            new DeletedTopic(
                shape,
                topic.id(),
                closed.namespace(),
                closed.name(),
                closed.closedAt().toString(),
                closed.purgeAt().toString(),
                sizes.get(topic.name()),
                waitingForBackup(context, topic.name())));
      }
    }
    return new DeletedReport(context.reference(), deleted);
  }

  private static @Nullable String waitingForBackup(QueryContext context, String topic) {
    return Stream.ofNullable(context.cluster.status().tombstones())
        .flatMap(List::stream)
        .filter(tombstone -> tombstone.topic().equals(topic))
        .findFirst()
        .map(KafkaClusterStatus.Tombstone::message)
        .orElse(null);
  }

  /** Empty for a topic that went while it was being read. */
  private static Optional<ImportedTopic> shape(
      QueryContext context, TopicReading reading, String name) {
    TopicState topic = reading.topics().get(name);
    TopicConfig config = reading.configs().get(name);
    return topic == null || config == null
        ? Optional.empty()
        : Optional.of(
            ImportedTopic.of(
                topic, TemporarySettings.lasting(topic, config, context.markers(), Map.of())));
  }
}
