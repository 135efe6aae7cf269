package dev.castellan.operator.cluster.resources;

import static dev.castellan.operator.workload.ContainerParts.port;
import static dev.castellan.operator.workload.ContainerParts.probe;

import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.NodeResources;
import dev.castellan.core.cluster.PoolPlan;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.cluster.access.NodeConnectionConfig;
import dev.castellan.operator.workload.NamespaceRules;
import dev.castellan.operator.workload.PodTemplateMerger;
import dev.castellan.operator.workload.RestrictedPods;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarSourceBuilder;
import io.fabric8.kubernetes.api.model.PodSchedulingGate;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The pod template of one pool. */
record KafkaPodTemplate(
    ClusterPlan plan,
    PoolPlan pool,
    NodeConnectionConfig access,
    String image,
    List<String> pullSecrets,
    NamespaceRules rules,
    PodPlacement placement) {
  private static final String TMP_VOLUME = "tmp";

  /** Time to hand over leadership and flush the logs. */
  private static final long GRACE_SECONDS = 120;

  /** Whether each node takes its rack from its Node. */
  boolean needsRack() {
    return placement.rackKey() != null && pool.spec().has(Pool.Role.BROKER);
  }

  /**
   * @throws SpecRefusedException if Kafka cannot run in them
   */
  NodeResources resources() {
    NodeResources resources = resources(merged("").getSpec());
    try {
      resources.heapBytes();
    } catch (IllegalArgumentException | ArithmeticException unreadable) {
      throw new SpecRefusedException(
          field() + " has an amount of memory that is no Kubernetes quantity. Write it like 2Gi.");
    }
    resources.checkFits(pool);
    return resources;
  }

  PodTemplateSpec template(String settingsRevision) {
    PodTemplateSpec template = merged(settingsRevision);
    PodSpec pod = template.getSpec();
    Container kafka = kafka(pod);
    NodeResources resources = resources(pod);
    kafka.setResources(
        new ResourceRequirementsBuilder(kafka.getResources())
            .addToRequests(resources.defaultRequests())
            .build());
    JvmFlags jvm = new JvmFlags(resources, List.copyOf(kafka.getEnv()));
    jvm.variable().ifPresent(kafka.getEnv()::add);

    Map<String, String> annotations = annotations();
    annotations.put(PodAnnotations.JVM_FLAGS, jvm.text());
    String rackKey = placement.rackKey();
    if (rackKey != null && placement.constraints().equals(pod.getTopologySpreadConstraints())) {
      annotations.put(PodAnnotations.SPREAD_KEY, rackKey);
      pod.getSchedulingGates().add(new PodSchedulingGate(PodAnnotations.SPREAD_GATE));
    }
    // The user's template may add labels and annotations, but not change these.
    return new PodTemplateSpecBuilder(template)
        .editOrNewMetadata()
        .addToLabels(labels())
        .addToAnnotations(annotations)
        .endMetadata()
        .build();
  }

  private PodTemplateSpec merged(String settingsRevision) {
    PodTemplateSpec ours =
        new PodTemplateSpec(
            RestrictedPods.outsideMeshes()
                .addToAnnotations("kubectl.kubernetes.io/default-container", ClusterNames.CONTAINER)
                // Ephemeral data is left out, and so keeps the autoscaler from removing its Node.
                .addToAnnotations(
                    "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes", TMP_VOLUME)
                .build(),
            RestrictedPods.pod(pullSecrets, rules)
                .withTerminationGracePeriodSeconds(GRACE_SECONDS)
                .withAffinity(placement.affinity())
                .withTopologySpreadConstraints(placement.constraints())
                .withContainers(container(settingsRevision))
                .withVolumes(volumes())
                .build());
    return PodTemplateMerger.merge(ours, pool.spec().podTemplate(), field());
  }

  private NodeResources resources(@Nullable PodSpec pod) {
    return NodeResources.of(pod, kafka(pod), rules.limitRanges());
  }

  private Container kafka(@Nullable PodSpec pod) {
    return PodTemplateMerger.container(pod, ClusterNames.CONTAINER, field());
  }

  private String field() {
    return "spec.pools[" + pool.name() + "].podTemplate";
  }

  private Map<String, String> labels() {
    Map<String, String> labels = new TreeMap<>(Labels.ofCluster(plan.names().cluster()));
    labels.put(Labels.POOL, pool.name());
    pool.persisted().roles().forEach(role -> labels.put(PodPlacement.roleLabel(role), "true"));
    return labels;
  }

  private Map<String, String> annotations() {
    Map<String, String> annotations = new TreeMap<>();
    annotations.put(PodAnnotations.CLUSTER_ID, plan.persisted().clusterId());
    annotations.put(PodAnnotations.KAFKA_VERSION, plan.persisted().version());
    if (needsRack()) {
      annotations.put(PodAnnotations.RACK_KEY, Objects.requireNonNull(placement.rackKey()));
    }
    return annotations;
  }

  private Container container(String settingsRevision) {
    var podName = new EnvVarSourceBuilder().withNewFieldRef(null, "metadata.name").build();
    ContainerBuilder container =
        RestrictedPods.container(ClusterNames.CONTAINER, image)
            .withEnv(
                new EnvVar(PodLayout.POD_NAME_VARIABLE, null, podName),
                new EnvVar(PodLayout.REVISION_VARIABLE, settingsRevision, null))
            .addAllToEnv(access.env())
            .withPorts(
                port("health", ClusterNames.HEALTH_PORT),
                port("guard", ClusterNames.GUARD_PORT),
                port("metrics", ClusterNames.METRICS_PORT))
            .withResources(pool.spec().resources())
            .withReadinessProbe(
                probe(PodLayout.READY_PATH).withPeriodSeconds(1).withFailureThreshold(5).build())
            .withLivenessProbe(
                probe(PodLayout.LIVE_PATH).withPeriodSeconds(10).withFailureThreshold(12).build())
            .withVolumeMounts(
                mount(ClusterNames.DATA_VOLUME, PodLayout.VOLUME_DIR),
                mount(TMP_VOLUME, PodLayout.TMP_DIR),
                mount("settings", PodLayout.SETTINGS_DIR),
                mount("pod", PodLayout.POD_DIR))
            .addAllToVolumeMounts(access.mounts());
    if (pool.spec().has(Pool.Role.CONTROLLER)) {
      container.addToPorts(port("controller", ClusterNames.CONTROLLER_PORT));
    }
    if (pool.spec().has(Pool.Role.BROKER)) {
      container.addAllToPorts(access.brokerPorts());
    }
    return container.build();
  }

  private List<Volume> volumes() {
    List<Volume> volumes = new ArrayList<>();
    if (pool.persisted().ephemeral()) {
      volumes.add(emptyDir(ClusterNames.DATA_VOLUME));
    }
    volumes.add(emptyDir(TMP_VOLUME));
    volumes.add(
        new VolumeBuilder()
            .withName("settings")
            .withNewConfigMap()
            .withName(plan.names().statefulSet(pool.name()))
            .endConfigMap()
            .build());
    volumes.add(
        new VolumeBuilder()
            .withName("pod")
            .withNewDownwardAPI()
            .addNewItem()
            .withPath(PodLayout.RACK)
            .withNewFieldRef(null, "metadata.annotations['" + PodAnnotations.RACK + "']")
            .endItem()
            .addNewItem()
            .withPath(JvmFlags.FILE)
            .withNewFieldRef(null, "metadata.annotations['" + PodAnnotations.JVM_FLAGS + "']")
            .endItem()
            .endDownwardAPI()
            .build());
    volumes.addAll(access.volumes());
    return volumes;
  }

  private static VolumeMount mount(String name, String path) {
    return new VolumeMountBuilder().withName(name).withMountPath(path).build();
  }

  private static Volume emptyDir(String name) {
    return new VolumeBuilder().withName(name).withNewEmptyDir().endEmptyDir().build();
  }
}
