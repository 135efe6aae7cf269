package dev.castellan.operator.cluster;

import dev.castellan.core.workload.KubernetesNode;
import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.operator.kubernetes.ApiFailures;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads Nodes one at a time for all clusters, since the operator may not list or watch them. */
final class KubernetesNodeCache {
  /** Of a ready pod's Node only the labels matter, and they rarely change. */
  private static final Duration MAX_AGE = Duration.ofMinutes(2);

  private static final Duration MAX_AGE_WHILE_UNREADY = Duration.ofSeconds(5);

  /**
   * The Nodes of some pods.
   *
   * @param byPod by pod name
   * @param failure why some lack their labels and state, or are outdated
   */
  record Hosts(Map<String, KubernetesNode> byPod, @Nullable String failure) {}

  private record Reading(KubernetesNode node, @Nullable String failure, Instant at) {}

  private final KubernetesClient client;
  private final Clock clock;
  private final Map<String, Reading> readings = new ConcurrentHashMap<>();

  KubernetesNodeCache(KubernetesClient client, Clock clock) {
    this.client = client;
    this.clock = clock;
  }

  /** Kafka runs without this knowledge, so a failure holds nothing up. */
  Hosts hostsOf(Collection<Pod> pods) {
    Instant now = clock.instant();
    readings.values().removeIf(reading -> reading.at().plus(MAX_AGE.multipliedBy(2)).isBefore(now));
    Map<String, KubernetesNode> byPod = new HashMap<>();
    String failure = null;
    for (Pod pod : pods) {
      String name = pod.getSpec().getNodeName();
      if (name == null) {
        continue;
      }
      Reading reading = readings.get(name);
      if (reading == null || !now.isBefore(reading.at().plus(maxAge(pod, reading)))) {
        reading = read(name, reading, now);
        readings.put(name, reading);
      }
      byPod.put(pod.getMetadata().getName(), reading.node());
      failure = failure == null ? reading.failure() : failure;
    }
    return new Hosts(byPod, failure);
  }

  private static Duration maxAge(Pod pod, Reading reading) {
    return new PodDiagnosis(pod).ready() && reading.failure() == null
        ? MAX_AGE
        : MAX_AGE_WHILE_UNREADY;
  }

  private Reading read(String name, @Nullable Reading before, Instant now) {
    try {
      return new Reading(KubernetesNode.of(name, client.nodes().withName(name).get()), null, now);
    } catch (KubernetesClientException failure) {
      String message = ApiFailures.condition("read Node " + name, failure).message();
      var nameOnly = new KubernetesNode(name, KubernetesNode.State.READY, Map.of());
      return new Reading(before == null ? nameOnly : before.node(), message, now);
    }
  }
}
