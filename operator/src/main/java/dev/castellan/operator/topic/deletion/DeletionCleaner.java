package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionCleanupPlanner;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.deletion.DeletionStatus;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.RefusalEventLimiter;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.kafka.BackupStore;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.DeletedTopicNames;
import dev.castellan.operator.kafka.guard.GuardClient;
import dev.castellan.operator.kafka.guard.GuardRefusalPoller;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.LeaderLease;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.PodFinder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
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
  private final DeletedTopicNames deletedNames;
  private final OperatorSettings settings;
  private final DeletionContext context;
  private final BrokerUptimeTracker brokers = new BrokerUptimeTracker();
  private final DeletionReconciler reconciler;
  private final DeletionBackupCheck backup;
  private final ClosedTopicPurger purger;
  private final TombstoneReconciler tombstones;
  private final TemporaryTopicConfigs overrides;
  private final ReadOnlyTopics readOnly;
  private final FormerConsumerCheck formerConsumers;
  private final BlockedCreationReporter blockedCreations;
  private final IntSupplier refusals;
  private final Supplier<@Nullable Instant> allGuardsUpSince;
  private final MassDeletionHold hold;
  private final DeletionMetrics metrics;
  private Map<String, Instant> deletedKnownSince = Map.of();
  private String markerVersion = "";
  private Instant rereadAt = Instant.MIN;
  private Instant nextTombstoneCheck = Instant.MIN;

  /** Also builds the cluster's {@link #reconciler}, since the two share what they have learned. */
  public DeletionCleaner(
      DeletedTopicNames deletedNames,
      KubernetesClient client,
      OperatorSettings settings,
      Clock clock,
      MeterRegistry meters,
      LeaderLease lease,
      NamespaceCache namespaces,
      EventRecorder events,
      PodFinder pods,
      KafkaConnections kafka,
      BackupStore store,
      DeletionContext context) {
    this.context = context;
    this.clock = clock;
    this.deletedNames = deletedNames;
    this.settings = settings;
    TopicUsageReader.Source usage;
    StaleOffsetRemover.Handler staleOffsets;
    Predicate<String> isDeliberate;
    if (context.cluster().spec().external() == null) {
      usage = new GuardUsageSource(context, new GuardClient(kafka), pods, brokers);
      staleOffsets = new PlaceholderTopic(context, clock, events, lease);
      // The guard lets only a deliberate creation of a deleted name through.
      isDeliberate = topic -> true;
      refusals =
          new RefusedChangeReporter(
                  context,
                  clock,
                  events,
                  pods,
                  new GuardRefusalPoller(kafka),
                  new RefusalEventLimiter())
              ::report;
      allGuardsUpSince = brokers::allUpSince;
    } else {
      usage = new GroupUsageSource(context);
      staleOffsets = StaleOffsetRemover.Handler.warning(context, events);
      isDeliberate = context::isDeclared;
      refusals = () -> 0;
      allGuardsUpSince = () -> Instant.EPOCH;
    }
    TopicDeleter deleter = new TopicDeleter(context, lease);
    Supplier<DeletionCauseReader> causes =
        () -> new DeletionCauseReader(client, namespaces, settings, context.cluster());
    backup = new DeletionBackupCheck(context, clock, events, store);
    purger = new ClosedTopicPurger(context, clock, events, deleter, causes, backup);
    var offsets = new StaleOffsetRemover(context, clock, staleOffsets);
    tombstones = new TombstoneReconciler(context, clock, events, offsets, isDeliberate);
    overrides = new TemporaryTopicConfigs(context, clock, lease);
    readOnly = new ReadOnlyTopics(context, client, clock, events, lease, overrides, backup);
    formerConsumers = new FormerConsumerCheck(context, clock);
    blockedCreations = new BlockedCreationReporter(context, events, pods);
    metrics = new DeletionMetrics(meters, ClusterKey.of(context.cluster()));
    hold = new MassDeletionHold(context, events);
    reconciler =
        new DeletionReconciler(
            clock,
            client,
            context,
            new TopicUsageReader(
                context,
                usage,
                () -> new ConnectorUsageReader(client, settings, context.cluster())),
            hold,
            new DeletedTopicRequests(
                context, clock, events, new BackupEraser(context, store, events, lease)),
            tombstones,
            causes,
            () ->
                new DeletionExecutor(
                    clock, events, lease, deleter, overrides, context, causes, backup, readOnly));
  }

  public DeletionReconciler reconciler() {
    return reconciler;
  }

  /**
   * Called after each poll of the cluster. A step that fails holds up no other, and is tried again
   * at the next call.
   *
   * @param thorough also looks through all markers for those that are obsolete, which can wait
   * @param movesUnderWay whether further moves of a topic's replicas are about to start
   */
  public void clean(boolean thorough, Predicate<String> movesUnderWay) {
    DeletionRules rules = DeletionRules.of(context.cluster().spec());
    tombstones.loadFromStatusOnce();
    brokers.observe(context.brokers(), clock.instant());
    reconciler.forgetRemoved();
    attempt(this::followGuard);
    attempt(readOnly::reopenAbandoned);
    attempt(readOnly::releaseCluster);
    metrics.countRefused(refusals.getAsInt());
    int blocked = 0;
    if (!Annotations.isTrue(context.cluster(), Annotations.PAUSED)) {
      attempt(overrides::followClosedTopics);
      attempt(() -> writePolicy(rules));
      attempt(() -> purger.purge(planner(rules).dueForPurge(context::isDeclaredIn), rules));
      attempt(tombstones::reconcile);
      attempt(overrides::resumeRetention);
      attempt(() -> overrides.restoreMinIsr(movesUnderWay));
      if (thorough) {
        attempt(() -> removeObsolete(rules));
      }
      blocked = blockedCreations.report();
    }
    int closed = context.markers().current().all(Marker.Closed.class).size();
    metrics.update(reconciler.decisions(), hold.size(), closed, blocked);
  }

  /** Called instead of {@link #clean} while Kafka does not answer. */
  public void withoutKafka() {
    attempt(readOnly::releaseCluster);
  }

  /**
   * The cluster's status, with these counts and with what deletion adds to it. Also updates {@link
   * DeletedTopicNames}.
   */
  public KafkaClusterStatus addTo(
      KafkaClusterStatus status, KafkaClusterStatus.TopicCounts counts) {
    DeletionRules rules = DeletionRules.of(context.cluster().spec());
    MarkerSet markers = context.markers().current();
    List<KafkaClusterStatus.Tombstone> deleted =
        DeletionStatus.tombstones(
            markers, rules, tombstones.reappeared(), backup.waitingPurges(), clock.instant());
    if (context.markers().wereRead() || !context.markers().isDurable()) {
      deletedNames.set(context.cluster(), DeletionStatus.stillGone(deleted));
    }
    return status.withTopics(
        counts,
        hold.status(),
        DeletionStatus.shown(deleted),
        DeletionStatus.limitations(context.cluster().spec()));
  }

  /** Why a name cannot be created again yet, if there is a reason. */
  public Optional<String> blocksCreation(String topic) {
    if (isBeingRemoved(topic) && !clock.instant().isBefore(nextTombstoneCheck)) {
      attempt(tombstones::reconcile);
      nextTombstoneCheck = clock.instant().plus(DeletionReconciler.SHARED);
    }
    return isBeingRemoved(topic)
        ? Optional.of(
            "An earlier topic of this name was deleted, and a group must not carry its offsets over."
                + " %s This goes ahead by itself.".formatted(tombstones.whyNotCleared(topic)))
        : Optional.ofNullable(context.markers().current().tombstone(topic))
            .flatMap(formerConsumers::reasonToWait);
  }

  /** Opens closed topics to clients again, or throws. Their owner markers are already written. */
  public void restore(List<Marker.Closed> topics) {
    MarkerCache.require(context.markers().remove(topics));
    overrides.followClosedTopics();
  }

  @Override
  public void close() {
    metrics.close();
  }

  private boolean isBeingRemoved(String topic) {
    MarkerSet markers = context.markers().current();
    Marker.Tombstone tombstone = markers.tombstone(topic);
    return markers.closed(topic) != null
        || (tombstone != null && !DeletionCleanupPlanner.isCleared(tombstone, markers));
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

  static void attempt(Runnable step) {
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
            .obsolete(
                (namespace, name) ->
                    !settings.watches(namespace) || context.hasResource(namespace, name),
                allGuardsUpSince.get(),
                deletedKnownSince);
    context.markers().remove(spent.subList(0, Math.min(spent.size(), REMOVALS_AT_ONCE)));
  }

  private DeletionCleanupPlanner planner(DeletionRules rules) {
    return new DeletionCleanupPlanner(context.markers().current(), rules, clock.instant());
  }
}
