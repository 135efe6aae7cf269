package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Keeps a process for each pod on one Node, and reports on it. */
final class Kubelet {
  private final KubernetesClient client;
  private final Cache cache;
  private final Path state;
  private final Machine machine;
  private final NodeHeartbeat heartbeat;
  private final Duration syncPeriod;
  private final Map<String, PodProcess> processes = new HashMap<>();
  private int addresses;

  Kubelet(
      KubernetesClient client,
      Cache cache,
      Path state,
      Machine machine,
      NodeHeartbeat heartbeat,
      Duration syncPeriod) {
    this.client = client;
    this.cache = cache;
    this.state = state;
    this.machine = machine;
    this.heartbeat = heartbeat;
    this.syncPeriod = syncPeriod;
  }

  void run() {
    Node node = cache.get(Node.class, null, machine.name()).orElse(null);
    if (node == null || node.getMetadata().getAnnotations().containsKey(Machine.POWERED_OFF)) {
      processes.values().forEach(process -> process.stop(0));
      return;
    }
    Cache.attempt(() -> heartbeat.beat(node));
    Set<String> present =
        cache.all(Pod.class).stream()
            .map(pod -> pod.getMetadata().getUid())
            .collect(Collectors.toSet());
    for (String uid : List.copyOf(processes.keySet())) {
      if (!present.contains(uid) && processes.get(uid).stop(0)) {
        processes.remove(uid).cleanUp();
      }
    }
    cache.each(Pod.class, this::keep);
  }

  private void keep(Pod pod) {
    if (!machine.name().equals(pod.getSpec().getNodeName())) {
      return;
    }
    String uid = pod.getMetadata().getUid();
    PodProcess process = processes.get(uid);
    if (pod.isMarkedForDeletion()) {
      if (process == null || process.stop(pod.getMetadata().getDeletionGracePeriodSeconds())) {
        // A Job counts and replaces a pod by its last phase.
        if (process != null && !pod.getSpec().getRestartPolicy().equals("Always")) {
          report(pod, process.lastStatus(pod));
        }
        remove(pod);
        return;
      }
    } else if (pod.getStatus().getPodIP() == null) {
      report(pod, PodStatuses.admitted(pod, machine, machine.podAddress(addresses++)));
      return;
    } else if (process == null) {
      // A pod that was deleted by force may still hold the volume.
      if (processes.values().stream().noneMatch(other -> other.hasNameOf(pod))) {
        processes.put(uid, new PodProcess(client, cache, state, pod, syncPeriod));
        cache.wake();
      }
      return;
    } else {
      process.keepRunning(pod);
    }
    report(pod, process.status(pod));
  }

  private void report(Pod pod, PodStatus status) {
    if (!status.equals(pod.getStatus())) {
      client.resource(new PodBuilder(pod).withStatus(status).build()).updateStatus();
    }
  }

  /** The precondition spares a successor of the same name. */
  private void remove(Pod pod) {
    var metadata = pod.getMetadata();
    client.raw(
        "/api/v1/namespaces/%s/pods/%s".formatted(metadata.getNamespace(), metadata.getName()),
        "DELETE",
        Map.of("gracePeriodSeconds", 0, "preconditions", Map.of("uid", metadata.getUid())));
  }
}
