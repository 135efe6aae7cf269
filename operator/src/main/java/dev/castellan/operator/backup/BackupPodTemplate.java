package dev.castellan.operator.backup;

import dev.castellan.core.backup.BackupPod;
import dev.castellan.core.cluster.NodeResources;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.BackupAccess;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.workload.ContainerParts;
import dev.castellan.operator.workload.NamespaceRules;
import dev.castellan.operator.workload.PodTemplateMerger;
import dev.castellan.operator.workload.RestrictedPods;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarSourceBuilder;
import io.fabric8.kubernetes.api.model.KeyToPath;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The pod of a worker or a restore.
 *
 * @param given the spec that holds the resources and the podTemplate; null for the defaults
 * @param field where that is, for messages
 */
record BackupPodTemplate(
    BackupWorkload workload,
    @Nullable BackupAccess given,
    String field,
    OperatorSettings settings,
    NamespaceRules rules) {
  static final String CONTAINER = "backup";
  static final String PORT = "api";
  static final String SETTINGS_VOLUME = "settings";

  /** Changes with the pod's Secret, which its process reads only once. */
  static final String REVISION = "castellan.dev/config-revision";

  static final String DESTINATION = "castellan.dev/destination";

  private static final String TMP_VOLUME = "tmp";
  private static final String MEMORY = "memory";
  private static final Map<String, Quantity> DEFAULT_REQUESTS =
      Map.of("cpu", new Quantity("100m"), MEMORY, new Quantity("512Mi"));

  /**
   * @throws SpecRefusedException if the user's template is wrong
   */
  PodTemplateSpec render(PodSecretReconciler.Rendered secret, String destination) {
    PodTemplateSpec ours =
        new PodTemplateSpec(
            RestrictedPods.outsideMeshes()
                .addToAnnotations("kubectl.kubernetes.io/default-container", CONTAINER)
                .addToAnnotations(
                    "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes", TMP_VOLUME)
                .build(),
            RestrictedPods.pod(settings.pullSecrets(), rules)
                .withContainers(container())
                .addNewVolume()
                .withName(TMP_VOLUME)
                .withNewEmptyDir()
                .endEmptyDir()
                .endVolume()
                .addNewVolume()
                .withName(SETTINGS_VOLUME)
                .withNewSecret()
                .withSecretName(workload.secret())
                .withItems(
                    secret.files().stream()
                        .map(file -> new KeyToPath(file, null, file, null))
                        .toList())
                .endSecret()
                .endVolume()
                .build());
    PodTemplateSpec merged =
        PodTemplateMerger.merge(
            ours, given == null ? null : given.podTemplate(), field + ".podTemplate");
    addDefaultResources(merged.getSpec());
    // The user's template may add labels and annotations, but not change these.
    return new PodTemplateSpecBuilder(merged)
        .editOrNewMetadata()
        .removeFromLabels(Labels.CLUSTER)
        .addToLabels(workload.labels())
        .addToAnnotations(REVISION, secret.revision())
        .addToAnnotations(DESTINATION, destination)
        .endMetadata()
        .build();
  }

  private Container container() {
    var podName = new EnvVarSourceBuilder().withNewFieldRef(null, "metadata.name").build();
    return RestrictedPods.container(
            CONTAINER, settings.imageRegistry() + "/backup:" + settings.version())
        .withArgs(workload.command(), BackupPod.SETTINGS_DIR)
        .withEnv(new EnvVar(BackupPod.POD_NAME_VARIABLE, null, podName))
        .withPorts(ContainerParts.port(PORT, BackupPod.API_PORT))
        .withResources(given == null ? null : given.resources())
        .withNewReadinessProbe()
        .withNewTcpSocket()
        .withNewPort(BackupPod.API_PORT)
        .endTcpSocket()
        .withPeriodSeconds(5)
        .endReadinessProbe()
        .addNewVolumeMount()
        .withName(TMP_VOLUME)
        .withMountPath(PodLayout.TMP_DIR)
        .endVolumeMount()
        .addNewVolumeMount()
        .withName(SETTINGS_VOLUME)
        .withMountPath(BackupPod.SETTINGS_DIR)
        .withReadOnly(true)
        .endVolumeMount()
        .build();
  }

  /** Only where neither the user nor a LimitRange has a say. The heap follows the memory limit. */
  private void addDefaultResources(@Nullable PodSpec pod) {
    Container container = PodTemplateMerger.container(pod, CONTAINER, field + ".podTemplate");
    if (Objects.requireNonNull(pod).getResources() != null) {
      return;
    }
    Map<String, Quantity> requests = new TreeMap<>(DEFAULT_REQUESTS);
    requests
        .keySet()
        .retainAll(
            new NodeResources(container.getResources(), rules.limitRanges())
                .defaultRequests()
                .keySet());
    var resources =
        new ResourceRequirementsBuilder(container.getResources()).addToRequests(requests);
    if (requests.containsKey(MEMORY)) {
      resources.addToLimits(MEMORY, requests.get(MEMORY));
    }
    container.setResources(resources.build());
  }
}
