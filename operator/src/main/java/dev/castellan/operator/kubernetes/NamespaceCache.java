package dev.castellan.operator.kubernetes;

import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reads namespaces one at a time, since an install for chosen namespaces may get them but not list
 * or watch them. Both reads throw KubernetesClientException when the API server does not answer.
 */
public final class NamespaceCache {
  /** With the users' 5 s between passes, a tenant that loses its label is out within 15 s. */
  private static final Duration MAX_AGE = Duration.ofSeconds(7);

  private record Reading(Optional<Namespace> namespace, Instant expires) {}

  private final KubernetesClient client;
  private final Clock clock;
  private final Map<String, Reading> readings = new ConcurrentHashMap<>();

  public NamespaceCache(KubernetesClient client, Clock clock) {
    this.client = client;
    this.clock = clock;
  }

  /** The namespace's labels, at most seven seconds old; none when it is gone. */
  public Map<String, String> labels(String name) {
    Reading reading = readings.get(name);
    Optional<Namespace> namespace =
        reading != null && clock.instant().isBefore(reading.expires())
            ? reading.namespace()
            : fresh(name);
    return namespace.map(found -> found.getMetadata().getLabels()).orElse(Map.of());
  }

  /** The namespace as the API server holds it now. */
  public Optional<Namespace> fresh(String name) {
    Optional<Namespace> namespace = Optional.ofNullable(client.namespaces().withName(name).get());
    Instant now = clock.instant();
    readings.values().removeIf(reading -> reading.expires().isBefore(now));
    readings.put(name, new Reading(namespace, now.plus(MAX_AGE)));
    return namespace;
  }
}
