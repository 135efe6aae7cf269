package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionPlanner;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.deletion.Ground;
import dev.castellan.core.deletion.HoldId;
import dev.castellan.core.deletion.ResourceRename;
import dev.castellan.core.deletion.Step;
import dev.castellan.core.deletion.Wish;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus.Hold;
import dev.castellan.crds.topic.DeletionPolicy;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.Answer;
import dev.castellan.operator.kafka.Batches;
import dev.castellan.operator.kafka.connect.ClusterUnavailableException;
import dev.castellan.operator.kafka.guard.Markers;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.topic.deletion.Evidence.Screened;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** One round over the resources that are being deleted: screen, gather evidence, plan, act. */
final class Judge {
  private static final int TOPICS_COUNTED_AT_ONCE = 200;

  private record Outnumbered(Set<String> topics, long count) {}

  private final Kube kube;
  private final Evidence evidence;
  private final Eraser eraser;
  private final TemporaryOverrides overrides;
  private final Map<Leaving, Instant> arrivals = new HashMap<>();
  private @Nullable Hold hold;
  private int held;

  /** The last deletions that were found to be no majority, which can wait for a day. */
  private Outnumbered outnumbered = new Outnumbered(Set.of(), 0);

  private Set<Leaving> closesInDoubt = Set.of();

  /** The hold in the cluster's status carries over, so that a restart does not end it. */
  Judge(
      Kube kube,
      Evidence evidence,
      Eraser eraser,
      TemporaryOverrides overrides,
      KafkaCluster cluster) {
    this.overrides = overrides;
    this.kube = kube;
    this.evidence = evidence;
    this.eraser = eraser;
    hold = cluster.status().hold();
  }

  @Nullable Hold hold() {
    return hold;
  }

  int held() {
    return held;
  }

  /** Whether Kafka may hold a marker that closes this resource's topic, unknown to us. */
  boolean mayBeClosed(KafkaTopic resource) {
    return closesInDoubt.stream()
        .anyMatch(
            leaving ->
                leaving.resource().getMetadata().getUid().equals(resource.getMetadata().getUid()));
  }

  void endHold() {
    hold = null;
    held = 0;
  }

  Map<Leaving, Verdict> round(List<Leaving> all, ClusterView view) {
    // Taken first: time spent on reading must not count as time in which nothing else arrived.
    Instant now = kube.clock().instant();
    arrivals.keySet().retainAll(new HashSet<>(all));
    Execution execution = new Execution(kube, eraser, overrides, view);
    try {
      List<Screened> screened = screen(all, view, execution, now);
      if (screened.isEmpty()) {
        endHold();
      } else {
        Evidence.Found found =
            evidence.gather(screened, view, DeletionRules.of(view.cluster().spec()), now);
        DeletionPlanner.Plan plan =
            new DeletionPlanner(view.cluster(), now)
                .plan(
                    found.candidates(),
                    view.markers().current(),
                    count -> atLeastStay(count, screened, view));
        announce(plan, view.cluster());
        for (Screened one : screened) {
          execution.take(one, Objects.requireNonNull(plan.steps().get(one.wish().uid())));
        }
        execution.destroy(found.groups());
      }
    } catch (KafkaException | ClusterUnavailableException | KubernetesClientException failure) {
      all.forEach(leaving -> execution.failedUnlessDecided(leaving, Answer.explain(failure)));
    }
    closesInDoubt = execution.closesInDoubt();
    return execution.finish();
  }

