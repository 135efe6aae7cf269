package dev.castellan.operator.topic;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.topic.TopicDecision;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.topic.DeletionPolicy;
import dev.castellan.operator.kafka.Answer;
import dev.castellan.operator.kafka.guard.Markers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the owner markers of a cluster's topics. An external cluster gets none: there, status alone
 * says who owns what.
 */
final class Ownership {
  /** Few enough that a new topic does not wait long behind them. */
  private static final int COMPLETED_AT_ONCE = 250;

  private final Markers markers;
  private final boolean guarded;

  /** Their markers were written before their topics existed, and still lack the id. */
  private final Set<Member> incomplete = new LinkedHashSet<>();

  Ownership(Markers markers, boolean guarded) {
    this.markers = markers;
    this.guarded = guarded;
  }

  /**
   * Marks topics before they are created or changed, with every key that may be set when the change
   * is cut short.
   *
   * @return the failures, by topic name
   */
  Map<String, KafkaException> claim(List<Plan> plans) {
    List<Marker.Owner> owners = new ArrayList<>();
    for (Plan plan : plans) {
      Set<String> keys = new HashSet<>(plan.member().desired().config().keySet());
      if (plan.decision() instanceof TopicDecision.Update update) {
        keys.addAll(update.keys());
        keys.addAll(
            update.takeover() == TopicDecision.Takeover.NONE ? plan.claim().keys() : Set.of());
      }
      TopicState topic = plan.observed().topic();
      owners.add(marker(plan.member(), topic == null ? null : topic.id(), keys));
    }
    Map<String, KafkaException> failures = new HashMap<>();
    put(owners)
        .forEach(
            (marker, cause) ->
                failures.put(
                    marker.subject(),
                    new KafkaException(
                        "Its owner marker was not written: " + Answer.explain(cause), cause)));
    return failures;
  }

  /**
   * Brings the markers of owned topics in line with their resources.
   *
   * @return the topics whose markers could not be written
   */
  Set<String> keepUp(List<Plan> plans) {
    List<Marker.Owner> owners = new ArrayList<>();
    for (Plan plan : plans) {
      Member member = plan.member();
      TopicState topic = plan.ownTopic();
      if (!guarded
          || topic == null
          || member.paused()
          || plan.observed().closed() != null
          || (member.leaving() && !plan.claim().marked())) {
        continue;
      }
      Set<String> keys =
          plan.decision() instanceof TopicDecision.Keep
              ? member.desired().config().keySet()
              : plan.claim().keys();
      if (marker(member, null, keys).equals(markers.current().owner(topic.name()))) {
        incomplete.add(member);
      } else {
        owners.add(marker(member, topic.id(), keys));
      }
    }
    return put(owners).keySet().stream().map(Marker::subject).collect(Collectors.toSet());
  }

  /**
   * Takes back the markers of topics that Kafka refused to create, or a topic that someone else
   * makes would pass for ours.
   */
  void disclaim(List<String> topics) {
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
  boolean complete(Roster roster) {
    incomplete.removeIf(member -> member.leaving() || !roster.contains(member));
    List<Marker.Owner> owners = new ArrayList<>();
    List<Member> some = incomplete.stream().limit(COMPLETED_AT_ONCE).toList();
    for (Member member : some) {
      Marker.Owner owner = markers.current().owner(member.topicName);
      if (owner != null
          && owner.topicId() == null
          && member.topicId != null
          && member.serving > 0
          && !member.paused()
          && owner.isResource(member.namespace(), member.name())) {
        owners.add(marker(member, member.topicId, owner.keys()));
      }
    }
    if (!put(owners).isEmpty()) {
      return false;
    }
    some.forEach(incomplete::remove);
    return !incomplete.isEmpty();
  }

  private Map<Marker, Throwable> put(List<Marker.Owner> owners) {
    return guarded && !owners.isEmpty() ? markers.put(owners) : Map.of();
  }

  private static Marker.Owner marker(Member member, @Nullable String topicId, Set<String> keys) {
    return new Marker.Owner(
        member.topicName,
        member.namespace(),
        member.name(),
        topicId,
        keys,
        member.resource().spec().deletionPolicy() == DeletionPolicy.PROTECT,
        Boolean.TRUE.equals(member.resource().spec().allowDeleteRecords()));
  }
}
