package dev.castellan.operator.backup;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.approval.Approval;
import dev.castellan.core.backup.AcceptedBackup;
import dev.castellan.core.backup.BackupPod;
import dev.castellan.core.backup.DesiredBackup;
import dev.castellan.core.backup.WorkerSettings;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.kubernetes.AcceptedBackups;
import dev.castellan.operator.kubernetes.ApiFailures;
import dev.castellan.operator.kubernetes.BackupProvisioner;
import dev.castellan.operator.kubernetes.StatusWriter;
import dev.castellan.operator.kubernetes.WritePriority;
import dev.castellan.operator.workload.DeferredRestartAnnotator;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a cluster's workers as spec.backup says. While that is refused, paused or waits for
 * approval, they go on with the last accepted one, and still get new certificates.
 */
final class WorkerReconciler implements BackupProvisioner {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerReconciler.class);

  /** So many of the API server's errors in a row do not show in the status. */
  private static final int PASSING_FAILURES = 2;

  private final Map<String, Integer> failuresInARow = new ConcurrentHashMap<>();
  private final Map<String, List<String>> waiting = new ConcurrentHashMap<>();
  private final WorkloadWriter writer;
  private final AcceptedBackups accepted;
  private final BackupPods pods;
  private final StatusWriter status;

  WorkerReconciler(WorkloadWriter writer, BackupPods pods, StatusWriter status) {
    this.writer = writer;
    this.pods = pods;
    this.status = status;
    accepted = new AcceptedBackups(writer.client());
  }

  @Override
  public Optional<Refusal> reconcile(KafkaCluster cluster) {
    String uid = cluster.getMetadata().getUid();
    waiting.remove(uid);
    try {
      Optional<Refusal> refusal = Optional.empty();
      if (cluster.spec().backup() == null) {
        removeWorkers(cluster);
      } else {
        refusal = keepWorkers(cluster);
      }
      failuresInARow.remove(uid);
      return refusal;
    } catch (SpecRefusedException refused) {
      return Optional.of(new Refusal(refused.outcome(), null));
    } catch (KubernetesClientException failure) {
      LOG.debug("Could not write the backup's objects", failure);
      return ApiFailures.isRefusal(failure)
              || failuresInARow.merge(uid, 1, Integer::sum) > PASSING_FAILURES
          ? Optional.of(
              new Refusal(ApiFailures.condition("write the backup's objects", failure), null))
          : Optional.empty();
    }
  }

  @Override
  public List<String> waitingForWindow(KafkaCluster cluster) {
    return waiting.getOrDefault(cluster.getMetadata().getUid(), List.of());
  }

  private Optional<Refusal> keepWorkers(KafkaCluster cluster) {
    if (cluster.status().clusterId() == null
        || (!BackupProvisioner.hasBroker(cluster)
            && pods.of(BackupWorkload.workers(cluster)).isEmpty())) {
      return attempt(() -> DesiredBackup.of(cluster));
    }
    Optional<AcceptedBackup> last = accepted.read(cluster);
    boolean paused = Annotations.isTrue(cluster, Annotations.PAUSED);
    Optional<Refusal> refusal = paused ? Optional.empty() : applySpec(cluster, last);
    if ((paused || refusal.isPresent()) && last.isPresent()) {
      try {
        apply(cluster, DesiredBackup.of(last.get().spec()), paused);
      } catch (SpecRefusedException | InvalidAccessException | KubernetesClientException failure) {
        // Its Secret may be gone, for one. What holds up the new spec matters more.
        LOG.debug("Could not keep the workers to the last accepted spec.backup", failure);
      }
    }
    return refusal;
  }

  private Optional<Refusal> applySpec(KafkaCluster cluster, Optional<AcceptedBackup> last) {
    DesiredBackup desired;
    try {
      desired = DesiredBackup.of(cluster).orElseThrow();
    } catch (SpecRefusedException refused) {
      return Optional.of(new Refusal(refused.outcome(), null));
    }
    Optional<Approval> approval = last.flatMap(known -> known.approval(desired, cluster));
    if (approval.isPresent() && !approval.get().given()) {
      PendingChange pending = AcceptedBackup.pending(approval.get());
      return Optional.of(
          new Refusal(
              new ReadyCondition(Reason.CHANGE_NEEDS_APPROVAL, Approval.explain(pending, cluster)),
              pending));
    }
    var next =
        new AcceptedBackup(
            Objects.requireNonNull(cluster.status().clusterId()),
            desired.spec(),
            approval
                .map(Approval::id)
                .or(() -> last.map(AcceptedBackup::approvedChange))
                .orElse(null));
    Optional<Refusal> refusal = attempt(() -> apply(cluster, desired, false));
    if (refusal.isEmpty() && !last.equals(Optional.of(next))) {
      accepted.write(cluster, next);
    }
    return refusal;
  }

  private void apply(KafkaCluster cluster, DesiredBackup desired, boolean paused) {
    BackupWorkload workload = BackupWorkload.workers(cluster);
    OwnedResourceWriter objects = writer.objects(workload, DesiredBackup.FIELD);
    StatefulSet live = objects.get(StatefulSet.class, workload.name());
    BackupPodTemplate template = writer.template(workload, desired.spec(), DesiredBackup.FIELD);
    var settings =
        new WorkerSettings(
            workload.namespace(),
            cluster.getMetadata().getName(),
            cluster.spec().external() == null,
            desired.retention(),
            desired.maxLag(),
            desired.exclude());
    var deferred = new DeferredRestarts(cluster.spec(), writer.clock().instant());
    PodSecretReconciler.Rendered secret =
        writer.secret(
            workload,
            desired.spec(),
            DesiredBackup.FIELD,
            Map.of(
                BackupPod.WORKER_SETTINGS,
                PodSecretReconciler.json(settings),
                // Only there to restart the workers when a lost cluster starts over.
                "cluster-id",
                String.valueOf(cluster.status().clusterId())),
            deferred);
    if (paused && !secret.changed()) {
      return;
    }
    PodTemplateSpec pod = template.render(secret, desired.spec().destination());
    secret.write().run();
    writer.networkPolicy(workload, DesiredBackup.FIELD);
    StatefulSet wanted =
        new StatefulSetBuilder()
            .withMetadata(objects.owner().metadata(workload.name()).build())
            .withNewSpec()
            .withReplicas(desired.workers())
            .withServiceName(workload.name())
            // Or a pod that cannot start would not be replaced once the spec is corrected.
            .withPodManagementPolicy("Parallel")
            .withNewSelector()
            .withMatchLabels(new TreeMap<>(workload.selector()))
            .endSelector()
            .withTemplate(pod)
            .endSpec()
            .build();
    var annotator =
        DeferredRestartAnnotator.of(
            writer.client(),
            writer.settings(),
            List.of(template.rules()),
            List.of(cluster.getMetadata().getGeneration(), secret.revision()));
    List<String> held =
        new WorkerStatefulSetWriter(objects, annotator, deferred).apply(wanted, live);
    if (!held.isEmpty()) {
      waiting.put(cluster.getMetadata().getUid(), held);
    }
  }

  /** The archive stays as it is. */
  private void removeWorkers(KafkaCluster cluster) {
    BackupWorkload workload = BackupWorkload.workers(cluster);
    if ((cluster.status().backup() != null || !pods.of(workload).isEmpty())
        && !Annotations.isTrue(cluster, Annotations.PAUSED)) {
      writer.remove(workload, StatefulSet.class);
      status.update(
          cluster,
          WritePriority.READINESS,
          KafkaClusterStatus.EMPTY,
          latest -> latest.withBackup(null, null));
    }
  }

  private static Optional<Refusal> attempt(Runnable step) {
    try {
      step.run();
      return Optional.empty();
    } catch (SpecRefusedException refused) {
      return Optional.of(new Refusal(refused.outcome(), null));
    } catch (InvalidAccessException refused) {
      return Optional.of(
          new Refusal(
              new ReadyCondition(Reason.INVALID_SPEC, String.valueOf(refused.getMessage())), null));
    }
  }
}
