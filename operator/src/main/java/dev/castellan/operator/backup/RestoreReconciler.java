package dev.castellan.operator.backup;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.restore.DesiredRestore;
import dev.castellan.core.restore.RestoreProgress;
import dev.castellan.core.restore.RestoreRequest;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.text.NameList;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.restore.KafkaRestoreStatus;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.RestoreTargets;
import dev.castellan.operator.kubernetes.ApiFailures;
import dev.castellan.operator.kubernetes.BackupProvisioner;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.MissingCluster;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.StatusWriter;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.reconciler.Cleaner;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.DeleteControl;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a KafkaRestore through its steps: start the Job, let it choose the records, prepare the
 * topics, let it write and verify, end the Job, open the topics. A step that changes Kafka follows
 * only from a status that the API server holds, so the operator may be killed at any point.
 */
@ControllerConfiguration(name = "restores", finalizerName = "castellan.dev/restore")
final class RestoreReconciler implements Reconciler<KafkaRestore>, Cleaner<KafkaRestore> {
  private static final Duration WHILE_BUSY = Duration.ofMillis(500);
  private static final Duration BETWEEN_STEPS = Duration.ofMillis(100);
  private static final Duration WHILE_WAITING = Duration.ofSeconds(3);
  private static final int NEAR_END_PERCENT = 70;
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(5);

  /** Left waiting, a refused restore would bring its topic back when that is deleted next year. */
  private static final Duration GIVE_UP_AFTER = Duration.ofHours(1);

  private static final String GAVE_UP =
      "Nothing was restored within an hour, so this is not tried again. Delete the KafkaRestore and create it anew. ";

  private static final String OPENING = "Opening the topics to their clients.";

  /** What the next reconcile waits for. */
  private enum Awaiting {
    STORED_STATUS,
    PROGRESS,
    NOTHING
  }

  private record Step(ReadyCondition ready, Awaiting next) {
    Step(ReadyCondition ready) {
      this(ready, Awaiting.PROGRESS);
    }
  }

  private final WorkloadWriter writer;
  private final RestoreJobReconciler jobs;
  private final ClusterCache clusters;
  private final NamespaceCache namespaces;
  private final StatusWriter statusWriter;
  private final RestoreTargets targets;

  /** By a restore's uid, the id of the cluster in which its topics are prepared. */
  private final Map<String, String> preparedIn = new ConcurrentHashMap<>();

  RestoreReconciler(
      WorkloadWriter writer,
      BackupPods pods,
      ClusterCache clusters,
      NamespaceCache namespaces,
      StatusWriter statusWriter,
      RestoreTargets targets) {
    this.writer = writer;
    this.clusters = clusters;
    this.namespaces = namespaces;
    this.statusWriter = statusWriter;
    this.targets = targets;
    jobs = new RestoreJobReconciler(writer, pods);
  }

  @Override
  public UpdateControl<KafkaRestore> reconcile(
      KafkaRestore restore, Context<KafkaRestore> context) {
    statusWriter.seen(restore);
    RestoreStatusBuilder status = status(restore);
    Step step = attempt(() -> advance(restore, status));
    status.write(step.ready());
    UpdateControl<KafkaRestore> control = UpdateControl.noUpdate();
    return switch (isCompleted(restore.status()) ? Awaiting.NOTHING : step.next()) {
      case STORED_STATUS -> control.rescheduleAfter(BETWEEN_STEPS);
      case PROGRESS -> control.rescheduleAfter(pollInterval(step.ready(), status.last()));
      case NOTHING -> control;
    };
  }

  private static Duration pollInterval(ReadyCondition outcome, KafkaRestoreStatus last) {
    if (outcome.reason() != Reason.RESTORING) {
      return WHILE_WAITING;
    }
    int percent = Objects.requireNonNullElse(last.percent(), 0);
    return percent > 0 && percent < NEAR_END_PERCENT ? WHILE_BUSY.multipliedBy(3) : WHILE_BUSY;
  }

  /** What an unfinished restore has written stays in the topics. */
  @Override
  public DeleteControl cleanup(KafkaRestore restore, Context<KafkaRestore> context) {
    RestoreStatusBuilder status = status(restore);
    KafkaCluster cluster =
        Optional.ofNullable(status.last().cluster())
            .flatMap(
                bound -> clusters.get(ClusterKey.of(bound, restore.getMetadata().getNamespace())))
            .orElse(null);
    if (cluster != null && !cluster.isMarkedForDeletion() && !isCompleted(status.last())) {
      ReadyCondition outcome =
          attempt(() -> new Step(cancel(restore, cluster, status.last()))).ready();
      if (outcome.reason() != Reason.COMPLETED) {
        status.write(outcome);
        return DeleteControl.noFinalizerRemoval().rescheduleAfter(WHILE_BUSY.multipliedBy(2));
      }
    }
    preparedIn.remove(restore.getMetadata().getUid());
    statusWriter.forget(restore);
    return DeleteControl.defaultDelete();
  }

