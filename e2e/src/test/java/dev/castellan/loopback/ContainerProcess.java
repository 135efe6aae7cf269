package dev.castellan.loopback;

import static dev.castellan.loopback.PodStatuses.waiting;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateBuilder;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.ContainerStatusBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The life of one container: starts, restarts with back-off, and the stop. */
final class ContainerProcess {
  private static final int LONGEST_BACK_OFF_SECONDS = 20;
  private static final int LONGEST_MESSAGE = 4096;
  private static final int LOG_TAIL = 2048;

  private final KubernetesClient client;
  private final Cache cache;
  private final Path state;
  private final Container container;
  private final boolean init;
  private final Duration syncPeriod;
  private Sandbox sandbox;
  private Instant nextSync = Instant.MIN;
  private Map<String, String> syncedAnnotations = Map.of();
  private Process process;
  private Path log;
  private ContainerProbes probes;
  private ContainerState now;
  private ContainerState last = new ContainerState();
  private int starts;
  private Instant nextStart = Instant.MIN;
  private Instant stopAsked;

  ContainerProcess(
      KubernetesClient client,
      Cache cache,
      Path state,
      Pod pod,
      Container container,
      Duration syncPeriod) {
    this.client = client;
    this.cache = cache;
    this.state = state;
    this.container = container;
    this.syncPeriod = syncPeriod;
    init = pod.getSpec().getInitContainers().contains(container);
    now = PodStatuses.creating(pod, container).getState();
  }

  boolean started() {
    return starts > 0;
  }

  /** Whether it has ended, and will not be started again. */
  boolean ended() {
    return now.getTerminated() != null;
  }

  boolean succeeded() {
    return ended() && now.getTerminated().getExitCode() == 0;
  }

  void keepRunning(Pod pod) {
    if (ended() || !pull(pod)) {
      return;
    }
    boolean mounted = sync(pod);
    if (now.getRunning() != null && probes.failed() && process.isAlive()) {
      stop(pod.getSpec().getTerminationGracePeriodSeconds());
    } else if (now.getRunning() != null && !process.isAlive()) {
      restartOrEnd(pod);
    } else if (now.getRunning() == null && mounted && Instant.now().isAfter(nextStart)) {
      start(pod);
    }
  }

  private boolean pull(Pod pod) {
    if (sandbox == null) {
      Optional<Image> image = Image.find(state, container.getImage());
      image.ifPresentOrElse(
          found -> sandbox = new Sandbox(client, cache, state, pod, container, found),
          () -> now = waiting("ErrImagePull"));
    }
    return sandbox != null;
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

  private void restartOrEnd(Pod pod) {
    String policy = pod.getSpec().getRestartPolicy();
    boolean done = process.exitValue() == 0 && (init || policy.equals("OnFailure"));
    if (done || policy.equals("Never")) {
      now = ending();
      sandbox.unmount(pod);
      cache.wake();
    } else {
      last = ending();
      now = waiting("CrashLoopBackOff");
      nextStart = Instant.now().plusSeconds(Math.min(LONGEST_BACK_OFF_SECONDS, 5L * (starts - 1)));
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

  /** Records the end of a process that {@link #stop} has ended. */
  void markStopped() {
    if (now.getRunning() != null) {
      now = ending();
    }
  }

  ContainerStatus status(Pod pod) {
    return new ContainerStatusBuilder(PodStatuses.creating(pod, container))
        .withReady(
            init ? succeeded() : now.getRunning() != null && process.isAlive() && probes.ready())
        .withRestartCount(Math.max(0, starts - 1))
        .withContainerID(process == null ? null : "process://" + process.pid())
        .withState(now)
        .withLastState(last)
        .build();
  }

  private void start(Pod pod) {
    List<String> words;
    try {
      words = sandbox.prepare(pod);
    } catch (ContainerVariables.MissingSecret missing) {
      now =
          new ContainerStateBuilder()
              .withNewWaiting(missing.getMessage(), "CreateContainerConfigError")
              .build();
      return;
    }
    String name = PodProcess.nameOf(pod) + (init ? "_" + container.getName() : "");
    String uid = pod.getMetadata().getUid();
    log = state.resolve("log/%s_%s.%d.log".formatted(name, uid.substring(0, 8), starts));
    try {
      process =
          new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    Path folder = PodProcess.folderOf(state, pod);
    Disk.link(folder.resolve("log"), log);
    Disk.link(folder.resolveSibling(PodProcess.nameOf(pod)), folder);
    process.onExit().thenRun(cache::wake);
    stopAsked = null;
    probes = new ContainerProbes(pod, container, process, cache::wake);
    now = new ContainerStateBuilder().withNewRunning(PodStatuses.now()).build();
    starts++;
  }

  private ContainerState ending() {
    boolean failed = process.exitValue() != 0;
    String message = Disk.tail(sandbox.terminationMessage(), LONGEST_MESSAGE);
    if (message.isEmpty()
        && failed
        && container.getTerminationMessagePolicy().equals("FallbackToLogsOnError")) {
      message = Disk.tail(log, LOG_TAIL);
    }
    return new ContainerStateBuilder()
        .withNewTerminated()
        .withExitCode(process.exitValue())
        .withReason(failed ? "Error" : "Completed")
        .withStartedAt(now.getRunning().getStartedAt())
        .withFinishedAt(PodStatuses.now())
        .withMessage(message.isEmpty() ? null : message)
        .endTerminated()
        .build();
  }
}
