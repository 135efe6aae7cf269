package dev.castellan.operator.cluster;

import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kubernetes.ApiFailures;
import dev.castellan.operator.kubernetes.BackupProvisioner;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.StatusWriter;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.config.informer.Informer;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.filter.OnUpdateFilter;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Reconciles a KafkaCluster whenever it, or anything made for it, changes. It holds no finalizer:
 * Kubernetes removes what the cluster owns, and the claims stay.
 */
@ControllerConfiguration(
    name = "clusters",
    generationAwareEventProcessing = false,
    informer = @Informer(onUpdateFilter = ClusterReconciler.NotOnlyStatus.class))
final class ClusterReconciler implements Reconciler<KafkaCluster> {
  private static final Duration AFTER_CONFLICT = Duration.ofMillis(100);

  /**
   * Annotations such as {@code paused} do not move the generation. Of the status, only a replica
   * that falls behind matters, since the disruption budget must follow it, and a partition that
   * goes offline, since Ready must. So does the first ready broker, for which a backup waits.
   */
  public static final class NotOnlyStatus implements OnUpdateFilter<KafkaCluster> {
    @Override
    public boolean accept(KafkaCluster after, KafkaCluster before) {
      return !Objects.equals(
              after.getMetadata().getGeneration(), before.getMetadata().getGeneration())
          || !Objects.equals(after.getMetadata().getUid(), before.getMetadata().getUid())
          || !Objects.equals(
              after.getMetadata().getAnnotations(), before.getMetadata().getAnnotations())
          || after.status().lacksReplicas() != before.status().lacksReplicas()
          || hasOfflinePartitions(after) != hasOfflinePartitions(before)
          || (after.spec().backup() != null
              && BackupProvisioner.hasBroker(after) != BackupProvisioner.hasBroker(before));
    }

    private static boolean hasOfflinePartitions(KafkaCluster cluster) {
      var topics = cluster.status().topics();
      return topics != null && topics.offlinePartitions() > 0;
    }
  }

  private record Served(KafkaCluster cluster, ManagedClusterReconciler managed) {}

  private final KubernetesClient client;
  private final StatusWriter statusWriter;
  private final Function<KafkaCluster, ClusterStatusBuilder> newStatus;
  private final BackupProvisioner backup;
  private final ExternalClusterReconciler external;
  private final Supplier<ManagedClusterReconciler> newManaged;
  private final Map<ClusterKey, Served> served = new ConcurrentHashMap<>();

  ClusterReconciler(
      KubernetesClient client,
      StatusWriter statusWriter,
      Function<KafkaCluster, ClusterStatusBuilder> newStatus,
      BackupProvisioner backup,
      ExternalClusterReconciler external,
      Supplier<ManagedClusterReconciler> newManaged) {
    this.client = client;
    this.statusWriter = statusWriter;
    this.newStatus = newStatus;
    this.backup = backup;
    this.external = external;
    this.newManaged = newManaged;
  }

  @Override
  public UpdateControl<KafkaCluster> reconcile(KafkaCluster cached, Context<KafkaCluster> context) {
    KafkaCluster cluster;
    try {
      cluster = client.resource(cached).get();
    } catch (KubernetesClientException failure) {
      return failed(cached, newStatus.apply(cached), failure);
    }
    if (cluster == null || cluster.isMarkedForDeletion()) {
      return UpdateControl.noUpdate();
    }
    ManagedClusterReconciler managed = serve(cluster).managed();
    ClusterStatusBuilder status = newStatus.apply(cluster);
    backup.reconcile(cluster).ifPresent(status::backupRefused);
    status.waitForWindow(backup.waitingForWindow(cluster));
    try {
      Duration next =
          cluster.spec().external() != null
              ? external.reconcile(cluster, status)
              : managed.reconcile(cluster, status);
      managed.failures().reconcileEnded();
      return UpdateControl.<KafkaCluster>noUpdate().rescheduleAfter(next);
    } catch (KubernetesClientException failure) {
      return failed(cluster, status, failure);
    }
  }

  /** For a reconcile that was cut short. The SDK logs what is thrown, and backs off. */
  private UpdateControl<KafkaCluster> failed(
      KafkaCluster cluster, ClusterStatusBuilder status, KubernetesClientException failure) {
    if (ApiFailureReporter.namespaceIsGoing(failure)) {
      return UpdateControl.noUpdate();
    }
    ApiFailureReporter failures = serve(cluster).managed().failures();
    boolean lasts = failures.lasts(failure);
    failures.reconcileEnded();
    if (lasts) {
      status.write(ApiFailures.condition(ApiFailureReporter.ACTION, failure));
    } else if (ApiFailures.isConflict(failure)) {
      return UpdateControl.<KafkaCluster>noUpdate().rescheduleAfter(AFTER_CONFLICT);
    }
    throw failure;
  }

  @Override
  public List<EventSource<?, KafkaCluster>> prepareEventSources(
      EventSourceContext<KafkaCluster> context) {
    return List.of(
        watch(StatefulSet.class, context),
        watch(Pod.class, context),
        watch(PersistentVolumeClaim.class, context),
        watch(Service.class, context),
        watch(ConfigMap.class, context),
        watch(PodDisruptionBudget.class, context));
  }

  /** Drops what is remembered of a deleted cluster. */
  void forget(ClusterKey key) {
    Optional.ofNullable(served.remove(key)).map(Served::cluster).ifPresent(statusWriter::forget);
  }

  private Served serve(KafkaCluster cluster) {
    ClusterKey key = ClusterKey.of(cluster);
    Served earlier = served.get(key);
    if (earlier != null
        && !earlier.cluster().getMetadata().getUid().equals(cluster.getMetadata().getUid())) {
      forget(key);
    }
    return served.computeIfAbsent(key, absent -> new Served(cluster, newManaged.get()));
  }

  private static <T extends HasMetadata> EventSource<T, KafkaCluster> watch(
      Class<T> kind, EventSourceContext<KafkaCluster> context) {
    return new InformerEventSource<>(
        InformerEventSourceConfiguration.from(kind, KafkaCluster.class)
            .withNamespacesInheritedFromController()
            .withLabelSelector(Labels.MANAGED_SELECTOR)
            .withSecondaryToPrimaryMapper(ClusterReconciler::clusterOf)
            .build(),
        context);
  }

  private static Set<ResourceID> clusterOf(HasMetadata object) {
    String name = object.getMetadata().getLabels().get(Labels.CLUSTER);
    return name == null
        ? Set.of()
        : Set.of(new ResourceID(name, object.getMetadata().getNamespace()));
  }
}
