package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * Runs a pod that no Node has taken, as OpenShift would: from its image's own root file system,
 * read-only, under a user id that has no name. Beyond its volumes, it gets only the loopback
 * network.
 */
public final class BubblewrapPod implements AutoCloseable {
  public static final String USER = "1000680000";

  private final Path folder;
  private final Image image;
  private final List<String> command;
  private final List<String> words = new ArrayList<>();
  private Process process;

  /**
   * @param folder an empty one, for its root, volumes and log
   * @param names all that it can resolve; each leads to its own address
   */
  public BubblewrapPod(Path state, Pod pod, Path folder, String address, List<String> names)
      throws IOException, InterruptedException {
    this.folder = Disk.directory(folder);
    Container container = pod.getSpec().getContainers().get(0);
    image = Image.find(state, container.getImage()).orElseThrow();
    command = image.command(container);
    // Mount points are made in a copy, as a runtime makes them in a layer of its own.
    Path root = folder.resolve("root");
    if (new ProcessBuilder("cp", "-a", image.root().toString(), root.toString()).start().waitFor()
        != 0) {
      throw new IOException("Cannot copy " + image.root());
    }
    add("bwrap", "--die-with-parent", "--unshare-user", "--unshare-pid", "--clearenv");
    add("--uid", USER, "--gid", "0", "--cap-drop", "ALL", "--chdir", "/");
    add("--bind", root.toString(), "/", "--proc", "/proc", "--dev", "/dev");
    Disk.write(folder.resolve("termination-log"), "");
    add("--bind", folder.resolve("termination-log").toString(), "/dev/termination-log");
    mountVolumes(pod, container);
    setEnvironment(pod, container);
    joinNetwork(state, address, names);
    add("--remount-ro", "/");
  }

  /** The image as it was unpacked, with its layers' modes. */
  public Path imageRoot() {
    return image.root();
  }

  /** Gives it all of the cluster's names and Services, in place of its own. */
  public void joinCluster(Path state) {
    add("--ro-bind", state.resolve("net").toString(), "/loopback/net");
  }

  /** Starts the container's command. */
  public void start() throws IOException {
    process =
        new ProcessBuilder(enter(command.toArray(String[]::new)))
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
  }

  /** The words that run a further command with the same files. */
  public String[] enter(String... command) {
    List<String> all = new ArrayList<>(words);
    all.addAll(List.of(command));
    return all.toArray(String[]::new);
  }

  public String log() {
    return Disk.read(folder.resolve("log"));
  }

  @Override
  public void close() throws InterruptedException {
    if (process != null) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.waitFor();
    }
  }

  private void mountVolumes(Pod pod, Container container) {
    try (KubernetesClient client = new KubernetesClientBuilder().build()) {
      VolumeFiles files = new VolumeFiles(client, new Cache(client), UnaryOperator.identity());
      for (VolumeMount mount : container.getVolumeMounts()) {
        Volume volume = VolumeFiles.volumeOf(pod, mount);
        Path source = Disk.directory(folder.resolve("volumes").resolve(volume.getName()));
        boolean writable =
            volume.getEmptyDir() != null || volume.getPersistentVolumeClaim() != null;
        if (!writable) {
          files
              .of(pod, volume)
              .orElseThrow()
              .forEach((name, bytes) -> Disk.write(source.resolve(name), bytes));
        }
        add(writable ? "--bind" : "--ro-bind", source.toString(), mount.getMountPath());
      }
    }
  }

  private void setEnvironment(Pod pod, Container container) {
    image.environment().forEach(pair -> set(pair.split("=", 2)[0], pair.split("=", 2)[1]));
    set("HOME", "/");
    set("HOSTNAME", pod.getMetadata().getName());
    set("KUBERNETES_SERVICE_HOST", Network.API_ADDRESS);
    set("KUBERNETES_SERVICE_PORT", "443");
    for (EnvVar variable : container.getEnv()) {
      var from = variable.getValueFrom();
      set(
          variable.getName(),
          from == null
              ? Objects.requireNonNullElse(variable.getValue(), "")
              : DownwardApi.value(pod, from.getFieldRef(), from.getResourceFieldRef()));
    }
  }

  private void joinNetwork(Path state, String address, List<String> names) {
    Path tables = folder.resolve("net");
    String route = "routes/" + Network.API_ADDRESS + ":443";
    Disk.write(tables.resolve(route), Disk.read(state.resolve("net").resolve(route)));
    names.forEach(name -> Disk.write(tables.resolve("names").resolve(name), address));
    add("--ro-bind", tables.toString(), "/loopback/net");
    add("--ro-bind", state.resolve("loopback-net.so").toString(), "/loopback/net.so");
    set("LD_PRELOAD", "/loopback/net.so");
    set("LOOPBACK_NET", "/loopback/net");
    set("LOOPBACK_ADDRESS", address);
  }

  private void set(String variable, String value) {
    add("--setenv", variable, value);
  }

  private void add(String... more) {
    words.addAll(List.of(more));
  }
}
