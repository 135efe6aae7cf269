package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A directory that stands for a pod's file system. Nothing is mounted, so absolute paths in the
 * pod's command, environment and ConfigMaps are rewritten to lead into it.
 */
final class Sandbox {
  private static final String LAUNCHER = "dev.castellan.broker.launcher.Launcher";
  private static final String ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";
  private static final List<String> IMAGE_FOLDERS = List.of("/opt", "/app");

  private final Cache cache;
  private final VolumeFiles volumeFiles;
  private final Path state;
  private final Path folder;
  private final Path root;
  private final Container container;
  private final Pattern paths;
  private final Map<String, Map<String, String>> projected = new HashMap<>();
  private int versions;

  Sandbox(KubernetesClient client, Cache cache, Path state, Pod pod) {
    volumeFiles = new VolumeFiles(client, cache, this::rewrite);
    this.cache = cache;
    this.state = state;
    folder = state.resolve("pods").resolve(pod.getMetadata().getUid());
    root = folder.resolve("root");
    container = pod.getSpec().getContainers().get(0);
    String known =
        Stream.of(
                IMAGE_FOLDERS.stream(),
                Stream.of("/tmp"),
                container.getVolumeMounts().stream().map(VolumeMount::getMountPath))
            .flatMap(names -> names)
            .map(Pattern::quote)
            .collect(Collectors.joining("|"));
    paths = Pattern.compile("(?<![\\w./-])(" + known + ")(?![\\w.-])");
  }

  Path folder() {
    return folder;
  }

  Path lastWords() {
    return root.resolve("dev/termination-log");
  }

  /** Brings the volumes up to date, and says whether all of their sources exist. */
  boolean mount(Pod pod) {
    boolean whole = true;
    for (VolumeMount mount : container.getVolumeMounts()) {
      Volume volume = VolumeFiles.volumeOf(pod, mount);
      Path at = root.resolve(mount.getMountPath().substring(1));
      if (volume.getEmptyDir() != null) {
        Disk.directory(at);
      } else if (volume.getPersistentVolumeClaim() != null) {
        if (!Files.exists(at)) {
          Disk.link(at, directoryOf(pod, volume.getPersistentVolumeClaim().getClaimName()));
        }
      } else {
        Optional<Map<String, String>> files = volumeFiles.of(pod, volume);
        files.ifPresent(content -> project(at, content));
        whole &= files.isPresent();
      }
    }
    return whole;
  }

  /** Writes the script `enter`, and returns the words that start the container. */
  List<String> prepare(Pod pod, Image image) {
    Stream.of("dev", "tmp").forEach(name -> Disk.directory(root.resolve(name)));
    IMAGE_FOLDERS.forEach(name -> Disk.link(Path.of(root + name), Path.of(image.root() + name)));
    Disk.write(folder.resolve("deaf"), "\0\0\0\0");
    Disk.delete(lastWords());
    Map<String, String> variables = environment(pod, image);
    Path enter = folder.resolve("enter");
    Disk.write(
        enter,
        "#!/bin/sh\ncd %s && exec env -i %s \"$@\"\n"
            .formatted(
                quote(root.toString()),
                variables.entrySet().stream()
                    .map(variable -> quote(variable.getKey() + "=" + variable.getValue()))
                    .collect(Collectors.joining(" "))));
    enter.toFile().setExecutable(true);
    Disk.link(
        folder.resolveSibling(pod.getMetadata().getNamespace() + "_" + pod.getMetadata().getName()),
        folder);

    List<String> words = new ArrayList<>(List.of("sh", enter.toString()));
    for (String word :
        container.getCommand().isEmpty() ? image.entrypoint() : container.getCommand()) {
      words.add(
          rewrite(word.startsWith("@") ? Disk.read(Path.of(root + word.substring(1))) : word));
      if (word.equals("java")) {
        words.add("-Djava.io.tmpdir=" + root.resolve("tmp"));
      } else if (word.equals(LAUNCHER)) {
        words.add(root.toString());
      }
    }
    return words;
  }

  private Map<String, String> environment(Pod pod, Image image) {
    Map<String, String> variables = new LinkedHashMap<>();
    for (String pair : image.environment()) {
      variables.put(pair.split("=", 2)[0], rewrite(pair.split("=", 2)[1]));
    }
    for (EnvVar variable : container.getEnv()) {
      variables.put(
          variable.getName(),
          variable.getValueFrom() == null
              ? rewrite(Optional.ofNullable(variable.getValue()).orElse(""))
              : DownwardApi.value(
                  pod,
                  variable.getValueFrom().getFieldRef(),
                  variable.getValueFrom().getResourceFieldRef()));
    }
    variables.merge("PATH", "/usr/bin:/bin", (own, machine) -> own + ":" + machine);
    variables.put("HOSTNAME", pod.getMetadata().getName());
    variables.put("HOME", root.toString());
    // What the JVM would read from its cgroup.
    if (container.getResources().getLimits().containsKey("memory")) {
      variables.merge(
          "JAVA_TOOL_OPTIONS",
          "-XX:MaxRAM=" + DownwardApi.resource(pod, "limits.memory").toBigInteger(),
          (own, limit) -> limit + " " + own);
    }
    variables.put("KUBERNETES_SERVICE_HOST", Network.API_ADDRESS);
    variables.put("KUBERNETES_SERVICE_PORT", "443");
    // These only tell the Kubernetes client where the account's volume is.
    variables.put("KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN", root + ACCOUNT + "/token");
    variables.put("KUBERNETES_CERTS_CA_FILE", root + ACCOUNT + "/ca.crt");
    variables.put("LD_PRELOAD", state.resolve("loopback-net.so").toString());
    variables.put("LOOPBACK_NET", state.resolve("net").toString());
    variables.put("LOOPBACK_ADDRESS", pod.getStatus().getPodIP());
    variables.put("LOOPBACK_SEARCH", pod.getMetadata().getNamespace());
    variables.put("LOOPBACK_DEAF", folder.resolve("deaf").toString());
    return variables;
  }

  private Path directoryOf(Pod pod, String claim) {
    return cache
        .get(PersistentVolumeClaim.class, pod.getMetadata().getNamespace(), claim)
        .flatMap(bound -> cache.get(PersistentVolume.class, null, bound.getSpec().getVolumeName()))
        .map(volume -> Path.of(volume.getSpec().getHostPath().getPath()))
        .orElseThrow();
  }

  /** Swaps all of a volume's files at once, as the kubelet does. */
  private void project(Path at, Map<String, String> files) {
    if (!files.equals(projected.get(at.toString()))) {
      Path version = Disk.directory(folder.resolve("versions/" + versions++));
      files.forEach((name, text) -> Disk.write(version.resolve(name), text));
      Disk.link(at, version);
      projected.put(at.toString(), files);
    }
  }

  private String rewrite(String text) {
    return paths.matcher(text).replaceAll(Matcher.quoteReplacement(root.toString()) + "$1");
  }

  private static String quote(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
