package dev.castellan.operator.topic;

import dev.castellan.core.topic.DesiredTopic;
import dev.castellan.core.topic.TopicValidation;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.batch.BatchController;
import dev.castellan.operator.kafka.BackupCheck;
import dev.castellan.operator.kafka.BackupStore;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.RestoreTargets.Preparation;
import dev.castellan.operator.kafka.RestoreTargets.RestoreId;
import dev.castellan.operator.kafka.RestoreTargets.Target;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kafka.lag.LagReaderFactory;
import dev.castellan.operator.kafka.reassignment.ReassignmentService;
import dev.castellan.operator.kubernetes.ApiWriteQueue;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.FinalizerWriter;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.kubernetes.StatusWriter;
import dev.castellan.operator.kubernetes.WritePriority;
import dev.castellan.operator.topic.apply.OwnerMarkerWriter;
import dev.castellan.operator.topic.apply.SettingsVerifier;
import dev.castellan.operator.topic.apply.TopicExecutor;
import dev.castellan.operator.topic.apply.TopicReassignments;
import dev.castellan.operator.topic.deletion.DeletionCleaner;
import dev.castellan.operator.topic.observe.LeaderProbe;
import dev.castellan.operator.topic.observe.MetadataPoller;
import dev.castellan.operator.topic.observe.MetadataUpdateHandler;
import dev.castellan.operator.topic.observe.PollingThread;
import dev.castellan.operator.topic.plan.ChangeApprovals;
import dev.castellan.operator.topic.plan.CreationThrottle;
import dev.castellan.operator.topic.plan.TenantDenialCheck;
import dev.castellan.operator.topic.report.SizeAndLagMetrics;
import dev.castellan.operator.topic.report.TopicControllerMetrics;
import dev.castellan.operator.topic.report.TopicStatusBuilder;
import dev.castellan.operator.topic.report.TopicStatusReporter;
import dev.castellan.operator.topic.restore.TargetPreparer;
import dev.castellan.operator.topic.restore.TargetReleaser;
import dev.castellan.operator.topic.state.ReconcileResult;
import dev.castellan.operator.topic.state.TopicControllerState;
import dev.castellan.operator.topic.state.TrackedTopic;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the steps that reconcile one cluster's topics. Only this class puts work in their queue. */
final class TopicController extends BatchController<KafkaTopic, TopicWorkQueue> {
  private static final Logger LOG = LoggerFactory.getLogger(TopicController.class);
  private static final int BATCH = 500;

  /** A batch of this many topics is taken for part of a burst. */
  private static final int BURST = 4;

  /**
   * In a burst, each request costs Kafka a commit and a new image of its metadata, however little
   * it holds.
   */
  private static final Duration GATHER = Duration.ofMillis(100);

  private static final int BACKLOG_OF_WRITES = 100;

  /** A controller that has been closed answers no message. */
  private static final Duration ANSWER_TIMEOUT = Duration.ofMinutes(2);

  private final Clock clock;
  private final StatusWriter writer;
  private final ApiWriteQueue writes;
  private final FinalizerWriter<KafkaTopic> finalizer;
  private final TopicStatusBuilder statuses;
  private final TopicControllerState state;
  private final CreationThrottle throttle;
  private final LeaderProbe probe;
  private final OwnerMarkerWriter ownerMarkers;
  private final SettingsVerifier verifier;
  private final TopicReassignments moves;
  private final PendingDeletions pendingDeletions;
  private final DeletionCleaner cleaner;
  private final TargetPreparer preparer;
  private final TargetReleaser releaser;
  private final TopicControllerMetrics metrics;
  private final TopicBatchReconciler reconciler;
  private final MetadataUpdateHandler updates;
  private final MetadataPoller poller;
  private long arrivals;

  /** Every resource has been planned once, so what the controller asks of others is complete. */
  private boolean caughtUp;

  /** Owner markers are being given their ids, a few at each turn, until there is other work. */
  private boolean completing;

  /** A burst of new topics is under way. */
  private volatile boolean creating;

