package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionCleanupPlanner;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.deletion.DeletionStatus;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.GuardClient;
import dev.castellan.operator.kafka.guard.GuardRefusalPoller;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.kubernetes.LeaderLease;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.PodFinder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does what outlives a resource: purges closed topics, follows tombstones, and removes spent
 * markers. With nothing to do it makes no call.
 */
public final class DeletionCleaner implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DeletionCleaner.class);
  private static final Duration REREAD = Duration.ofMinutes(5);

  /** Thousands can expire together, and new topics must not wait for that. */
  private static final int REMOVALS_AT_ONCE = 500;

  private final Clock clock;
  private final OperatorSettings settings;
  private final DeletionContext context;
  private final BrokerUptimeTracker brokers = new BrokerUptimeTracker();
  private final DeletionReconciler reconciler;
  private final ClosedTopicPurger purger;
  private final TombstoneReconciler tombstones;
  private final TemporaryOverrides overrides;
  private final FormerConsumerCheck formerConsumers;
  private final BlockedCreationReporter blockedCreations;
  private final ToIntFunction<DeletionContext> refusals;
  private final DeletionMetrics metrics;
  private Map<String, Instant> deletedKnownSince = Map.of();
  private String markerVersion = "";
  private Instant rereadAt = Instant.MIN;
  private Instant nextSettle = Instant.MIN;

  /** Also builds the cluster's {@link #reconciler}, since the two share what they have learned. */
  public DeletionCleaner(Kube kube, KafkaConnections kafka, DeletionContext context) {
    this.context = context;
    clock = kube.clock();
    settings = kube.settings();
    EventRecorder events = kube.events();
    LeaderLease lease = kube.leadership();
    PodFinder pods = new PodFinder(kube);
    TopicDeleter deleter = new TopicDeleter(lease);
    Supplier<DeletionCauseReader> causes =
        () ->
            new DeletionCauseReader(
                kube.client(), kube.namespaces(), kube.settings(), context.cluster());
    purger = new ClosedTopicPurger(clock, events, deleter, causes);
    tombstones =
        new TombstoneReconciler(clock, events, new StaleOffsetRemover(clock, events, lease));
    overrides = new TemporaryOverrides(clock, lease);
    formerConsumers = new FormerConsumerCheck(clock);
    blockedCreations = new BlockedCreationReporter(events, pods);
    refusals =
        context.guarded()
            ? new RefusalReporter(clock, events, pods, new GuardRefusalPoller(kafka))::report
            : unguarded -> 0;
    metrics = new DeletionMetrics(kube.meters(), ClusterKey.of(context.cluster()));
    reconciler =
        new DeletionReconciler(
            clock,
            events,
            kube.client(),
            context,
            new TopicUsageReader(new GuardClient(kafka), pods, brokers),
            tombstones,
            causes,
            () -> new DeletionExecutor(clock, events, lease, deleter, overrides, context, causes));
  }

  public DeletionReconciler reconciler() {
    return reconciler;
  }

  /**
   * Called after each poll of the cluster. A step that fails holds up no other, and is tried again
   * at the next call.
   *
   * @param thorough also looks through all markers for those that are spent, which can wait
   * @param movesUnderWay whether further moves of a topic's replicas are about to start
   */
  public void clean(boolean thorough, Predicate<String> movesUnderWay) {
    DeletionRules rules = DeletionRules.of(context.cluster().spec());
    tombstones.loadFromStatusOnce(context);
    brokers.observe(context.brokers(), clock.instant());
    reconciler.forgetIfIdle();
    followGuard();
    metrics.countRefused(refusals.applyAsInt(context));
    int blocked = 0;
    if (!Annotations.isTrue(context.cluster(), Annotations.PAUSED)) {
      attempt(() -> overrides.followClosedTopics(context));
      attempt(() -> writePolicy(rules));
      attempt(
          () -> purger.purge(planner(rules).dueForPurge(context::isDeclaredIn), context, rules));
      attempt(() -> tombstones.settle(context));
      attempt(() -> overrides.resumeRetention(context));
      attempt(() -> overrides.restoreMinIsr(context, movesUnderWay));
      if (thorough) {
        attempt(() -> removeObsolete(rules));
      }
      blocked = blockedCreations.report(context);
    }
    int closed = context.markers().current().all(Marker.Closed.class).size();
    metrics.update(reconciler.decisions(), reconciler.held(), closed, blocked);
  }

  /** The cluster's status, with these counts and with what deletion adds to it. */
  public KafkaClusterStatus addTo(
      KafkaClusterStatus status, KafkaClusterStatus.TopicCounts counts) {
    DeletionRules rules = DeletionRules.of(context.cluster().spec());
    MarkerSet markers = context.markers().current();
    return status.withTopics(
        counts,
        reconciler.hold(),
        DeletionStatus.tombstones(markers, rules, tombstones.reappeared(), clock.instant()),
        DeletionStatus.limitations(rules));
  }

  /** Why a name cannot be created again yet, if there is a reason. */
  public Optional<String> blocksCreation(String topic) {
    if (isUnsettled(topic) && !clock.instant().isBefore(nextSettle)) {
      attempt(() -> tombstones.settle(context));
      nextSettle = clock.instant().plus(DeletionReconciler.SHARED);
    }
    return isUnsettled(topic)
        ? Optional.of(
            "An earlier topic of this name was deleted, and a group must not carry its offsets over."
                + " %s This goes ahead by itself.".formatted(tombstones.obstacle(topic)))
        : Optional.ofNullable(context.markers().current().tombstone(topic))
            .flatMap(tombstone -> formerConsumers.obstacle(tombstone, context));
  }

  /** Opens closed topics to clients again, or throws. Their owner markers are already written. */
  public void restore(List<Marker.Closed> topics) {
    MarkerCache.require(context.markers().remove(topics));
    overrides.followClosedTopics(context);
  }

  @Override
  public void close() {
    metrics.close();
  }

  private boolean isUnsettled(String topic) {
    MarkerSet markers = context.markers().current();
    Marker.Tombstone tombstone = markers.tombstone(topic);
    return markers.closed(topic) != null
        || (tombstone != null && !DeletionCleanupPlanner.isSettled(tombstone, markers));
  }

  /** Picks up the tombstones that the guard has written. */
  private void followGuard() {
    Instant now = clock.instant();
    String version = context.changes().markerVersion();
    boolean changed = !version.equals(markerVersion);
    if (changed || !now.isBefore(rereadAt)) {
      context.markers().refresh();
      // The broker that answered may lag, so a change is read once more at the next call.
      rereadAt = changed ? now : now.plus(REREAD);
      markerVersion = version;
    }
    context.markers().refreshIfStale();
  }

  private static void attempt(Runnable step) {
    try {
      step.run();
    } catch (KafkaException | ClusterUnavailableException | KubernetesClientException failure) {
      LOG.warn("Could not finish cleaning up after deletions: {}", failure.toString());
    }
  }

  private void writePolicy(DeletionRules rules) {
    if (rules.problems().isEmpty()
        && !rules.policy().equals(context.markers().current().policy())) {
      context.markers().put(List.of(rules.policy()));
    }
  }

  /** What is left over or fails waits for the next call, and a marker that stays does no harm. */
  private void removeObsolete(DeletionRules rules) {
    Instant now = clock.instant();
    Map<String, Instant> earlier = deletedKnownSince;
    deletedKnownSince = new HashMap<>();
    for (Marker.Deleted deleted : context.markers().current().all(Marker.Deleted.class)) {
      deletedKnownSince.put(deleted.topicId(), earlier.getOrDefault(deleted.topicId(), now));
    }
    List<Marker> spent =
        planner(rules)
            .spent(
                (namespace, name) ->
                    !settings.watches(namespace) || context.hasResource(namespace, name),
                brokers.allUpSince(),
                deletedKnownSince);
    context.markers().remove(spent.subList(0, Math.min(spent.size(), REMOVALS_AT_ONCE)));
  }

  private DeletionCleanupPlanner planner(DeletionRules rules) {
    return new DeletionCleanupPlanner(context.markers().current(), rules, clock.instant());
  }
}
