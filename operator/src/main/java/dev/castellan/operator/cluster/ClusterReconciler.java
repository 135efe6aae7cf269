package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.ReadyCondition;
import dev.castellan.crds.Labels;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kubernetes.ClusterKey;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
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
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Runs a pass over a KafkaCluster whenever it, or anything made for it, changes. It holds no
 * finalizer: Kubernetes removes what the cluster owns, and the claims stay.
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
   * goes offline, since Ready must.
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
          || hasOfflinePartitions(after) != hasOfflinePartitions(before);
    }

    private static boolean hasOfflinePartitions(KafkaCluster cluster) {
      var topics = cluster.status().topics();
      return topics != null && topics.offlinePartitions() > 0;
    }
  }

  private final ClusterDependencies dependencies;
  private final Map<ClusterKey, KafkaCluster> served = new ConcurrentHashMap<>();

  ClusterReconciler(ClusterDependencies dependencies) {
    this.dependencies = dependencies;
  }

  @Override
  public UpdateControl<KafkaCluster> reconcile(KafkaCluster cached, Context<KafkaCluster> context) {
    KafkaCluster cluster = dependencies.kube().client().resource(cached).get();
    if (cluster == null || cluster.isMarkedForDeletion()) {
      return UpdateControl.noUpdate();
    }
    KafkaCluster earlier = served.put(ClusterKey.of(cluster), cluster);
    if (earlier != null && !earlier.getMetadata().getUid().equals(cluster.getMetadata().getUid())) {
      forget(earlier);
    }
    ClusterStatusBuilder status = new ClusterStatusBuilder(dependencies.kube(), cluster);
    try {
      Duration next =
          cluster.spec().external() != null
              ? new ExternalClusterReconciler(dependencies.kafka(), cluster, status).run()
              : new ManagedClusterReconciler(dependencies, cluster, status).run();
      return UpdateControl.<KafkaCluster>noUpdate().rescheduleAfter(next);
    } catch (KubernetesClientException failure) {
      if (failure.getCode() == HttpURLConnection.HTTP_CONFLICT) {
        return UpdateControl.<KafkaCluster>noUpdate().rescheduleAfter(AFTER_CONFLICT);
      }
      if (failure.getCode() == HttpURLConnection.HTTP_FORBIDDEN && failure.getStatus() != null) {
        if (String.valueOf(failure.getStatus().getMessage()).contains("is being terminated")) {
          // The namespace is going, and this resource with it.
          return UpdateControl.noUpdate();
        }
        status.outcome(
            new ReadyCondition(
                Reason.NOT_ALLOWED,
                "Kubernetes forbids the operator a step, which it keeps trying: "
                    + failure.getStatus().getMessage()));
      }
      throw failure;
    }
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

  void forgetIfGone(ClusterKey key) {
    if (dependencies.kube().clusters().get(key).isEmpty()) {
      Optional.ofNullable(served.remove(key)).ifPresent(this::forget);
    }
  }

  private void forget(KafkaCluster cluster) {
    dependencies.operations().forget(cluster);
    dependencies.kube().status().forget(cluster);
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