  TopicController(
      KubernetesClient client,
      Clock clock,
      MeterRegistry meters,
      NamespaceCache namespaces,
      ApiWriteQueue writes,
      StatusWriter writer,
      EventRecorder events,
      KafkaConnections kafka,
      LagReaderFactory lags,
      ReassignmentService reassignments,
      TopicStatusBuilder statuses,
      FinalizerWriter<KafkaTopic> finalizer,
      SizeAndLagMetrics traffic,
      Function<TopicControllerState, DeletionCleaner> newCleaner,
      BackupStore backups,
      Predicate<RestoreId> restoreExists,
      KafkaCluster cluster,
      MarkerCache markers) {
    super("topics", cluster, new TopicWorkQueue(clock));
    this.statuses = statuses;
    this.finalizer = finalizer;
    this.clock = clock;
    this.writer = writer;
    this.writes = writes;
    var owners = statuses.owners();
    state = new TopicControllerState(namespaces, writer, kafka, cluster, markers, owners);
    throttle = new CreationThrottle(clock);
    probe = new LeaderProbe(clock, step -> inbox.add(() -> schedule(List.of(step.get()))));
    ownerMarkers = new OwnerMarkerWriter(markers);
    verifier = SettingsVerifier.of(state, clock);
    moves = new TopicReassignments(reassignments, state, events);
    metrics = new TopicControllerMetrics(meters, traffic, state.key);
    cleaner = newCleaner.apply(state);
    releaser = new TargetReleaser(state, clock, restoreExists);
    preparer = new TargetPreparer(state, clock, cleaner, releaser);
    pendingDeletions =
        new PendingDeletions(
            state,
            statuses,
            resource -> finalizer.remove(resource, failure -> finalizerFailed(resource, failure)),
            clock,
            cleaner.reconciler());
    reconciler =
        new TopicBatchReconciler(
            clock,
            state,
            new ChangeApprovals(state, clock),
            new BackupCheck(backups, clock, BackupCheck.Scope.RECENT),
            new TenantDenialCheck(client, clock, state),
            throttle,
            new TopicExecutor(clock, events, state, ownerMarkers, cleaner),
            ownerMarkers,
            verifier,
            moves,
            new TopicStatusReporter(clock, events, state, statuses, throttle, probe, metrics),
            pendingDeletions,
            cleaner);
    updates = new MetadataUpdateHandler(clock, state);
    poller =
        new MetadataPoller(
            clock, kafka, lags, state, updates, inbox::add, this::hasBacklog, metrics::traffic);
  }

  @Override
  protected void start() {
    super.start();
    poller.start();
  }

  /** The finalizer is asked for at once, so that it does not wait for the batch under way. */
  @Override
  protected void offer(KafkaTopic resource) {
    finalizer.add(resource, failure -> finalizerFailed(resource, failure));
    super.offer(resource);
  }

  /** In the phases that wait for the finalizer's write, nothing else reports on the resource. */
  private void finalizerFailed(KafkaTopic resource, ReadyCondition failure) {
    inbox.add(
        () -> {
          TrackedTopic tracked = state.index.get(ResourceCache.idOf(resource));
          if (tracked != null && !tracked.phase().isReconciled()) {
            statuses.explain(
                tracked.resource(), state.key, failure.reason(), failure.message(), null);
          }
        });
  }

  CompletableFuture<Preparation> prepare(RestoreId restore, List<Target> targets) {
    return onOwnThread(() -> preparer.prepare(restore, targets));
  }

  CompletableFuture<Void> release(RestoreId restore) {
    return onOwnThread(
            () -> {
              releaser.release(restore);
              return restore;
            })
        .thenAccept(released -> {});
  }