  private List<Screened> screen(
      List<Leaving> all, ClusterView view, Execution execution, Instant now) {
    DeletionPlanner planner = new DeletionPlanner(view.cluster(), now);
    List<Screened> screened = new ArrayList<>();
    Grounds grounds = null;
    for (Leaving leaving : all) {
      TopicState topic = leaving.topic();
      if (topic == null) {
        execution.settle(leaving, DeletedTopicRequests.carryOut(kube, leaving, view));
        continue;
      }
      if (staysClosed(leaving, view)) {
        execution.release(leaving);
        continue;
      }
      KafkaTopic successor = leaving.successor();
      if (successor != null) {
        handOver(leaving, topic, successor, execution, now);
        continue;
      }
      grounds = grounds == null ? new Grounds(kube, view.cluster()) : grounds;
      Wish wish = Wish.of(leaving.resource());
      Ground ground = grounds.under(leaving.resource());
      Optional<Step> early = planner.screen(wish, ground);
      Instant arrivedAt = early.isEmpty() ? arrivals.computeIfAbsent(leaving, first -> now) : now;
      Screened one =
          new Screened(leaving, topic, wish, ground, arrivedAt, wasHeld(leaving, wish, view));
      execution.knows(one);
      early.ifPresentOrElse(step -> execution.take(one, step), () -> screened.add(one));
    }
    return screened;
  }

  /**
   * When both resources are being deleted, the second must not get the topic and apply its own
   * policy.
   */
  private void handOver(
      Leaving leaving, TopicState topic, KafkaTopic successor, Execution execution, Instant now) {
    Instant settled = arrivals.computeIfAbsent(leaving, first -> now).plus(DeletionPlanner.LINGER);
    KafkaTopic fresh = now.isBefore(settled) ? null : kube.client().resource(successor).get();
    if (fresh != null && ResourceRename.isRenamedTo(leaving.resource(), fresh)) {
      execution.handOver(leaving, topic, fresh);
    } else {
      execution.settle(
          leaving, new Verdict.Linger(now.isBefore(settled) ? settled : now.plusSeconds(1)));
    }
  }

  /** Whether so many managed topics hold records, besides those that are being deleted. */
  private boolean atLeastStay(long count, List<Screened> going, ClusterView view) {
    Set<String> names = going.stream().map(one -> one.topic().name()).collect(Collectors.toSet());
    if (names.equals(outnumbered.topics()) && count <= outnumbered.count()) {
      return true;
    }
    List<TopicState> others =
        view.managedTopics().stream().filter(topic -> !names.contains(topic.name())).toList();
    long found = 0;
    for (List<TopicState> batch : Batches.of(others, TOPICS_COUNTED_AT_ONCE)) {
      found +=
          Contents.read(view.admin(), batch).values().stream()
              .filter(contents -> contents.holdsRecords() && !contents.equals(Contents.UNKNOWN))
              .count();
      if (found >= count) {
        outnumbered = new Outnumbered(names, count);
        return true;
      }
    }
    return false;
  }

  /** A resource can outlast the closing of its topic, and call the deletion off meanwhile. */
  private static boolean staysClosed(Leaving leaving, ClusterView view) {
    KafkaTopic resource = leaving.resource();
    Closed closed = view.markers().current().closed(resource.topicName());
    if (closed == null) {
      return false;
    }
    if (Wish.of(resource).policy() == DeletionPolicy.DELETE
        || !closed.namespace().equals(resource.getMetadata().getNamespace())) {
      return true;
    }
    Markers.require(view.markers().remove(List.of(closed)));
    return false;
  }

  private boolean wasHeld(Leaving leaving, Wish wish, ClusterView view) {
    return (hold != null && HoldId.covers(view.cluster().getMetadata().getUid(), hold.id(), wish))
        || Condition.find(leaving.resource().status().conditions(), Condition.READY)
            .filter(ready -> Reason.MASS_DELETION_HELD.text().equals(ready.reason()))
            .isPresent();
  }

  private void announce(DeletionPlanner.Plan plan, KafkaCluster cluster) {
    Hold next = plan.hold();
    if (next != null && (hold == null || !hold.id().equals(next.id()))) {
      kube.events()
          .warning(
              cluster,
              Reason.MASS_DELETION_HELD.text(),
              "The deletion of %d topics that hold records waits for a person, as hold %s."
                  .formatted(plan.held(), next.id()));
    }
    hold = next;
    held = plan.held();
  }
}