  private Step advance(KafkaRestore restore, RestoreStatusBuilder status) {
    KafkaRestoreStatus stored = restore.status();
    if (isCompleted(status.last())) {
      return new Step(
          new ReadyCondition(Reason.COMPLETED, RestoreStatusBuilder.summary(status.last())));
    }
    Optional<Condition> failure =
        Condition.holding(status.last().conditions(), Condition.STALLED)
            .filter(stalled -> stalled.reason().equals(Reason.RESTORE_FAILED.text()));
    if (failure.isPresent() && failure.get().message().startsWith(GAVE_UP)) {
      return new Step(
          new ReadyCondition(Reason.RESTORE_FAILED, failure.get().message()), Awaiting.NOTHING);
    }
    DesiredRestore desired = DesiredRestore.of(restore.spec());
    KafkaCluster cluster = cluster(restore, status.last().cluster());
    BackupWorkload workload = BackupWorkload.restore(cluster, restore);
    if (Boolean.TRUE.equals(status.last().verified())) {
      if (!Boolean.TRUE.equals(stored.verified())) {
        return new Step(restoring(OPENING), Awaiting.STORED_STATUS);
      }
      jobs.remove(workload);
      await(targets.release(cluster, id(restore)));
      return new Step(new ReadyCondition(Reason.COMPLETED, RestoreStatusBuilder.summary(stored)));
    }

    if (failure.isPresent()
        && Objects.requireNonNullElse(status.last().records(), 0L) == 0
        && Instant.parse(failure.get().lastTransitionTime())
            .plus(GIVE_UP_AFTER)
            .isBefore(writer.clock().instant())) {
      jobs.remove(workload);
      return new Step(
          new ReadyCondition(Reason.RESTORE_FAILED, GAVE_UP + failure.get().message()),
          Awaiting.NOTHING);
    }

    RestoreRequest.Tenant tenant = admit(restore, desired, workload, stored);
    status.bind(ClusterKey.of(cluster));
    if (stored.cluster() == null) {
      return new Step(restoring("Starting."));
    }
    String clusterId = cluster.status().clusterId();
    if (clusterId == null || !BackupProvisioner.hasBroker(cluster)) {
      return new Step(
          new ReadyCondition(
              Reason.CLUSTER_UNAVAILABLE,
              "KafkaCluster %s has no ready broker. This goes ahead when it has."
                  .formatted(ClusterKey.of(cluster))));
    }
    Pod pod = jobs.ensure(workload, restore);
    String uid = restore.getMetadata().getUid();
    boolean prepared = clusterId.equals(preparedIn.get(uid));
    var request =
        new RestoreRequest(
            uid,
            ClusterKey.of(cluster).toString(),
            restore.spec().source() != null,
            restore.spec().sourceClusterId(),
            Instant.parse(restore.getMetadata().getCreationTimestamp()),
            desired.topics(),
            desired.until(),
            desired.groups(),
            tenant,
            status.last().point(),
            prepared);
    RestoreProgress progress =
        jobs.pods()
            .call(workload, pod, RestoreRequest.PATH, request, RestoreProgress.class, CALL_TIMEOUT);
    status.progress(progress);
    if (!prepared && stored.point() != null && stored.point().equals(progress.point())) {
      prepare(restore, cluster, progress);
      preparedIn.put(uid, clusterId);
    }
    return describe(progress);
  }

  private RestoreRequest.@Nullable Tenant admit(
      KafkaRestore restore,
      DesiredRestore desired,
      BackupWorkload workload,
      KafkaRestoreStatus stored) {
    String namespace = restore.getMetadata().getNamespace();
    try {
      return desired.admit(
          restore,
          Tenancy.of(workload.cluster(), namespace, namespaces.labels(namespace)).orElse(null));
    } catch (SpecRefusedException refused) {
      if (stored.cluster() != null) {
        jobs.remove(workload);
      }
      throw refused;
    }
  }

  /** Throws until every target is ready. */
  private void prepare(KafkaRestore restore, KafkaCluster cluster, RestoreProgress progress) {
    List<RestoreTargets.Target> wanted =
        progress.topics().stream()
            .map(
                topic ->
                    new RestoreTargets.Target(
                        topic.target(),
                        topic.partitions(),
                        topic.replicationFactor(),
                        topic.settings(),
                        topic.named()))
            .toList();
    RestoreTargets.Preparation preparation = await(targets.prepare(cluster, id(restore), wanted));
    if (preparation instanceof RestoreTargets.Waiting waiting) {
      throw new SpecRefusedException(Reason.RESTORING, waiting.message());
    }
    if (preparation instanceof RestoreTargets.Refused refused) {
      throw new SpecRefusedException(Reason.RESTORE_FAILED, refused.message());
    }
  }

