package dev.castellan.operator.topic.apply;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.tenant.TopicSharing;
import dev.castellan.core.topic.TopicDecision;
import dev.castellan.crds.topic.DeletionPolicy;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.topic.plan.TopicPlan;
import dev.castellan.operator.topic.state.TopicIndex;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Keeps the owner markers of a cluster's topics. An external cluster's store drops them. */
public final class OwnerMarkerWriter {
  /** Few enough that a new topic does not wait long behind them. */
  private static final int COMPLETED_AT_ONCE = 250;

  private final MarkerCache markers;

  /** Their markers were written before their topics existed, and still lack the id. */
  private final Set<TrackedTopic> incomplete = new LinkedHashSet<>();

  public OwnerMarkerWriter(MarkerCache markers) {
    this.markers = markers;
  }

  /**
   * Marks topics before they are created or changed, with every key that may be set when the change
   * is cut short.
   *
   * @return the failures, by topic name
   */
  Map<String, KafkaException> mark(List<TopicPlan> plans) {
    List<Marker.Owner> owners = new ArrayList<>();
    for (TopicPlan plan : plans) {
      Set<String> keys = new HashSet<>(plan.tracked().desired().config().keySet());
      if (plan.decision() instanceof TopicDecision.Update update) {
        keys.addAll(update.keys());
        keys.addAll(
            update.takeover() == TopicDecision.Takeover.NONE ? plan.ownership().keys() : Set.of());
      }
      TopicState topic = plan.observed().topic();
      owners.add(marker(plan.tracked(), topic == null ? null : topic.id(), keys));
    }
    Map<String, KafkaException> failures = new HashMap<>();
    for (var failed : markers.put(owners).entrySet()) {
      String message =
          "Its owner marker was not written: " + KafkaResult.explain(failed.getValue());
      failures.put(failed.getKey().subject(), new KafkaException(message, failed.getValue()));
    }
    return failures;
  }

  /** Brings owned topics' markers in line with their resources. Returns those that failed. */
  public Set<String> reconcile(List<TopicPlan> plans) {
    List<Marker.Owner> owners = new ArrayList<>();
    for (TopicPlan plan : plans) {
      TrackedTopic tracked = plan.tracked();
      TopicState topic = plan.ownTopic();
      Tenancy tenancy = plan.observed().tenancy();
      if (topic == null
          || tenancy == null
          || !tenancy.covers(topic.name())
          || tracked.paused()
          || plan.observed().closed() != null
          || (tracked.isDeleting() && !plan.ownership().marked())) {
        withoutFormerShares(tracked).ifPresent(owners::add);
        continue;
      }
      Set<String> keys =
          plan.decision() instanceof TopicDecision.Keep
              ? tracked.desired().config().keySet()
              : plan.ownership().keys();
      if (marker(tracked, null, keys).equals(markers.current().owner(topic.name()))) {
        incomplete.add(tracked);
      } else {
        owners.add(marker(tracked, topic.id(), keys));
      }
    }
    return markers.put(owners).keySet().stream().map(Marker::subject).collect(Collectors.toSet());
  }

  /** A share ends with its entry, also while the resource is paused or its topic is lost. */
  private Optional<Marker.Owner> withoutFormerShares(TrackedTopic tracked) {
    return Optional.ofNullable(markers.current().owner(tracked.topicName))
        .filter(owner -> !owner.sharedWith().isEmpty() && !tracked.clusterPaused())
        .filter(owner -> owner.isResource(tracked.namespace(), tracked.name()))
        .map(owner -> TopicSharing.narrowed(owner, tracked.resource().spec()));
  }

  /**
   * Takes back the markers of topics that Kafka refused to create, or a topic that someone else
   * makes would pass for ours.
   */
  void unmark(List<String> topics) {
    List<Marker.Owner> owners =
        topics.stream().map(markers.current()::owner).filter(Objects::nonNull).toList();
    if (!owners.isEmpty()) {
      markers.remove(owners);
    }
  }

  /**
   * Adds the id to some markers that lack it. Nobody waits for that, so it is for quiet moments.
   *
   * @return whether to go on at once
   */
  public boolean complete(TopicIndex index) {
    incomplete.removeIf(tracked -> tracked.isDeleting() || !index.contains(tracked));
    List<Marker.Owner> owners = new ArrayList<>();
    List<TrackedTopic> some = incomplete.stream().limit(COMPLETED_AT_ONCE).toList();
    for (TrackedTopic tracked : some) {
      Marker.Owner owner = markers.current().owner(tracked.topicName);
      if (owner != null
          && owner.topicId() == null
          && tracked.topicId() != null
          && tracked.servingPartitions() > 0
          && !tracked.paused()
          && owner.isResource(tracked.namespace(), tracked.name())) {
        owners.add(marker(tracked, tracked.topicId(), owner.keys()));
      }
    }
    if (!markers.put(owners).isEmpty()) {
      return false;
    }
    some.forEach(incomplete::remove);
    return !incomplete.isEmpty();
  }

  private static Marker.Owner marker(
      TrackedTopic tracked, @Nullable String topicId, Set<String> keys) {
    return new Marker.Owner(
        tracked.topicName,
        tracked.namespace(),
        tracked.name(),
        topicId,
        keys,
        tracked.resource().spec().deletionPolicy() == DeletionPolicy.PROTECT,
        Boolean.TRUE.equals(tracked.resource().spec().allowDeleteRecords()),
        TopicSharing.declared(tracked.resource().spec()));
  }
}
