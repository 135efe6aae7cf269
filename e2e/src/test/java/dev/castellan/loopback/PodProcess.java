package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The life of one pod: its init containers in turn, and then its first container. */
final class PodProcess {
  private final String name;
  private final Path folder;
  private final List<ContainerProcess> init;
  private final ContainerProcess main;

  PodProcess(KubernetesClient client, Cache cache, Path state, Pod pod, Duration syncPeriod) {
    name = nameOf(pod);
    folder = folderOf(state, pod);
    init =
        pod.getSpec().getInitContainers().stream()
            .map(each -> new ContainerProcess(client, cache, state, pod, each, syncPeriod))
            .toList();
    main =
        new ContainerProcess(
            client, cache, state, pod, pod.getSpec().getContainers().get(0), syncPeriod);
  }

  static String nameOf(Pod pod) {
    return pod.getMetadata().getNamespace() + "_" + pod.getMetadata().getName();
  }

  static Path folderOf(Path state, Pod pod) {
    return state.resolve("pods").resolve(pod.getMetadata().getUid());
  }

  boolean hasNameOf(Pod pod) {
    return name.equals(nameOf(pod));
  }

  void keepRunning(Pod pod) {
    current().keepRunning(pod);
  }

  /** Asks the process to end, kills it after the grace period, and says whether it has ended. */
  boolean stop(long graceSeconds) {
    return current().stop(graceSeconds);
  }

  void cleanUp() {
    Disk.delete(folder);
  }

  PodStatus status(Pod pod) {
    if (current().ended()) {
      return status(pod, main.succeeded() ? "Succeeded" : "Failed");
    }
    return status(pod, main.started() ? "Running" : "Pending");
  }

  /** The status of a deleted pod once it has stopped. */
  PodStatus lastStatus(Pod pod) {
    current().markStopped();
    return status(pod, main.succeeded() ? "Succeeded" : "Failed");
  }

  private PodStatus status(Pod pod, String phase) {
    ContainerStatus status = main.status(pod);
    var conditions =
        PodStatuses.with(pod.getStatus().getConditions(), "Initialized", current() == main);
    return new PodStatusBuilder(pod.getStatus())
        .withPhase(phase)
        .withConditions(PodStatuses.with(conditions, "Ready", status.getReady()))
        .withInitContainerStatuses(init.stream().map(each -> each.status(pod)).toList())
        .withContainerStatuses(status)
        .build();
  }

  private ContainerProcess current() {
    return init.stream().filter(each -> !each.succeeded()).findFirst().orElse(main);
  }
}
