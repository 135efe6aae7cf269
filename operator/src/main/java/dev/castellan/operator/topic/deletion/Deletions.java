package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionPlanner;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.deletion.DeletionStatus;
import dev.castellan.core.deletion.Ground;
import dev.castellan.core.deletion.Step;
import dev.castellan.core.deletion.SweepPlanner;
import dev.castellan.core.deletion.Wish;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kafka.guard.GuardClient;
import dev.castellan.operator.kafka.guard.Markers;
import dev.castellan.operator.kafka.guard.RefusalFeed;
import dev.castellan.operator.kube.ClusterKey;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.kube.PodAddresses;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Everything about deletion for one cluster. Its loop calls it, on the loop's thread. */
public final class Deletions implements AutoCloseable {
  /** The loop asks once per waiting resource; this long, they share one look. */
  private static final Duration SHARED_LOOK = Duration.ofSeconds(1);

  /** What waits for a person, or for a day, changes with the resources, and seldom with Kafka. */
  private static final Duration STALLED_LOOK = Duration.ofSeconds(10);

  /** A waiting resource is asked about every few seconds, so after this many sweeps none waits. */
  private static final int IDLE_SWEEPS = 5;

  /** What deletion adds to the cluster's status. */
  public record Summary(
      KafkaClusterStatus.@Nullable Hold hold,
      @Nullable List<KafkaClusterStatus.Tombstone> tombstones,
      @Nullable List<String> limitations) {}

  private record Round(List<Object> question, Map<Leaving, Verdict> verdicts, Instant expires) {
    static final Round NONE = new Round(List.of(), Map.of(), Instant.MIN);
  }

  private record Look(Grounds grounds, Instant expires) {}

  private final Kube kube;
  private final BrokerPresence brokers = new BrokerPresence();
  private final Judge judge;
  private final Aftermath aftermath;
  private final Sweeper sweeper;
  private final TemporaryOverrides overrides;
  private final FormerReaders formerReaders;
  private final Resurrections resurrections;
  private final RefusalReporter refusals;
  private final DeletionMetrics metrics;
  private Round last = Round.NONE;
  private @Nullable Look outageLook;
  private Instant nextSettle = Instant.MIN;
  private int sweepsSinceRound;
  private boolean recalled;

  public Deletions(Kube kube, KafkaConnections kafka, KafkaCluster cluster) {
    this.kube = kube;
    PodAddresses pods = new PodAddresses(kube);
    Eraser eraser = new Eraser(kube.leadership());
    overrides = new TemporaryOverrides(kube);
    formerReaders = new FormerReaders(kube.clock());
    judge =
        new Judge(
            kube, new Evidence(new GuardClient(kafka), pods, brokers), eraser, overrides, cluster);
    aftermath = new Aftermath(kube, new StaleOffsets(kube));
    sweeper = new Sweeper(kube, new Purger(kube, eraser), aftermath, brokers);
    resurrections = new Resurrections(kube, pods);
    refusals = new RefusalReporter(kube, pods, new RefusalFeed(kafka));
    metrics = new DeletionMetrics(kube.meters(), ClusterKey.of(cluster));
  }

  /**
   * Takes the next step for every resource that is being deleted, and returns a verdict for each.
   */
  public Map<Leaving, Verdict> decide(List<Leaving> all, ClusterView view) {
    sweepsSinceRound = 0;
    recall(view);
    List<Object> question = question(all, view.cluster());
    if (!question.equals(last.question()) || !kube.clock().instant().isBefore(last.expires())) {
      Map<Leaving, Verdict> verdicts = judge.round(all, view);
      last = new Round(question, verdicts, expiry(verdicts));
    }
    return last.verdicts();
  }

  /** The verdict while nothing can be found out about a topic that the resource may have. */
  public Verdict withoutKafka(KafkaTopic resource, KafkaCluster cluster, String cause) {
    Instant now = kube.clock().instant();
    Wish wish = Wish.of(resource);
    Ground ground;
    try {
      if (outageLook == null || now.isAfter(outageLook.expires())) {
        outageLook = new Look(new Grounds(kube, cluster), now.plus(SHARED_LOOK));
      }
      ground = outageLook.grounds().under(resource);
    } catch (KubernetesClientException unanswered) {
      return Execution.unavailable(cause);
    }
    if (new DeletionPlanner(cluster, now).screen(wish, ground).orElse(null)
        instanceof Step.Keep keep) {
      return ground == Ground.FIRM && judge.mayBeClosed(resource)
          ? new Verdict.Wait(
              Reason.CLUSTER_UNAVAILABLE,
              cause
                  + " The topic may already be closed, so Retain takes effect once Kafka answers.",
              null)
          : Execution.retained(kube, cluster, resource, keep.cause());
    }
    return Execution.failed(kube, cluster, resource, ground, cause);
  }

