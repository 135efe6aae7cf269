package dev.castellan.operator.query;

import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.report.TopicReport;
import dev.castellan.core.report.TopicReport.Deletion;
import dev.castellan.core.report.TopicReport.Group;
import dev.castellan.core.report.TopicReport.PartitionDetail;
import dev.castellan.core.report.TopicReport.Setting;
import dev.castellan.core.text.Printable;
import dev.castellan.core.topic.TopicState;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TrafficReader;
import dev.castellan.operator.kafka.reassign.LayoutReader;
import dev.castellan.operator.kube.ClusterKey;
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
final class TopicAnswer {
  private static final int MAX_GROUP_NAME = 256;

  private TopicAnswer() {}

  static TopicReport describe(Inquiry inquiry, String name) {
    if (!inquiry.sees(name)) {
      throw unknown(inquiry, name);
    }
    TopicState topic =
        new TopicReader(inquiry.admin()).read(Set.of(name), Set.of()).topics().get(name);
    if (topic == null) {
      return tombstone(inquiry, name);
    }
    Marker.Owner owner = inquiry.owner(name);
    Marker.Closed closed = inquiry.closed(topic);
    List<PartitionDetail> partitions = partitions(inquiry, topic);
    boolean written = partitions.stream().anyMatch(p -> p.endOffset() == null || p.endOffset() > 0);
    Audience audience = Audience.read(inquiry, List.of(name), written ? Set.of() : Set.of(name));
    boolean holdsRecords =
        partitions.stream()
            .anyMatch(p -> p.endOffset() == null || !p.endOffset().equals(p.startOffset()));
    return new TopicReport(
        name,
        inquiry.reference(),
        topic.id(),
        owner == null ? null : owner.namespace() + "/" + owner.name(),
        closed == null ? null : Inquiry.text(closed.closedAt()),
        closed == null ? null : Inquiry.text(closed.purgeAt()),
        partitions,
        settings(inquiry, name, owner == null ? Set.of() : owner.keys()),
        groups(inquiry, audience.groups(), name),
        audience.clients(name),
        Inquiry.text(audience.knownSince(topic).orElse(null)),
        closed == null
            ? DeletionForecast.of(inquiry, topic, holdsRecords, audience)
            : new Deletion("It is deleted already. To end its grace period now, use purge.", true),
        inquiry.gaps());
  }

  private static TopicReport tombstone(Inquiry inquiry, String name) {
    Marker.Tombstone tombstone = inquiry.markers().tombstone(name);
    if (tombstone == null) {
      throw unknown(inquiry, name);
    }
    Audience audience = Audience.read(inquiry, List.of(name));
    return new TopicReport(
        name,
        inquiry.reference(),
        null,
        null,
        Inquiry.text(tombstone.deletedAt()),
        null,
        List.of(),
        List.of(),
        List.of(),
        audience.clients(name),
        null,
        new Deletion("It is gone already.", false),
        inquiry.gaps());
  }

  /**
   * One message for a topic that does not exist and for another tenant's, so that neither can be
   * told.
   */
  private static UnanswerableException unknown(Inquiry inquiry, String name) {
    String where =
        inquiry.tenancy.home() ? "" : " that the namespace " + inquiry.namespace + " may use";
    return new UnanswerableException(
        "%s has no topic %s%s. Check the name with: kubectl get ckt"
            .formatted(ClusterKey.of(inquiry.cluster), ClientText.quote(name), where));
  }

  private static List<PartitionDetail> partitions(Inquiry inquiry, TopicState topic) {
    var starts = Offsets.read(inquiry.admin(), List.of(topic), OffsetSpec.earliest());
    var ends = Offsets.read(inquiry.admin(), List.of(topic), OffsetSpec.latest());
    Map<TopicPartition, Long> sizes = new HashMap<>();
    new LayoutReader(inquiry.admin())
        .layout(List.of(Uuid.fromString(topic.id())))
        .partitions()
        .forEach(partition -> sizes.put(partition.id(), partition.bytes()));
    if (ends.size() < topic.partitions().size()) {
      inquiry.gap("the records of partitions whose leader did not answer.");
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

  private static List<Setting> settings(Inquiry inquiry, String topic, Set<String> declared) {
    return inquiry.settings(topic).stream()
        .filter(entry -> entry.value() != null)
        .map(
            entry ->
                new Setting(
                    Printable.of(entry.name()),
                    Printable.of(entry.value()),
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

  private static List<Group> groups(Inquiry inquiry, GroupReading groups, String topic) {
    Map<String, Map<String, Long>> lags =
        new TrafficReader(inquiry.admin()).lags(groups, topic::equals);
    return groups.of(topic).stream()
        .map(
            group ->
                new Group(
                    Printable.shorten(Printable.name(group.group()), MAX_GROUP_NAME),
                    group.state(),
                    group.members(),
                    lags.getOrDefault(group.group(), Map.of()).get(topic)))
        .toList();
  }
}
