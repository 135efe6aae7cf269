package dev.castellan.operator.cluster.resources;

import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.PoolPlan;
import dev.castellan.core.cluster.SpecDigests;
import dev.castellan.core.cluster.VolumeReuse;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.operator.cluster.access.NodeConnectionConfig;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.workload.NamespaceRules;
import dev.castellan.operator.workload.WorkloadOwner;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpec;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Renders the objects that a KafkaCluster owns. */
public record ClusterResourceBuilder(KafkaCluster cluster, OperatorSettings operator) {

  /**
   * A pool, with as many replicas as it has now.
   *
   * @param rack null to leave {@code spec.rack} out of this pool
   */
  public PoolResources pool(
      ClusterPlan plan,
      PoolPlan pool,
      NodeConnectionConfig access,
      NamespaceRules rules,
      KafkaClusterSpec.@Nullable Rack rack) {
    String image =
        Objects.requireNonNullElse(
            cluster.spec().image(), operator.brokerImage(plan.persisted().version()));
    var placement =
        new PodPlacement(
            name(),
            pool.spec(),
            pool.persisted().ephemeral(),
            rack == null ? null : rack.topologyKey());
    var pod =
        new KafkaPodTemplate(plan, pool, access, image, operator.pullSecrets(), rules, placement);
    PoolConfigMapData files =
        PoolConfigMapData.of(
            plan, pool, access, cluster.spec(), pod.needsRack(), pod.resources().heapBytes());
    ObjectMeta metadata =
        owner(cluster)
            .metadata(plan.names().statefulSet(pool.name()))
            .addToLabels(Labels.POOL, pool.name())
            .build();
    StatefulSet statefulSet =
        new StatefulSetBuilder()
            .withMetadata(metadata)
            .withNewSpec()
            .withReplicas(pool.persisted().replicas())
            .withServiceName(plan.names().headlessService())
            .withPodManagementPolicy("Parallel")
            .withNewUpdateStrategy()
            .withType("OnDelete")
            .endUpdateStrategy()
            .withNewPersistentVolumeClaimRetentionPolicy("Retain", "Retain")
            .withNewSelector()
            .addToMatchLabels(Labels.CLUSTER, plan.names().cluster())
            .addToMatchLabels(Labels.POOL, pool.name())
            .endSelector()
            .withTemplate(pod.template(files.revision()))
            .withVolumeClaimTemplates(
                pool.persisted().ephemeral() ? List.of() : List.of(claim(pool)))
            .endSpec()
            .build();
    return new PoolResources(
        pool,
        new ConfigMapBuilder().withMetadata(metadata).withData(files.files()).build(),
        statefulSet);
  }

  /**
   * Carries the persisted state too, for a cluster without claims whose annotations are replaced.
   */
  public Service headlessService(PersistedClusterState persisted) {
    ObjectMeta metadata =
        owner(cluster)
            .metadata(ClusterNames.of(cluster).headlessService())
            .addToAnnotations(PersistedClusterState.ANNOTATION, persisted.toJson())
            .addToAnnotations(SpecDigests.ANNOTATION, SpecDigests.of(cluster.spec()).toText())
            .build();
    return new ServiceBuilder()
        .withMetadata(metadata)
        .withNewSpec()
        .withClusterIP("None")
        .withPublishNotReadyAddresses(true)
        .addToSelector(Labels.CLUSTER, name())
        .addNewPort()
        .withName("tcp-controller")
        .withPort(ClusterNames.CONTROLLER_PORT)
        .endPort()
        .addNewPort()
        .withName("tcp-internal")
        .withPort(ClusterNames.INTERNAL_PORT)
        .endPort()
        .endSpec()
        .build();
  }

  /**
   * Fewer than other objects get: GitOps tools prune what carries {@code
   * app.kubernetes.io/instance}.
   */
  public static Map<String, String> claimLabels(String cluster, String pool) {
    return new TreeMap<>(
        Map.of(Labels.CLUSTER, cluster, Labels.POOL, pool, Labels.MANAGED_BY, Labels.CASTELLAN));
  }

  /**
   * The claim that takes a released volume back. It asks for just what the volume has, whatever the
   * spec and the default StorageClass are now, and grows afterwards like any other.
   */
  public static PersistentVolumeClaim claimFor(ClusterNames names, VolumeReuse.Binding binding) {
    PersistentVolumeSpec volume = binding.volume().getSpec();
    return new PersistentVolumeClaimBuilder()
        .withNewMetadata()
        .withNamespace(names.namespace())
        .withName(ClusterNames.claim(binding.node().pod()))
        .withLabels(claimLabels(names.cluster(), binding.node().pool()))
        .addToAnnotations(PersistedClusterState.ANNOTATION, binding.persisted().toJson())
        .endMetadata()
        .withNewSpec()
        .withVolumeName(binding.volume().getMetadata().getName())
        .withAccessModes(volume.getAccessModes())
        .withVolumeMode(volume.getVolumeMode())
        .withStorageClassName(Objects.requireNonNullElse(volume.getStorageClassName(), ""))
        .withVolumeAttributesClassName(volume.getVolumeAttributesClassName())
        .withNewResources()
        .addToRequests("storage", volume.getCapacity().get("storage"))
        .endResources()
        .endSpec()
        .build();
  }

  private PersistentVolumeClaim claim(PoolPlan pool) {
    return new PersistentVolumeClaimBuilder()
        .withNewMetadata()
        .withName(ClusterNames.DATA_VOLUME)
        .withLabels(claimLabels(name(), pool.name()))
        .endMetadata()
        .withNewSpec()
        .withAccessModes("ReadWriteOnce")
        .withStorageClassName(pool.storageClass())
        .withNewResources()
        .addToRequests("storage", pool.size())
        .endResources()
        .endSpec()
        .build();
  }

  public static WorkloadOwner owner(KafkaCluster cluster) {
    Map<String, String> labels = Labels.ofCluster(cluster.getMetadata().getName());
    return new WorkloadOwner(cluster, "cluster", Labels.CLUSTER, labels, "spec.pools");
  }

  public static String disruptionBudgetName(KafkaCluster cluster) {
    return cluster.getMetadata().getName() + "-kafka";
  }

  private String name() {
    return cluster.getMetadata().getName();
  }
}