  /** Why a name cannot be created again yet, if there is a reason. */
  public Optional<String> blocksCreation(String topic, ClusterView view) {
    if (isUnsettled(topic, view) && !kube.clock().instant().isBefore(nextSettle)) {
      Sweeper.attempt(() -> aftermath.settle(view));
      nextSettle = kube.clock().instant().plus(SHARED_LOOK);
    }
    return isUnsettled(topic, view)
        ? Optional.of(
            "An earlier topic of this name was deleted, and a group must not carry its offsets over."
                + " %s This goes ahead by itself.".formatted(aftermath.obstacle(topic)))
        : Optional.ofNullable(view.markers().current().tombstone(topic))
            .flatMap(tombstone -> formerReaders.obstacle(tombstone, view));
  }

  /**
   * Opens closed topics to clients again, or throws. Their new owner markers are already written.
   */
  public void restore(List<Marker.Closed> topics, ClusterView view) {
    Markers.require(view.markers().remove(topics));
    overrides.followClosedTopics(view);
  }

  /**
   * Does what outlives a resource. Called after each reading of the cluster, every few seconds.
   *
   * @param thorough also looks through all markers for those that are spent, which can wait
   * @param movesUnderWay whether further moves of a topic's replicas are about to start
   */
  public Summary sweep(ClusterView view, boolean thorough, Predicate<String> movesUnderWay) {
    DeletionRules rules = DeletionRules.of(view.cluster().spec());
    recall(view);
    brokers.observe(view.brokers(), kube.clock().instant());
    if (++sweepsSinceRound == IDLE_SWEEPS) {
      last = Round.NONE;
      judge.endHold();
    }
    sweeper.followGuard(view);
    metrics.countRefused(refusals.report(view));
    int blocked = 0;
    if (!Annotations.isTrue(view.cluster(), Annotations.PAUSED)) {
      Sweeper.attempt(() -> overrides.followClosedTopics(view));
      sweeper.sweep(view, rules);
      Sweeper.attempt(() -> overrides.resumeRetention(view));
      Sweeper.attempt(() -> overrides.restoreMinIsr(view, movesUnderWay));
      if (thorough) {
        Sweeper.attempt(() -> sweeper.removeSpent(view, rules));
      }
      blocked = resurrections.report(view);
    }
    MarkerSet markers = view.markers().current();
    metrics.update(
        last.verdicts().values(), judge.held(), markers.all(Marker.Closed.class).size(), blocked);
    return new Summary(
        judge.hold(),
        DeletionStatus.tombstones(markers, rules, aftermath.reappeared(), kube.clock().instant()),
        DeletionStatus.limitations(rules));
  }

  @Override
  public void close() {
    metrics.close();
  }

  private void recall(ClusterView view) {
    if (!recalled && view.cluster().spec().external() != null) {
      aftermath.recall(view);
    }
    recalled = true;
  }

  private static boolean isUnsettled(String topic, ClusterView view) {
    MarkerSet markers = view.markers().current();
    Marker.Tombstone tombstone = markers.tombstone(topic);
    return markers.closed(topic) != null
        || (tombstone != null && !SweepPlanner.isSettled(tombstone, markers));
  }

  /** All that a round depends on in Kubernetes, apart from what it reads afresh. */
  private static List<Object> question(List<Leaving> all, KafkaCluster cluster) {
    List<Object> question = new ArrayList<>();
    question.add(cluster.spec());
    question.add(cluster.getMetadata().getAnnotations());
    question.add(cluster.isMarkedForDeletion());
    for (Leaving leaving : all) {
      question.add(Wish.of(leaving.resource()));
      question.add(leaving.resource().getMetadata().getAnnotations());
      question.add(leaving.topic() == null);
      question.add(leaving.successor() == null);
    }
    return question;
  }

  private Instant expiry(Map<Leaving, Verdict> verdicts) {
    Instant now = kube.clock().instant();
    Instant expires = now.plus(STALLED_LOOK);
    for (Verdict verdict : verdicts.values()) {
      Instant own = now;
      if (verdict instanceof Verdict.Linger linger) {
        own = linger.until();
      } else if (verdict instanceof Verdict.Wait wait) {
        own =
            wait.reason() == Reason.GRACE_PERIOD && wait.notBefore() != null
                ? wait.notBefore()
                : now.plus(
                    wait.reason().kind() == Reason.Kind.RECONCILING ? SHARED_LOOK : STALLED_LOOK);
      }
      expires = own.isBefore(expires) ? own : expires;
    }
    return expires;
  }
}
