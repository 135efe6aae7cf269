package dev.castellan.operator.backup;

import dev.castellan.core.backup.DesiredBackup;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.BackupAccess;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.workload.OwnedResourceWriter;
import dev.castellan.operator.workload.StatefulSetEvents;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Keeps a restore's Job running, with what it needs. */
record RestoreJobReconciler(WorkloadWriter writer, BackupPods pods) {
  private static final String SOURCE = "spec.source";
  private static final String CLUSTERS_BACKUP = "the KafkaCluster's spec.backup";

  /** On a Job: the namespace of its KafkaRestore. */
  private static final String REQUESTED_BY = "castellan.dev/restore-namespace";

  /** On a Job and its pods: a digest of the template, which a Job cannot change. */
  private static final String TEMPLATE = "castellan.dev/template";

  /** A tenant's Jobs use the quota of the cluster's namespace. */
  private static final int MOST_PER_TENANT = 4;

  /**
   * Returns the pod to call.
   *
   * @throws SpecRefusedException while there is none, with the reason
   * @throws InvalidAccessException if a Secret that it needs is missing or wrong
   */
  Pod ensure(BackupWorkload workload, KafkaRestore restore) {
    BackupAccess source = restore.spec().source();
    BackupAccess own = workload.cluster().spec().backup();
    BackupAccess store = source != null ? source : ownBackup(workload.cluster());
    boolean sourceSetsPod =
        source != null
            && (source.podTemplate() != null || source.resources() != null || own == null);
    String podField = sourceSetsPod ? SOURCE : CLUSTERS_BACKUP;

    OwnedResourceWriter objects = writer.objects(workload, podField);
    Job live = objects.get(Job.class, workload.name());
    if (live == null) {
      requireRoom(objects, workload, restore);
    }
    PodSecretReconciler.Rendered secret =
        writer.secret(
            workload,
            store,
            source != null ? SOURCE : DesiredBackup.FIELD,
            Map.of(),
            DeferredRestarts.none(writer.clock().instant()));
    PodTemplateSpec template =
        writer
            .template(workload, sourceSetsPod ? source : own, podField)
            .render(secret, store.destination());
    template.getSpec().setRestartPolicy("OnFailure");
    String digest = OwnedResourceWriter.digestOf(template);
    template.getMetadata().getAnnotations().put(TEMPLATE, digest);
    secret.write().run();

    if (live == null) {
      writer.networkPolicy(workload, podField);
      create(objects, workload, restore, template, digest);
    } else if (!digest.equals(Annotations.get(live, TEMPLATE)) || hasEnded(live)) {
      writer.delete(live);
    } else {
      Optional<Pod> running =
          pods.of(workload).stream()
              .filter(pod -> isRunning(pod) && digest.equals(Annotations.get(pod, TEMPLATE)))
              .findFirst();
      Optional<ReadyCondition> fault =
          running.isPresent()
              ? BackupPods.fault(running.get(), podField)
              : StatefulSetEvents.creationFailure(writer.client(), live, "the backup's");
      if (fault.isPresent()) {
        throw new SpecRefusedException(fault.get().reason(), fault.get().message());
      }
      if (running.isPresent()) {
        return running.get();
      }
    }
    throw new SpecRefusedException(
        Reason.RESTORING,
        "Starting the Job %s/%s.".formatted(workload.namespace(), workload.name()));
  }

  void remove(BackupWorkload workload) {
    writer.remove(workload, Job.class);
  }

  /** Asks the API server, since the cache may not have seen a new pod yet. */
  boolean hasPods(BackupWorkload workload) {
    return !writer
        .client()
        .pods()
        .inNamespace(workload.namespace())
        .withLabels(workload.selector())
        .list()
        .getItems()
        .isEmpty();
  }

  private static BackupAccess ownBackup(KafkaCluster cluster) {
    return DesiredBackup.of(cluster)
        .orElseThrow(
            () ->
                new SpecRefusedException(
                    "KafkaCluster %s has no spec.backup. Say in spec.source where the backup is."
                        .formatted(ClusterKey.of(cluster))))
        .spec();
  }

  private void requireRoom(
      OwnedResourceWriter objects, BackupWorkload workload, KafkaRestore restore) {
    String namespace = restore.getMetadata().getNamespace();
    if (!namespace.equals(workload.namespace())
        && objects.list(Job.class).stream()
                .filter(job -> namespace.equals(Annotations.get(job, REQUESTED_BY)))
                .count()
            >= MOST_PER_TENANT) {
      throw new SpecRefusedException(
          Reason.RESTORING,
          "Namespace %s has %d unfinished restores, which is the most. This one starts when one of them completes or is deleted."
              .formatted(namespace, MOST_PER_TENANT));
    }
  }

  private void create(
      OwnedResourceWriter objects,
      BackupWorkload workload,
      KafkaRestore restore,
      PodTemplateSpec template,
      String digest) {
    Job job =
        new JobBuilder()
            .withMetadata(
                objects
                    .owner()
                    .metadata(workload.name())
                    .addToAnnotations(TEMPLATE, digest)
                    .addToAnnotations(REQUESTED_BY, restore.getMetadata().getNamespace())
                    .build())
            .withNewSpec()
            // The process goes on where the last one stopped, however often that happens.
            .withBackoffLimit(Integer.MAX_VALUE)
            .withTemplate(template)
            .endSpec()
            .build();
    writer.client().resource(job).create();
  }

  private static boolean isRunning(Pod pod) {
    String phase = pod.getStatus() == null ? null : pod.getStatus().getPhase();
    return !pod.isMarkedForDeletion() && !"Failed".equals(phase) && !"Succeeded".equals(phase);
  }

  private static boolean hasEnded(Job job) {
    return job.getStatus() != null
        && job.getStatus().getConditions().stream()
            .anyMatch(
                condition ->
                    Set.of("Complete", "Failed").contains(condition.getType())
                        && Condition.TRUE.equals(condition.getStatus()));
  }
}
