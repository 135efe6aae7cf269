package dev.castellan.loopback;

import static dev.castellan.loopback.PodStatuses.waiting;

import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateBuilder;
import io.fabric8.kubernetes.api.model.ContainerStatusBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** The life of one pod's first container: starts, restarts with back-off, and the stop. */
final class PodProcess {
  private static final int LONGEST_BACK_OFF_SECONDS = 20;
  private static final int LOG_TAIL = 2048;

  private final Cache cache;
  private final Path state;
  private final Sandbox sandbox;
  private final String name;
  private final String uid;
  private final Duration syncPeriod;
  private Instant nextSync = Instant.MIN;
  private Map<String, String> syncedAnnotations = Map.of();
  private Process process;
  private ContainerProbes probes;
  private ContainerState now = waiting("ContainerCreating");
  private ContainerState last = new ContainerState();
  private int starts;
  private Instant nextStart = Instant.MIN;
  private Instant stopAsked;

  PodProcess(KubernetesClient client, Cache cache, Path state, Pod pod, Duration syncPeriod) {
    this.syncPeriod = syncPeriod;
    this.cache = cache;
    this.state = state;
    sandbox = new Sandbox(client, cache, state, pod);
    name = nameOf(pod);
    uid = pod.getMetadata().getUid();
  }

  boolean hasNameOf(Pod pod) {
    return name.equals(nameOf(pod));
  }

  void keepRunning(Pod pod) {
    boolean mounted = sync(pod);
    if (now.getRunning() != null && probes.failed() && process.isAlive()) {
      stop(pod.getSpec().getTerminationGracePeriodSeconds());
    } else if (now.getRunning() != null && !process.isAlive()) {
      last = ending();
      now = waiting("CrashLoopBackOff");
      nextStart = Instant.now().plusSeconds(Math.min(LONGEST_BACK_OFF_SECONDS, 5L * (starts - 1)));
    } else if (now.getRunning() == null && mounted && Instant.now().isAfter(nextStart)) {
      Optional<Image> image = Image.find(state, pod.getSpec().getContainers().get(0).getImage());
      image.ifPresentOrElse(found -> start(pod, found), () -> now = waiting("ErrImagePull"));
    }
  }

  /**
   * Says whether every volume is there. A running pod's files are refreshed only once in a period,
   * or when the pod itself has changed.
   */
  private boolean sync(Pod pod) {
    Map<String, String> annotations = pod.getMetadata().getAnnotations();
    if (now.getRunning() != null
        && annotations.equals(syncedAnnotations)
        && Instant.now().isBefore(nextSync)) {
      return true;
    }
    syncedAnnotations = annotations;
    nextSync = Instant.now().plus(syncPeriod);
    return sandbox.mount(pod);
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
    boolean ready = now.getRunning() != null && process.isAlive() && probes.ready();
    return new PodStatusBuilder(pod.getStatus())
        .withPhase(starts == 0 ? "Pending" : "Running")
        .withConditions(PodStatuses.with(pod.getStatus().getConditions(), "Ready", ready))
        .withContainerStatuses(
            new ContainerStatusBuilder(PodStatuses.creating(pod))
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
          new ProcessBuilder(sandbox.prepare(pod, image))
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    Disk.link(sandbox.folder().resolve("log"), log);
    process.onExit().thenRun(cache::wake);
    stopAsked = null;
    probes = new ContainerProbes(pod, process, cache::wake);
    now = new ContainerStateBuilder().withNewRunning(PodStatuses.now()).build();
    starts++;
  }

  private ContainerState ending() {
    Path words = sandbox.lastWords();
    String message = Disk.read(Files.exists(words) ? words : sandbox.folder().resolve("log"));
    return new ContainerStateBuilder()
        .withNewTerminated()
        .withExitCode(process.exitValue())
        .withStartedAt(now.getRunning().getStartedAt())
        .withFinishedAt(PodStatuses.now())
        .withMessage(message.substring(Math.max(0, message.length() - LOG_TAIL)))
        .endTerminated()
        .build();
  }

  private static String nameOf(Pod pod) {
    return pod.getMetadata().getNamespace() + "_" + pod.getMetadata().getName();
  }
}