  /** Between two batches, so that no plan is carried out on settings that a restore replaced. */
  private <T> CompletableFuture<T> onOwnThread(Supplier<T> step) {
    return CompletableFuture.supplyAsync(
            () -> {
              String outage = updates.outage();
              if (outage != null || !caughtUp) {
                throw new ClusterUnavailableException(
                    Objects.requireNonNullElse(outage, "The operator is reading the topics."));
              }
              return step.get();
            },
            inbox::add)
        .orTimeout(ANSWER_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
  }

  @Override
  protected void clusterChanged(KafkaCluster cluster) {
    state.update(cluster);
  }

  @Override
  protected void track(KafkaTopic resource) {
    TrackedTopic tracked = state.index.get(ResourceCache.idOf(resource));
    KafkaTopicStatus status = statuses.latest(resource);
    boolean answered =
        Objects.equals(status.observedGeneration(), resource.getMetadata().getGeneration())
            && !resource.isMarkedForDeletion();
    if (tracked == null) {
      tracked = new TrackedTopic(resource, read(resource), status, arrivals++);
      tracked.followCluster(state.cluster());
      state.index.add(tracked);
      if (answered) {
        queue.addRoutine(tracked.key);
        return;
      }
      throttle.arrived(tracked);
    } else if (!tracked.update(resource, this::read)) {
      return;
    }
    tracked.edited(clock.instant());
    queue.add(tracked.key);
  }

  private DesiredTopic read(KafkaTopic resource) {
    DesiredTopic desired = TopicValidation.check(resource, verifier::allowsUnknown);
    ClusterRef reference = resource.spec().cluster();
    if (reference == null
        || ClusterKey.of(reference, resource.getMetadata().getNamespace()).equals(state.key)) {
      return desired;
    }
    return desired.withProblem(
        "spec.cluster has changed, but the topic lives in %s and cannot move. Set it back, and create another KafkaTopic for the other cluster."
            .formatted(state.key));
  }

  @Override
  protected void untrack(KafkaTopic resource) {
    TrackedTopic tracked = state.index.get(ResourceCache.idOf(resource));
    if (tracked != null) {
      state.index.remove(tracked);
      throttle.release(tracked);
      moves.withdraw(tracked);
      pendingDeletions.remove(tracked);
      queue.add(tracked.key);
    }
  }

  @Override
  protected Duration idleTime() {
    if (!updates.hasResult()) {
      return MAX_IDLE;
    }
    return throttle.hasRoomForWaiting() || completing ? Duration.ZERO : super.idleTime();
  }

  /** Nothing is taken until the first poll has succeeded or failed. */
  @Override
  protected List<String> nextBatch() {
    queueChanged();
    if (!updates.hasResult()) {
      return List.of();
    }
    throttle.admitNextBatch().forEach(tracked -> queue.add(tracked.key));
    creating = throttle.isBusy();
    return queue.take(BATCH);
  }

  @Override
  protected void reconcile(List<String> batch) throws InterruptedException {
    if (updates.hasResult()) {
      updates.reconciling(batch);
      work(batch);
      if (batch.size() >= BURST && batch.size() < BATCH && !throttle.hasRoomForWaiting()) {
        Thread.sleep(GATHER.toMillis());
      }
    }
    metrics.waiting(queue.size() + throttle.waiting());
  }

  @Override
  protected void failed(List<String> batch, RuntimeException failure) {
    PollingThread.logFailure(LOG, "Could not finish a batch of topics", failure, false);
    schedule(reconciler.failed(batch, KafkaResult.explain(failure)));
    metrics.waiting(queue.size() + throttle.waiting());
  }

  private boolean hasBacklog() {
    return creating || writes.size() >= BACKLOG_OF_WRITES;
  }

  private void schedule(List<ReconcileResult> outcomes) {
    for (ReconcileResult outcome : outcomes) {
      if (outcome.requeueNow()) {
        queue.add(outcome.tracked().key);
      }
      if (outcome.requeueAt() != null) {
        queue.addAt(outcome.requeueAt(), outcome.tracked().key);
      }
    }
    queueChanged();
  }

  private void queueChanged() {
    state.takeChangedKeys().forEach(queue::addRoutine);
  }

  private void work(List<String> batch) {
    boolean wasCompleting = completing;
    completing = false;
    String outage = updates.outage();
    if (outage != null) {
      reconciler.withoutKafka(batch, updates.outageReason(), outage);
      cleaner.withoutKafka();
      schedule(pendingDeletions.reconcile());
      return;
    }
    if (!batch.isEmpty()) {
      schedule(reconciler.reconcile(batch));
      probe.send(state.admin());
      schedule(pendingDeletions.reconcile());
    }
    caughtUp |= batch.size() < BATCH;
    if (caughtUp) {
      boolean polled = updates.takePolled();
      moves.submit(polled);
      if (polled) {
        releaser.releaseOrphans();
        cleanUpAndReportCluster();
        queueChanged();
      }
      if ((polled || wasCompleting) && queue.size() == 0 && throttle.isEmpty()) {
        completing = ownerMarkers.complete(state.index);
      }
    }
  }

  private void cleanUpAndReportCluster() {
    // What walks all topics is left out at rest. It is still done with each whole reading.
    boolean touched = updates.topicsTouched();
    cleaner.clean(touched, moves::isUnderWay);
    KafkaClusterStatus before =
        Objects.requireNonNullElse(writer.latest(state.cluster()), KafkaClusterStatus.EMPTY);
    var counts = touched || before.topics() == null ? state.counts() : before.topics();
    KafkaClusterStatus after = cleaner.addTo(before, counts);
    // A person acts on a hold, and the disruption budget on a lack of replicas.
    boolean urgent =
        !Objects.equals(before.hold(), after.hold())
            || before.lacksReplicas() != after.lacksReplicas();
    writer.update(
        state.cluster(),
        urgent ? WritePriority.URGENT : WritePriority.READINESS,
        KafkaClusterStatus.EMPTY,
        status -> status.withTopicsOf(after));
    updates.clearTouched();
  }

  @Override
  public void close() {
    poller.close();
    super.close();
    metrics.close();
    cleaner.close();
  }
}
