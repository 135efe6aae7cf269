package dev.castellan.operator.connect;

import static dev.castellan.operator.workload.ContainerParts.port;
import static dev.castellan.operator.workload.ContainerParts.probe;

import dev.castellan.core.cluster.LogLevels;
import dev.castellan.core.cluster.NodeResources;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.connect.ConnectPlan;
import dev.castellan.core.connect.WorkerRollPlanner;
import dev.castellan.core.connect.pod.WorkerPodLayout;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.connect.KafkaConnectSpec;
import dev.castellan.operator.connect.pod.WorkerContainers;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.workload.NamespaceRules;
import dev.castellan.operator.workload.OwnedResourceWriter;
import dev.castellan.operator.workload.PodTemplateMerger;
import dev.castellan.operator.workload.RestrictedPods;
import io.fabric8.kubernetes.api.model.Affinity;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The pod template of a KafkaConnect's workers. */
record WorkerPodTemplate(ConnectPlan plan, OperatorSettings operator, NamespaceRules rules) {
  /** Time for tasks to stop and commit their offsets. */
  static final Duration GRACE = Duration.ofSeconds(60);

  private static final String CREDENTIALS = "castellan.dev/credentials";
  private static final String JVM_OPTIONS = "JAVA_TOOL_OPTIONS";

  /**
   * @param credentials changes when the workers' Secret does
   * @param restart the last value of the annotation that asks for a restart
   * @throws SpecRefusedException if spec.podTemplate or spec.resources is wrong
   */
  PodTemplateSpec build(String credentials, @Nullable String restart) {
    // The user's template can set resources too, and a default must not contradict those.
    PodSpec asked = merged(new ResourceRequirementsBuilder(spec().resources()).build()).getSpec();
    ResourceRequirements own =
        new ResourceRequirementsBuilder(worker(asked).getResources()).build();
    NodeResources resources = NodeResources.of(asked, worker(asked), rules.limitRanges());
    PodTemplateSpec template =
        merged(
            new ResourceRequirementsBuilder(own)
                .addToRequests(resources.defaultRequests())
                .build());
    addJvmOptions(worker(template.getSpec()), resources);

    Map<String, String> annotations = new TreeMap<>(Map.of(CREDENTIALS, credentials));
    if (restart != null) {
      annotations.put(Annotations.RESTART, restart);
    }
    // The user's template may add labels and annotations, but not change these.
    PodTemplateSpec whole =
        new PodTemplateSpecBuilder(template)
            .editOrNewMetadata()
            .addToLabels(new TreeMap<>(Labels.ofConnect(names().connect())))
            .addToAnnotations(annotations)
            .endMetadata()
            .build();
    return new PodTemplateSpecBuilder(whole)
        .editMetadata()
        .addToAnnotations(WorkerRollPlanner.REVISION, OwnedResourceWriter.digestOf(whole))
        .endMetadata()
        .build();
  }

  private PodTemplateSpec merged(ResourceRequirements resources) {
    var containers =
        new WorkerContainers(
            names(),
            Objects.requireNonNullElse(spec().image(), operator.connectImage()),
            Objects.requireNonNullElse(spec().plugins(), List.of()),
            resources);
    Container worker =
        containers
            .worker(plan.workerSettings(), LogLevels.of(spec().logging()))
            .withPorts(
                port("rest", WorkerPodLayout.REST_PORT),
                port("health", WorkerPodLayout.HEALTH_PORT),
                port("metrics", WorkerPodLayout.METRICS_PORT))
            .withReadinessProbe(
                probe(WorkerPodLayout.READY_PATH)
                    .withPeriodSeconds(2)
                    .withFailureThreshold(5)
                    .build())
            .withLivenessProbe(
                probe(WorkerPodLayout.LIVE_PATH)
                    .withPeriodSeconds(10)
                    .withFailureThreshold(12)
                    .build())
            .build();
    var ours =
        new PodTemplateSpec(
            RestrictedPods.outsideMeshes()
                .addToAnnotations("kubectl.kubernetes.io/default-container", ConnectNames.CONTAINER)
                .addToAnnotations("cluster-autoscaler.kubernetes.io/safe-to-evict", "true")
                .build(),
            RestrictedPods.pod(operator.pullSecrets(), rules)
                .withTerminationGracePeriodSeconds(GRACE.toSeconds())
                .withAffinity(apart())
                .withInitContainers(containers.initContainers())
                .withContainers(worker)
                .withVolumes(containers.volumes())
                .build());
    return PodTemplateMerger.merge(ours, spec().podTemplate(), "spec.podTemplate");
  }

  /** Ours come first, so that the user's own in the same variable win. */
  private static void addJvmOptions(Container worker, NodeResources resources) {
    String ours = "-XX:+ExitOnOutOfMemoryError -XX:MaxRAMPercentage=50";
    try {
      if (resources.memoryLimit().isEmpty()) {
        // Or the percentage would be of the whole Node.
        ours += " -XX:MaxRAM=" + 2 * resources.heapBytes();
      }
    } catch (IllegalArgumentException | ArithmeticException unreadable) {
      throw new SpecRefusedException(
          "spec.podTemplate has an amount of memory that is no Kubernetes quantity. Write it like 2Gi.");
    }
    EnvVar theirs =
        worker.getEnv().stream()
            .filter(variable -> JVM_OPTIONS.equals(variable.getName()))
            .findFirst()
            .orElse(null);
    if (theirs == null) {
      worker.getEnv().add(new EnvVar(JVM_OPTIONS, ours, null));
    } else if (theirs.getValue() != null) {
      theirs.setValue(ours + " " + theirs.getValue());
    }
  }

  private Affinity apart() {
    var rules = new AffinityBuilder().withNewPodAntiAffinity();
    for (String domain : List.of("kubernetes.io/hostname", "topology.kubernetes.io/zone")) {
      rules
          .addNewPreferredDuringSchedulingIgnoredDuringExecution()
          .withWeight(50)
          .withNewPodAffinityTerm()
          .withTopologyKey(domain)
          .withLabelSelector(ConnectResourceBuilder.workers(names()))
          .endPodAffinityTerm()
          .endPreferredDuringSchedulingIgnoredDuringExecution();
    }
    return rules.endPodAntiAffinity().build();
  }

  private static Container worker(@Nullable PodSpec pod) {
    return PodTemplateMerger.container(pod, ConnectNames.CONTAINER, "spec.podTemplate");
  }

  private KafkaConnectSpec spec() {
    return plan.connect().spec();
  }

  private ConnectNames names() {
    return ConnectNames.of(plan.connect());
  }
}
