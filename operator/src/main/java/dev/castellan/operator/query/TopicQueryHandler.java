package dev.castellan.operator.query;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.report.TopicReport;
import dev.castellan.core.report.TopicReport.Deletion;
import dev.castellan.core.report.TopicReport.Group;
import dev.castellan.core.report.TopicReport.PartitionDetail;
import dev.castellan.core.report.TopicReport.Setting;
import dev.castellan.core.text.PrintableText;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.client.KafkaFutures;
import dev.castellan.operator.kafka.lag.LagReader;
import dev.castellan.operator.kafka.lag.LagReaderFactory;
import dev.castellan.operator.kafka.lag.LagReading;
import dev.castellan.operator.kafka.lag.ReadDeadline;
import dev.castellan.operator.kafka.reassignment.LayoutReader;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** Everything about one topic, or about what is left of a deleted one. */
final class TopicQueryHandler {
  private TopicQueryHandler() {}

  static TopicReport describe(QueryContext context, LagReaderFactory lags, String name) {
    if (!context.sees(name)) {
      throw context.noSuchTopic(name);
    }
    TopicState topic =
        new TopicReader(context.admin()).read(Set.of(name), Set.of()).topics().get(name);
    if (topic == null) {
      return tombstone(context, name);
    }
    Marker.Owner owner = context.owner(name);
    Marker.Closed closed = context.closed(topic);
    List<PartitionDetail> partitions = partitions(context, topic);
    boolean written = partitions.stream().anyMatch(p -> p.endOffset() == null || p.endOffset() > 0);
    TopicClientsReader clients =
        TopicClientsReader.read(context, List.of(name), written ? Set.of() : Set.of(name));
    boolean holdsRecords =
        partitions.stream()
            .anyMatch(p -> p.endOffset() == null || !p.endOffset().equals(p.startOffset()));
    return new TopicReport(
        name,
        context.reference(),
        topic.id(),
        owner == null ? null : owner.namespace() + "/" + owner.name(),
        closed == null ? null : QueryContext.text(closed.closedAt()),
        closed == null ? null : QueryContext.text(closed.purgeAt()),
        partitions,
        settings(context, name, owner == null ? Set.of() : owner.keys()),
        groups(lags.of(context.cluster), clients.groups(), name),
        clients.clients(name),
        QueryContext.text(clients.knownSince(topic).orElse(null)),
        closed == null
            ? DeletionDryRun.of(context, topic, holdsRecords, clients)
            : new Deletion("It is deleted already. To end its grace period now, use purge.", true),
        context.gaps());
  }

  private static TopicReport tombstone(QueryContext context, String name) {
    Marker.Tombstone tombstone = context.markers().tombstone(name);
    if (tombstone == null) {
      throw context.noSuchTopic(name);
    }
    TopicClientsReader clients = TopicClientsReader.read(context, List.of(name));
    return new TopicReport(
        name,
        context.reference(),
        null,
        null,
        QueryContext.text(tombstone.deletedAt()),
        null,
        List.of(),
        List.of(),
        List.of(),
        clients.clients(name),
        null,
        new Deletion("It is gone already.", false),
        context.gaps());
  }

  private static List<PartitionDetail> partitions(QueryContext context, TopicState topic) {
    KafkaAdmin kafka = new KafkaAdmin(context.admin());
    var starts =
        KafkaFutures.answers(kafka.listOffsets(List.of(topic), t -> OffsetSpec.earliest()));
    var ends = KafkaFutures.answers(kafka.listOffsets(List.of(topic), t -> OffsetSpec.latest()));
    Map<TopicPartition, Long> sizes = new HashMap<>();
    new LayoutReader(context.admin())
        .layout(List.of(Uuid.fromString(topic.id())))
        .partitions()
        .forEach(partition -> sizes.put(partition.id(), partition.bytes()));
    if (ends.size() < topic.partitions().size()) {
      context.gap("the records of partitions whose leader did not answer.");
    }
    return topic.partitions().stream()
        .map(
            p -> {
              TopicPartition id = new TopicPartition(topic.name(), p.id());
              return new PartitionDetail(
                  p.id(),
                  p.leader(),
                  p.replicas(),
                  p.isr(),
                  p.elr(),
                  offset(starts.get(id)),
                  offset(ends.get(id)),
                  p.offline() ? null : sizes.get(id));
            })
        .toList();
  }

  private static @Nullable Long offset(@Nullable ListOffsetsResultInfo answer) {
    return answer == null ? null : answer.offset();
  }

  private static List<Setting> settings(QueryContext context, String topic, Set<String> declared) {
    return context.settings(topic).stream()
        .filter(entry -> entry.value() != null)
        .map(
            entry ->
                new Setting(
                    PrintableText.of(entry.name()),
                    PrintableText.of(entry.value()),
                    source(entry, declared)))
        .sorted(Comparator.comparing(Setting::key))
        .toList();
  }

  private static String source(ConfigEntry entry, Set<String> declared) {
    return switch (entry.source()) {
      case DYNAMIC_TOPIC_CONFIG -> declared.contains(entry.name()) ? "spec" : "topic";
      case DEFAULT_CONFIG -> "default";
      default -> "broker";
    };
  }

  private static List<Group> groups(LagReader reader, GroupReading groups, String topic) {
    LagReading lag = reader.read(groups, topic::equals, ReadDeadline.in(Duration.ofSeconds(1)));
    return groups.of(topic).stream()
        .map(
            group ->
                new Group(
                    GroupsQueryHandler.shown(group.group()),
                    group.state(),
                    group.members(),
                    lag.recordsByTopic(group.group(), topic::equals).get(topic)))
        .toList();
  }
}