  /** Gives Completed once nothing of the restore is left. */
  private ReadyCondition cancel(
      KafkaRestore restore, KafkaCluster cluster, KafkaRestoreStatus last) {
    BackupWorkload workload = BackupWorkload.restore(cluster, restore);
    jobs.remove(workload);
    if (last.point() != null) {
      if (jobs.hasPods(workload)) {
        return restoring("Waiting for the restore's pod to stop, before its topics are opened.");
      }
      // While Kafka is down this fails. The topic controller then opens them once it is back.
      await(
          targets
              .release(cluster, id(restore))
              .exceptionally(down -> null)
              .completeOnTimeout(null, CALL_TIMEOUT.toSeconds(), TimeUnit.SECONDS));
      if (last.verified() == null && Objects.requireNonNullElse(last.records(), 0L) > 0) {
        writer
            .events()
            .warning(
                restore,
                "RestoreCancelled",
                "Deleted before it completed, so only part of the records may be in %s. To restore again, delete those topics or choose other names."
                    .formatted(
                        NameList.some(
                            Stream.ofNullable(last.topics())
                                .flatMap(List::stream)
                                .map(KafkaRestoreStatus.Topic::target)
                                .toList())));
      }
    }
    return new ReadyCondition(Reason.COMPLETED, "");
  }

  private KafkaCluster cluster(KafkaRestore restore, @Nullable ClusterRef bound) {
    String namespace = restore.getMetadata().getNamespace();
    ClusterRef reference = bound != null ? bound : restore.spec().cluster();
    ClusterKey named = reference == null ? null : ClusterKey.of(reference, namespace);
    List<KafkaCluster> found =
        named == null ? clusters.inNamespace(namespace) : clusters.get(named).stream().toList();
    if (found.size() != 1) {
      ReadyCondition missing =
          MissingCluster.explain(
              writer.settings(),
              namespace,
              named,
              found.stream().map(one -> one.getMetadata().getName()).sorted().toList());
      throw new SpecRefusedException(missing.reason(), missing.message());
    }
    return found.get(0);
  }

  private static Step describe(RestoreProgress progress) {
    if (progress.error() != null) {
      return new Step(
          new ReadyCondition(
              progress.stalled() ? Reason.RESTORE_FAILED : Reason.RESTORING, progress.error()));
    }
    return switch (progress.phase()) {
      case PLANNING -> new Step(restoring("Reading the backup."));
      case PLANNED -> new Step(restoring("Preparing the topics."), Awaiting.STORED_STATUS);
      case RESTORING ->
          new Step(
              restoring(
                  String.format(
                      Locale.ROOT,
                      "Restored %,d records, which is %d%%.",
                      progress.records(),
                      progress.percent())));
      case VERIFYING -> new Step(restoring("Verifying the records."));
      case COMPLETED -> new Step(restoring(OPENING), Awaiting.STORED_STATUS);
    };
  }

  private static Step attempt(Supplier<Step> step) {
    try {
      return step.get();
    } catch (SpecRefusedException refused) {
      return new Step(refused.outcome());
    } catch (InvalidAccessException refused) {
      return new Step(
          new ReadyCondition(Reason.INVALID_SPEC, String.valueOf(refused.getMessage())));
    } catch (PodCallException silent) {
      return new Step(restoring(String.valueOf(silent.getMessage())));
    } catch (KubernetesClientException failure) {
      if (ApiFailures.isConflict(failure)) {
        throw failure;
      }
      return new Step(ApiFailures.condition("write the restore's objects", failure));
    }
  }

  private static <T> T await(CompletableFuture<T> call) {
    try {
      return call.copy().orTimeout(2 * CALL_TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
    } catch (CompletionException failure) {
      throw new SpecRefusedException(
          Reason.CLUSTER_UNAVAILABLE,
          "The topics cannot be changed now, and the operator keeps trying. "
              + KafkaResult.explain(Objects.requireNonNullElse(failure.getCause(), failure)));
    }
  }

  private RestoreStatusBuilder status(KafkaRestore restore) {
    return new RestoreStatusBuilder(statusWriter, writer.events(), writer.clock(), restore);
  }

  private static boolean isCompleted(KafkaRestoreStatus status) {
    return Condition.holding(status.conditions(), Condition.READY).isPresent();
  }

  private static RestoreTargets.RestoreId id(KafkaRestore restore) {
    return new RestoreTargets.RestoreId(
        restore.getMetadata().getNamespace(),
        restore.getMetadata().getName(),
        restore.getMetadata().getUid());
  }

  private static ReadyCondition restoring(String message) {
    return new ReadyCondition(Reason.RESTORING, message);
  }
}
