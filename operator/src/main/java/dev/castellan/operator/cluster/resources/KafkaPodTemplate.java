package dev.castellan.operator.cluster.resources;

import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.PoolPlan;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.cluster.access.NodeConnectionConfig;
import dev.castellan.operator.workload.PodTemplateMerger;
import dev.castellan.operator.workload.RestrictedPods;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.ContainerPort;
import io.fabric8.kubernetes.api.model.ContainerPortBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarSourceBuilder;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.ProbeBuilder;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraint;
import io.fabric8.kubernetes.api.model.TopologySpreadConstraintBuilder;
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
    @Nullable String rackKey) {
  private static final String ZONE = "topology.kubernetes.io/zone";
  private static final String HOST = "kubernetes.io/hostname";

  /** Time to hand over leadership and flush the logs. */
  private static final long GRACE_SECONDS = 120;

  PodTemplateSpec template(String settingsRevision) {
    PodTemplateSpec ours =
        new PodTemplateSpecBuilder()
            .withNewMetadata()
            .addToAnnotations("kubectl.kubernetes.io/default-container", ClusterNames.CONTAINER)
            .endMetadata()
            .withSpec(
                RestrictedPods.pod(pullSecrets)
                    .withTerminationGracePeriodSeconds(GRACE_SECONDS)
                    .withAffinity(affinity())
                    .withTopologySpreadConstraints(overZones())
                    .withContainers(container(settingsRevision))
                    .withVolumes(volumes())
                    .build())
            .build();
    // The user's template may add labels and annotations, but not change the operator's.
    return new PodTemplateSpecBuilder(
            PodTemplateMerger.merge(
                ours, pool.spec().podTemplate(), "spec.pools[" + pool.name() + "].podTemplate"))
        .editOrNewMetadata()
        .addToLabels(labels())
        .addToAnnotations(annotations())
        .endMetadata()
        .build();
  }

  private Map<String, String> labels() {
    Map<String, String> labels = new TreeMap<>(Labels.ofCluster(plan.names().cluster()));
    labels.put(Labels.POOL, pool.name());
    pool.persisted().roles().forEach(role -> labels.put(roleLabel(role), "true"));
    return labels;
  }

  private Map<String, String> annotations() {
    Map<String, String> annotations = new TreeMap<>();
    annotations.put(PodAnnotations.CLUSTER_ID, plan.persisted().clusterId());
    annotations.put(PodAnnotations.KAFKA_VERSION, plan.persisted().version());
    if (rackKey != null) {
      annotations.put(PodAnnotations.RACK_KEY, rackKey);
    }
    return annotations;
  }

  private Container container(String settingsRevision) {
    // Not -Xmx, which would win over a user's own in JAVA_TOOL_OPTIONS.
    String javaOptions =
        "-XX:MaxRAM="
            + 2 * pool.heapBytes()
            + " -XX:MaxRAMPercentage=50 -XX:+ExitOnOutOfMemoryError";
    var podName = new EnvVarSourceBuilder().withNewFieldRef(null, "metadata.name").build();
    ContainerBuilder container =
        RestrictedPods.container(ClusterNames.CONTAINER, image)
            .withEnv(
                new EnvVar("JDK_JAVA_OPTIONS", javaOptions, null),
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
                mount("tmp", PodLayout.TMP_DIR),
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
    volumes.add(emptyDir("tmp"));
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
            .endDownwardAPI()
            .build());
    volumes.addAll(access.volumes());
    return volumes;
  }

  /**
   * Hosts are spread by anti-affinity: the scheduler ignores every soft spread constraint on a node
   * that lacks the label of one.
   */
  private Affinity affinity() {
    AffinityBuilder affinity =
        new AffinityBuilder()
            .withNewPodAntiAffinity()
            .addNewPreferredDuringSchedulingIgnoredDuringExecution()
            .withWeight(100)
            .withNewPodAffinityTerm()
            .withTopologyKey(HOST)
            .withLabelSelector(peers())
            .endPodAffinityTerm()
            .endPreferredDuringSchedulingIgnoredDuringExecution()
            .endPodAntiAffinity();
    if (rackKey != null) {
      affinity
          .withNewNodeAffinity()
          .withNewRequiredDuringSchedulingIgnoredDuringExecution()
          .addNewNodeSelectorTerm()
          .addNewMatchExpression()
          .withKey(rackKey)
          .withOperator("Exists")
          .endMatchExpression()
          .endNodeSelectorTerm()
          .endRequiredDuringSchedulingIgnoredDuringExecution()
          .endNodeAffinity();
    }
    return affinity.build();
  }

  private TopologySpreadConstraint overZones() {
    return new TopologySpreadConstraintBuilder()
        .withTopologyKey(Objects.requireNonNullElse(rackKey, ZONE))
        .withMaxSkew(1)
        .withWhenUnsatisfiable("ScheduleAnyway")
        .withLabelSelector(peers())
        .build();
  }

  /** The pods, of any pool, that should not fail together with this one. */
  private LabelSelector peers() {
    return new LabelSelectorBuilder()
        .addToMatchLabels(Labels.CLUSTER, plan.names().cluster())
        .addToMatchLabels(roleLabel(pool.persisted().roles().get(0)), "true")
        .build();
  }

  private static String roleLabel(Pool.Role role) {
    return role == Pool.Role.CONTROLLER ? Labels.CONTROLLER : Labels.BROKER;
  }

  private static ProbeBuilder probe(String path) {
    return new ProbeBuilder()
        .withNewHttpGet()
        .withPath(path)
        .withNewPort(ClusterNames.HEALTH_PORT)
        .endHttpGet()
        .withTimeoutSeconds(5);
  }

  private static ContainerPort port(String name, int number) {
    return new ContainerPortBuilder().withName(name).withContainerPort(number).build();
  }

  private static VolumeMount mount(String name, String path) {
    return new VolumeMountBuilder().withName(name).withMountPath(path).build();
  }

  private static Volume emptyDir(String name) {
    return new VolumeBuilder().withName(name).withNewEmptyDir().endEmptyDir().build();
  }
}
