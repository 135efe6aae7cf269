package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerState;
import io.fabric8.kubernetes.api.model.ContainerStateBuilder;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.ContainerStatusBuilder;
import io.fabric8.kubernetes.api.model.HostIP;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodCondition;
import io.fabric8.kubernetes.api.model.PodConditionBuilder;
import io.fabric8.kubernetes.api.model.PodIP;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.PodStatusBuilder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/** The parts of a pod's status, as a kubelet writes them. */
final class PodStatuses {
  private PodStatuses() {}

  static PodStatus admitted(Pod pod, Machine machine, String address) {
    return new PodStatusBuilder(pod.getStatus())
        .withStartTime(now())
        .withHostIP(machine.internalAddress())
        .withHostIPs(new HostIP(machine.internalAddress()))
        .withPodIP(address)
        .withPodIPs(new PodIP(address))
        .withConditions(
            with(
                with(pod.getStatus().getConditions(), "Ready", false),
                "PodReadyToStartContainers",
                true))
        .withInitContainerStatuses(
            pod.getSpec().getInitContainers().stream().map(each -> creating(pod, each)).toList())
        .withContainerStatuses(creating(pod, pod.getSpec().getContainers().get(0)))
        .build();
  }

  static ContainerStatus creating(Pod pod, Container container) {
    boolean initializes = !pod.getSpec().getInitContainers().isEmpty();
    return new ContainerStatusBuilder()
        .withName(container.getName())
        .withImage(container.getImage())
        .withImageID("")
        .withReady(false)
        .withRestartCount(0)
        .withState(waiting(initializes ? "PodInitializing" : "ContainerCreating"))
        .withLastState(new ContainerState())
        .build();
  }

  static ContainerState waiting(String reason) {
    return new ContainerStateBuilder().withNewWaiting(null, reason).build();
  }

  /** The conditions with this one set. Its time changes only when its status does. */
  static List<PodCondition> with(List<PodCondition> conditions, String type, boolean holds) {
    String status = holds ? "True" : "False";
    if (conditions.stream()
        .anyMatch(c -> c.getType().equals(type) && c.getStatus().equals(status))) {
      return conditions;
    }
    List<PodCondition> changed = new ArrayList<>(conditions);
    changed.removeIf(condition -> condition.getType().equals(type));
    changed.add(
        new PodConditionBuilder()
            .withType(type)
            .withStatus(status)
            .withLastTransitionTime(now())
            .build());
    return changed;
  }

  static String now() {
    return Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
