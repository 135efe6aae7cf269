package dev.castellan.operator.kubernetes;

import io.fabric8.kubernetes.api.model.ListOptions;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Listable;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the pod behind a client's address, in the namespaces that the operator serves. */
public final class PodFinder {
  private static final Logger LOG = LoggerFactory.getLogger(PodFinder.class);
  private static final Duration KEEP_FOUND = Duration.ofMinutes(1);
  private static final Duration KEEP_MISSING = Duration.ofSeconds(10);

  private record Lookup(Optional<ObjectMeta> pod, Instant expires) {}

  private final List<Listable<PodList>> sources;
  private final SecondaryAddressIndex secondary;
  private final Clock clock;
  private final Map<String, Lookup> lookups = new ConcurrentHashMap<>();

  public PodFinder(KubernetesClient client, OperatorSettings settings, Clock clock) {
    sources =
        settings.watched().isEmpty()
            ? List.of(client.pods().inAnyNamespace())
            : settings.watched().stream()
                .<Listable<PodList>>map(namespace -> client.pods().inNamespace(namespace))
                .toList();
    secondary = new SecondaryAddressIndex(sources, clock);
    this.clock = clock;
  }

  /** The pod as {@code namespace/name}; empty if there is none, or the API server does not say. */
  public Optional<String> podAt(String address) {
    return metadataAt(address).map(pod -> pod.getNamespace() + "/" + pod.getName());
  }

  /** The same pod's namespace, name and labels. */
  public Optional<ObjectMeta> metadataAt(String address) {
    Instant now = clock.instant();
    lookups.values().removeIf(lookup -> lookup.expires().isBefore(now));
    Lookup lookup = lookups.get(address);
    if (lookup == null) {
      Optional<ObjectMeta> pod = find(address);
      lookup = new Lookup(pod, now.plus(pod.isPresent() ? KEEP_FOUND : KEEP_MISSING));
      lookups.put(address, lookup);
    }
    return lookup.pod();
  }

  private Optional<ObjectMeta> find(String address) {
    // Version 0 lets the API server answer from its cache.
    ListOptions options =
        new ListOptionsBuilder()
            .withFieldSelector("status.podIP=" + address)
            .withResourceVersion("0")
            .build();
    List<Pod> pods = new ArrayList<>();
    try {
      sources.forEach(source -> pods.addAll(source.list(options).getItems()));
      if (pods.isEmpty()) {
        return secondary.find(address);
      }
    } catch (KubernetesClientException e) {
      LOG.debug("Cannot look for the pod at {}", address, e);
    }
    // A finished pod's address may have been reused.
    return pods.stream()
        .filter(pod -> pod.getStatus() != null && address.equals(pod.getStatus().getPodIP()))
        .filter(PodFinder::hasOwnAddress)
        .max(
            Comparator.comparing((Pod pod) -> "Running".equals(pod.getStatus().getPhase()))
                .thenComparing(pod -> pod.getMetadata().getCreationTimestamp()))
        .map(Pod::getMetadata);
  }

  /** Pods on the host's network share its addresses. */
  static boolean hasOwnAddress(Pod pod) {
    return pod.getSpec() == null || !Boolean.TRUE.equals(pod.getSpec().getHostNetwork());
  }
}
