package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateBuilder;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.ContainerStatusBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodConditionBuilder;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;

/** The life of one pod's first container: starts, restarts with back-off, and the stop. */
final class PodProcess {
  private static final int LONGEST_BACK_OFF_SECONDS = 20;
  private static final int LOG_TAIL = 2048;

  private final KubernetesClient client;
  private final Cache cache;
  private final Path state;
  private final Sandbox sandbox;
  private final String name;
  private final String uid;
  private Process process;
  private ReadinessProbe probe;
  private ContainerState now = waiting("ContainerCreating");
  private ContainerState last = new ContainerState();
  private int starts;
  private Instant nextStart = Instant.MIN;
  private Instant stopAsked;

  PodProcess(KubernetesClient client, Cache cache, Path state, Pod pod) {
    this.client = client;
    this.cache = cache;
    this.state = state;
    sandbox = new Sandbox(cache, state, pod);
    name = nameOf(pod);
    uid = pod.getMetadata().getUid();
  }

  static ContainerStatus creating(Pod pod) {
    Container container = pod.getSpec().getContainers().get(0);
    return new ContainerStatusBuilder()
        .withName(container.getName())
        .withImage(container.getImage())
        .withImageID("")
        .withReady(false)
        .withRestartCount(0)
        .withState(waiting("ContainerCreating"))
        .withLastState(new ContainerState())
        .build();
  }

  boolean hasNameOf(Pod pod) {
    return name.equals(nameOf(pod));
  }

  void keepRunning(Pod pod) {
    boolean mounted = sandbox.mount(pod);
    if (now.getRunning() != null && !process.isAlive()) {
      last = ending();
      now = waiting("CrashLoopBackOff");
      nextStart = Instant.now().plusSeconds(Math.min(LONGEST_BACK_OFF_SECONDS, 5L * (starts - 1)));
    } else if (now.getRunning() == null && mounted && Instant.now().isAfter(nextStart)) {
      Optional<Image> image = Image.find(state, pod.getSpec().getContainers().get(0).getImage());
      image.ifPresentOrElse(found -> start(pod, found), () -> now = waiting("ErrImagePull"));
    }
  }

  /** Asks the process to end, kills it after the grace period, and says whether it has ended. */
  boolean stop(long graceSeconds) {
    if (process == null || !process.isAlive()) {
      return true;
    }
    if (stopAsked == null) {
      stopAsked = Instant.now();
      process.toHandle().destroy();
    }
    if (!Instant.now().isBefore(stopAsked.plusSeconds(graceSeconds))) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
    return false;
  }

  void cleanUp() {
    Disk.delete(sandbox.folder());
  }

  PodStatus status(Pod pod) {
    boolean ready = now.getRunning() != null && process.isAlive() && probe.passes();
    return new PodStatusBuilder(pod.getStatus())
        .withPhase(starts == 0 ? "Pending" : "Running")
        .withConditions(
            new PodConditionBuilder().withType("PodScheduled").withStatus("True").build(),
            new PodConditionBuilder()
                .withType("Ready")
                .withStatus(ready ? "True" : "False")
                .build())
        .withContainerStatuses(
            new ContainerStatusBuilder(creating(pod))
                .withReady(ready)
                .withRestartCount(Math.max(0, starts - 1))
                .withContainerID(process == null ? null : "process://" + process.pid())
                .withState(now)
                .withLastState(last)
                .build())
        .build();
  }

  private void start(Pod pod, Image image) {
    Path log = state.resolve("log/%s_%s.%d.log".formatted(name, uid.substring(0, 8), starts));
    try {
      process =
          new ProcessBuilder(sandbox.prepare(client, pod, image))
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    Disk.link(sandbox.folder().resolve("log"), log);
    process.onExit().thenRun(cache::wake);
    probe = new ReadinessProbe(pod, process, cache::wake);
    now = new ContainerStateBuilder().withNewRunning(second(Instant.now())).build();
    starts++;
  }

  private ContainerState ending() {
    Path words = sandbox.lastWords();
    String message = Disk.read(Files.exists(words) ? words : sandbox.folder().resolve("log"));
    return new ContainerStateBuilder()
        .withNewTerminated()
        .withExitCode(process.exitValue())
        .withStartedAt(now.getRunning().getStartedAt())
        .withFinishedAt(second(Instant.now()))
        .withMessage(message.substring(Math.max(0, message.length() - LOG_TAIL)))
        .endTerminated()
        .build();
  }

  private static ContainerState waiting(String reason) {
    return new ContainerStateBuilder().withNewWaiting(null, reason).build();
  }

  private static String second(Instant time) {
    return Instant.ofEpochSecond(time.getEpochSecond()).toString();
  }

  private static String nameOf(Pod pod) {
    return pod.getMetadata().getNamespace() + "_" + pod.getMetadata().getName();
  }
}
