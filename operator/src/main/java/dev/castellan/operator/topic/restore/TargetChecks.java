package dev.castellan.operator.topic.restore;

import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Restoring;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.TopicNamespace;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.topic.TopicNames;
import dev.castellan.operator.kafka.RestoreTargets.RestoreId;
import dev.castellan.operator.kafka.RestoreTargets.Target;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.topic.state.TopicControllerState;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds why a restore may not have its targets, before any of them is touched. */
record TargetChecks(
    TopicControllerState state, RestoreId restore, TopicReading reading, Instant now) {
  static final String OTHER_NAME =
      "Create another KafkaRestore, with a new name for the topic in spec.topics[].as.";

  /** The first cause, with its way out. */
  Optional<String> refusal(List<Target> targets) {
    Tenancy tenancy = state.clusterView().tenancy(restore.namespace());
    if (tenancy == null) {
      return Optional.of(
          "The spec.tenants of %s does not admit the namespace %s. Ask the cluster's owner for a rule that selects it."
              .formatted(state.key, restore.namespace()));
    }
    return targets.stream()
        .flatMap(
            target ->
                Optional.ofNullable(notAllowed(target.topic(), tenancy))
                    .or(() -> Optional.ofNullable(taken(target)))
                    .or(() -> Optional.ofNullable(againstItsResource(target)))
                    .map(cause -> "Topic " + target.topic() + " " + cause)
                    .stream())
        .findFirst()
        .or(() -> overLimit(targets, tenancy));
  }

  private @Nullable String notAllowed(String topic, Tenancy tenancy) {
    if (TopicNames.isInternal(topic)) {
      return "is one of Kafka's own. " + OTHER_NAME;
    }
    if (tenancy.home()) {
      return null;
    }
    if (!tenancy.covers(topic)) {
      return "does not start with %s, this namespace's prefix. %s"
          .formatted(tenancy.prefix(), OTHER_NAME);
    }
    TopicNamespace owner = TopicNamespace.of(topic, state.markers().current());
    TopicState live = reading.topics().get(topic);
    List<TrackedTopic> resources = resources(topic);
    boolean others =
        owner != null
            ? !owner.namespace().equals(restore.namespace())
            : resources.stream().anyMatch(one -> !one.namespace().equals(restore.namespace()));
    boolean unclaimed =
        live != null
            && state.markers().current().restoring(topic) == null
            && resources.stream().noneMatch(one -> one.owns(live));
    return others || (unclaimed && tenancy.overlaps())
        ? "may belong to another namespace. " + OTHER_NAME
        : null;
  }

  private @Nullable String taken(Target target) {
    MarkerSet markers = state.markers().current();
    String topic = target.topic();
    TopicState live = reading.topics().get(topic);
    boolean gone = reading.gone().contains(topic);
    Restoring marker = markers.restoring(topic);
    if (marker != null && !marker.uid().equals(restore.uid())) {
      return "is being restored by KafkaRestore %s/%s. Delete one of the two."
          .formatted(marker.namespace(), marker.name());
    }
    if (marker != null
        && marker.topicId() != null
        && (gone || (live != null && !live.id().equals(marker.topicId())))) {
      return "was deleted during the restore. Delete this KafkaRestore, and create it again.";
    }
    Closed closed = markers.closed(topic);
    if (closed != null && !closed.isPlaceholder() && live != null) {
      return "is deleted, and still holds its records. Take it back with kubectl castellan restore, or purge it. "
          + OTHER_NAME;
    }
    Tombstone tombstone = markers.tombstone(topic);
    if (gone
        && !target.named()
        && tombstone != null
        && !DeletionRules.of(state.cluster().spec()).policy().hasExpired(tombstone, now)) {
      return "was deleted, and a glob brings back no deleted topic. Create another KafkaRestore that names it in spec.topics, or leaves it out.";
    }
    String hidden = reading.hidden().get(topic);
    return hidden == null ? null : "is hidden from the operator: " + hidden;
  }

  private @Nullable String againstItsResource(Target target) {
    Restoring marker = state.markers().current().restoring(target.topic());
    if (marker != null && marker.topicId() != null) {
      return null;
    }
    for (TrackedTopic resource : resources(target.topic())) {
      String id = resource.namespace() + "/" + resource.name();
      Integer partitions = resource.desired().partitions();
      boolean owner = resource.owns(reading.topics().get(target.topic()));
      if (owner && resource.isDeleting()) {
        return "is about to be deleted with KafkaTopic %s. Wait for that, or call it off with deletionPolicy: Retain."
            .formatted(id);
      }
      if (owner && partitions != null && partitions < target.partitions()) {
        return "has %d partitions in the backup, and %d in KafkaTopic %s. Raise its spec.partitions, and this goes ahead by itself."
            .formatted(target.partitions(), partitions, id);
      }
    }
    return null;
  }

  /** A restored topic has no KafkaTopic, so the unmanaged ones within the prefix count too. */
  private Optional<String> overLimit(List<Target> targets, Tenancy tenancy) {
    Integer limit = tenancy.maxPartitions();
    if (limit == null) {
      return Optional.empty();
    }
    Map<String, Integer> partitions =
        new HashMap<>(state.clusterView().partitionsOf(restore.namespace()));
    state.snapshot.topics().stream()
        .filter(topic -> !tenancy.prefix().isEmpty() && tenancy.covers(topic.name()))
        .filter(topic -> resources(topic.name()).isEmpty())
        .filter(topic -> state.markers().current().closed(topic.name()) == null)
        .forEach(topic -> partitions.put(topic.name(), topic.partitions().size()));
    int before = sum(partitions);
    targets.forEach(target -> partitions.merge(target.topic(), target.partitions(), Math::max));
    int after = sum(partitions);
    return after > before && after > limit
        ? Optional.of(
            "The restore would give namespace %s %d partitions, and its maxPartitions in spec.tenants is %d. Delete topics, or ask the cluster's owner for more."
                .formatted(restore.namespace(), after, limit))
        : Optional.empty();
  }

  private static int sum(Map<String, Integer> partitions) {
    return partitions.values().stream().mapToInt(Integer::intValue).sum();
  }

  private List<TrackedTopic> resources(String topic) {
    return state.index.withKey(TopicNames.collisionKey(topic)).stream()
        .filter(one -> !one.resource().onlyRequests())
        .toList();
  }
}
