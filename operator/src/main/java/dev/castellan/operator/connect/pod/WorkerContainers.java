package dev.castellan.operator.connect.pod;

import dev.castellan.core.connect.pod.WorkerPodLayout;
import dev.castellan.core.launch.PropertiesText;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.connect.KafkaConnectSpec.Plugin;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.workload.RestrictedPods;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarBuilder;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The parts of a worker's pod that its image depends on.
 *
 * @param resources of each container. Init containers run first, so they add nothing to the pod's.
 */
public record WorkerContainers(
    ConnectNames names, String image, List<Plugin> plugins, ResourceRequirements resources) {
  private static final String PLUGINS = "plugins";
  private static final String PRIVATE = "private";
  private static final String TOOLS = "tools";
  private static final String TMP = "tmp";
  private static final String SECRETS = "connector-secrets";
  private static final String CLUSTER = "cluster";

  /** The worker's container, without ports, probes and JVM options. */
  public ContainerBuilder worker(Map<String, String> settings, Map<String, String> logLevels) {
    return RestrictedPods.container(ConnectNames.CONTAINER, image)
        .withResources(resources)
        .withEnv(
            properties(WorkerPodLayout.SETTINGS_VARIABLE, settings),
            properties(WorkerPodLayout.LOGGING_VARIABLE, logLevels),
            new EnvVar(WorkerPodLayout.DOMAIN_VARIABLE, names.headlessHost(), null),
            new EnvVarBuilder()
                .withName(WorkerPodLayout.POD_NAME_VARIABLE)
                .withNewValueFrom()
                .withNewFieldRef("v1", "metadata.name")
                .endValueFrom()
                .build(),
            fromSecret(WorkerPodLayout.CLIENT_VARIABLE, WorkerPodLayout.CLIENT_PROPERTIES),
            fromSecret(WorkerPodLayout.REST_KEY_VARIABLE, Secrets.TLS_KEY),
            fromSecret(WorkerPodLayout.REST_CERTIFICATE_VARIABLE, Secrets.TLS_CRT),
            fromSecret(WorkerPodLayout.REST_CA_VARIABLE, Secrets.CA_CRT))
        .withVolumeMounts(
            mount(PLUGINS, WorkerPodLayout.PLUGINS_DIR, true),
            mount(PRIVATE, WorkerPodLayout.PRIVATE_DIR, false),
            mount(SECRETS, WorkerPodLayout.SECRETS_DIR, true),
            mount(CLUSTER, WorkerPodLayout.CLUSTER_DIR, true),
            mount(TMP, "/tmp", false));
  }

  /** One for each plugin, so that a pod's status names the one that failed. */
  public List<Container> initContainers() {
    List<Container> containers = new ArrayList<>();
    if (hasPluginImages()) {
      containers.add(
          init(TOOLS, image, WorkerPodLayout.toolsCommand())
              .withVolumeMounts(mount(TOOLS, WorkerPodLayout.TOOLS_DIR, false))
              .build());
    }
    for (Plugin plugin : plugins) {
      containers.add(
          installer(plugin)
              .addToVolumeMounts(mount(PLUGINS, WorkerPodLayout.PLUGINS_DIR, false))
              .build());
    }
    return containers;
  }

  public List<Volume> volumes() {
    List<Volume> volumes =
        new ArrayList<>(List.of(emptyDir(PLUGINS), emptyDir(PRIVATE), emptyDir(TMP)));
    volumes.add(
        new VolumeBuilder()
            .withName(SECRETS)
            .withNewSecret()
            .withSecretName(names.connectorSecrets())
            .withOptional(true)
            .endSecret()
            .build());
    volumes.add(
        new VolumeBuilder()
            .withName(CLUSTER)
            .withNewConfigMap()
            .withName(names.workers())
            .withOptional(true)
            .endConfigMap()
            .build());
    if (hasPluginImages()) {
      volumes.add(emptyDir(TOOLS));
    }
    return volumes;
  }

  private boolean hasPluginImages() {
    return plugins.stream().anyMatch(plugin -> plugin.image() != null);
  }

  private ContainerBuilder installer(Plugin plugin) {
    String name = WorkerPodLayout.PLUGIN_CONTAINER_PREFIX + plugin.name();
    if (plugin.image() != null) {
      return init(
              name,
              plugin.image(),
              WorkerPodLayout.copyCommand(
                  plugin.name(), Objects.requireNonNullElse(plugin.path(), "/")))
          .withVolumeMounts(mount(TOOLS, WorkerPodLayout.TOOLS_DIR, true));
    }
    return init(
        name,
        image,
        WorkerPodLayout.downloadCommand(
            plugin.name(),
            Objects.requireNonNull(plugin.url()),
            Objects.requireNonNull(plugin.sha256())));
  }

  private ContainerBuilder init(String name, String from, List<String> command) {
    return RestrictedPods.container(name, from)
        .withResources(resources)
        .withWorkingDir("/")
        .withCommand(command);
  }

  private static EnvVar properties(String name, Map<String, String> values) {
    // Kubernetes would expand $(NAME), and turn $$ into $.
    return new EnvVar(name, PropertiesText.write(values).replace("$", "\\u0024"), null);
  }

  private EnvVar fromSecret(String name, String key) {
    return new EnvVarBuilder()
        .withName(name)
        .withNewValueFrom()
        .withNewSecretKeyRef(key, names.workerSecret(), null)
        .endValueFrom()
        .build();
  }

  private static VolumeMount mount(String volume, String path, boolean readOnly) {
    return new VolumeMountBuilder()
        .withName(volume)
        .withMountPath(path)
        .withReadOnly(readOnly ? true : null)
        .build();
  }

  private static Volume emptyDir(String name) {
    return new VolumeBuilder().withName(name).withNewEmptyDir().endEmptyDir().build();
  }
}
