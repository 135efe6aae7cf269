package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A directory that stands for a container's file system. Nothing is mounted, so absolute paths in
 * the container's command, environment and ConfigMaps are rewritten to lead into it.
 */
final class Sandbox {
  private static final String LAUNCHER = "dev.castellan.broker.launcher.Launcher";
  private static final String ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

  private final Cache cache;
  private final VolumeFiles volumeFiles;
  private final Path state;
  private final Path podFolder;
  private final Path folder;
  private final Image image;
  private final Path root;
  private final Container container;
  private final Pattern paths;
  private final Map<String, Map<String, ByteBuffer>> projected = new HashMap<>();
  private int versions;

  Sandbox(
      KubernetesClient client, Cache cache, Path state, Pod pod, Container container, Image image) {
    volumeFiles = new VolumeFiles(client, cache, this::rewrite);
    this.cache = cache;
    this.state = state;
    this.container = container;
    this.image = image;
    podFolder = PodProcess.folderOf(state, pod);
    folder =
        pod.getSpec().getInitContainers().contains(container)
            ? podFolder.resolve("init").resolve(container.getName())
            : podFolder;
    root = folder.resolve("root");
    String known =
        Stream.of(
                image.ownEntries().stream().map(name -> "/" + name),
                Stream.of("/tmp", container.getTerminationMessagePath()),
                container.getVolumeMounts().stream().map(VolumeMount::getMountPath))
            .flatMap(names -> names)
            .map(Pattern::quote)
            .collect(Collectors.joining("|"));
    paths = Pattern.compile("(?<![\\w./-])(" + known + ")(?![\\w.-])");
  }

  Path terminationMessage() {
    return inside(container.getTerminationMessagePath());
  }

  /** Brings the volumes up to date, and says whether all of their sources exist. */
  boolean mount(Pod pod) {
    boolean whole = true;
    for (VolumeMount mount : container.getVolumeMounts()) {
      Volume volume = VolumeFiles.volumeOf(pod, mount);
      Path at = inside(mount.getMountPath());
      if (volume.getEmptyDir() != null) {
        // Moved, since programs treat a link differently. Only one of a pod's containers runs at a
        // time.
        if (!Files.exists(at)) {
          Disk.move(Disk.directory(emptyDir(mount)), at);
        }
      } else if (volume.getPersistentVolumeClaim() != null) {
        if (!Files.exists(at)) {
          Disk.link(at, directoryOf(pod, volume.getPersistentVolumeClaim().getClaimName()));
        }
      } else {
        Optional<Map<String, ByteBuffer>> files = volumeFiles.of(pod, volume);
        files.ifPresent(content -> project(at, content));
        whole &= files.isPresent();
      }
    }
    return whole;
  }

  /** Leaves the emptyDir volumes to the next container. */
  void unmount(Pod pod) {
    container.getVolumeMounts().stream()
        .filter(mount -> VolumeFiles.volumeOf(pod, mount).getEmptyDir() != null)
        .forEach(mount -> Disk.move(inside(mount.getMountPath()), emptyDir(mount)));
  }

  /** Writes the script `enter`, and returns the words that start the container. */
  List<String> prepare(Pod pod) {
    Map<String, String> declared = ContainerVariables.of(cache, pod, container, this::rewrite);
    Disk.directory(root.resolve("tmp"));
    image.ownEntries().forEach(name -> linkFromImage("/" + name));
    Disk.write(folder.resolve("deaf"), "\0\0\0\0");
    Disk.write(terminationMessage(), "");
    Map<String, String> variables = environment(pod, declared);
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

    if (runsProgramFromVolume()) {
      return inImageRoot();
    }
    List<String> words = new ArrayList<>(List.of("sh", enter.toString()));
    for (String word : image.command(container)) {
      words.add(
          word.startsWith("@")
              ? rewrite(Disk.read(inside(word.substring(1))))
              : ContainerVariables.expand(rewrite(word), declared));
      if (word.equals("java")) {
        words.add("-Djava.io.tmpdir=" + root.resolve("tmp"));
      } else if (word.equals(LAUNCHER)) {
        words.add(root.toString());
      }
    }
    return words;
  }

  private boolean runsProgramFromVolume() {
    return container.getVolumeMounts().stream()
        .anyMatch(mount -> image.command(container).get(0).startsWith(mount.getMountPath() + "/"));
  }

  /** Such a program is there to read the image, so it gets real mounts, and nothing else. */
  private List<String> inImageRoot() {
    List<String> words =
        new ArrayList<>(List.of("bwrap", "--unshare-all", "--clearenv", "--chdir", "/"));
    Disk.list(image.root())
        .forEach(
            entry ->
                words.addAll(List.of("--ro-bind", entry.toString(), "/" + entry.getFileName())));
    words.addAll(List.of("--proc", "/proc", "--dev", "/dev"));
    String message = container.getTerminationMessagePath();
    words.addAll(List.of("--bind", inside(message).toString(), message));
    for (VolumeMount mount : container.getVolumeMounts()) {
      String bind = Boolean.TRUE.equals(mount.getReadOnly()) ? "--ro-bind" : "--bind";
      words.addAll(List.of(bind, inside(mount.getMountPath()).toString(), mount.getMountPath()));
    }
    words.addAll(List.of("--remount-ro", "/"));
    words.addAll(image.command(container));
    return words;
  }

  /** Goes around the volumes that are mounted below the path, since pods share the image. */
  private void linkFromImage(String path) {
    Path source = Path.of(image.root() + path);
    List<String> mounts =
        container.getVolumeMounts().stream().map(VolumeMount::getMountPath).toList();
    if (mounts.stream().anyMatch(mount -> mount.startsWith(path + "/"))) {
      Disk.list(source).forEach(entry -> linkFromImage(path + "/" + entry.getFileName()));
    } else if (!mounts.contains(path)) {
      Disk.link(inside(path), source);
    }
  }

  private Path inside(String path) {
    return Path.of(root + path);
  }

  private Path emptyDir(VolumeMount mount) {
    return podFolder
        .resolve("volumes")
        .resolve(mount.getName())
        .resolve(Objects.requireNonNullElse(mount.getSubPath(), ""));
  }

  private Map<String, String> environment(Pod pod, Map<String, String> declared) {
    Map<String, String> variables = new LinkedHashMap<>();
    for (String pair : image.environment()) {
      variables.put(pair.split("=", 2)[0], rewrite(pair.split("=", 2)[1]));
    }
    variables.putAll(declared);
    variables.merge("PATH", "/usr/bin:/bin", (own, machine) -> own + ":" + machine);
    variables.put("HOSTNAME", pod.getMetadata().getName());
    variables.put("HOME", root.toString());
    // What the JVM would read from its cgroup.
    if (container.getResources().getLimits().containsKey("memory")) {
      variables.merge(
          "JAVA_TOOL_OPTIONS",
          "-XX:MaxRAM="
              + container
                  .getResources()
                  .getLimits()
                  .get("memory")
                  .getNumericalAmount()
                  .toBigInteger(),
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
  private void project(Path at, Map<String, ByteBuffer> files) {
    if (!files.equals(projected.get(at.toString()))) {
      Path version = Disk.directory(folder.resolve("versions/" + versions++));
      files.forEach((name, bytes) -> Disk.write(version.resolve(name), bytes));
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
