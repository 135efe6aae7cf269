package dev.castellan.operator.kafka.user;

import dev.castellan.core.access.UserOwnership;
import dev.castellan.core.cluster.Digest;
import dev.castellan.crds.Labels;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.workload.MergePatches;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Keeps what Castellan made on an external cluster, in one ConfigMap per principal. They lie in the
 * KafkaCluster's namespace, out of a tenant's reach, and have no owner, since the users in Kafka
 * outlive the resource too. Used by one thread at a time.
 */
public final class UserOwnershipStore {
  /** Its value is the KafkaCluster's name. */
  private static final String LABEL = "castellan.dev/users-of";

  private static final String CLUSTER_ID = "clusterId";
  private static final String PRINCIPAL = "principal";
  private static final String NAMESPACE = "namespace";
  private static final String NAME = "name";
  private static final String ENTRIES = "entries";

  /** Only the operator writes them, but they may be deleted, or restored from a backup. */
  private static final Duration MAX_AGE = Duration.ofMinutes(1);

  private final KubernetesClient client;
  private final Clock clock;
  private final ClusterKey cluster;
  private final Map<String, ConfigMap> byName = new HashMap<>();

  /** Those of {@link #byName} that someone else deleted. Their next write stores them again. */
  private final Set<String> lost = new HashSet<>();

  private Instant expires = Instant.MIN;

  public UserOwnershipStore(KubernetesClient client, Clock clock, ClusterKey cluster) {
    this.client = client;
    this.clock = clock;
    this.cluster = cluster;
  }

  /** Whether nothing is stored, for any Kafka that the KafkaCluster has pointed to. */
  public boolean isEmpty() {
    refreshIfStale();
    return byName.isEmpty();
  }

  /** By principal. What was made on another Kafka gives no right to the same names on this one. */
  public Map<String, UserOwnership> read(String clusterId) {
    refreshIfStale();
    Map<String, UserOwnership> owned = new HashMap<>();
    byName.forEach(
        (name, stored) -> {
          UserOwnership ownership = parse(stored.getData());
          if (name.equals(name(clusterId, ownership.principal()))) {
            owned.put(ownership.principal(), ownership);
          }
        });
    return owned;
  }

  /**
   * Returns once it is stored; one without entries is removed. It fails with a conflict if the
   * ConfigMap has changed since it was read.
   */
  public void write(String clusterId, UserOwnership ownership) {
    String name = name(clusterId, ownership.principal());
    ConfigMap present = byName.get(name);
    Map<String, String> data = format(clusterId, ownership);
    try {
      if (ownership.entries().isEmpty()) {
        if (present != null) {
          client.resource(present).delete();
          byName.remove(name);
        }
      } else if (present == null || lost.contains(name)) {
        byName.put(name, client.resource(configMap(name, data)).create());
      } else if (!present.getData().equals(data)) {
        Map<String, Object> patch =
            Map.of(
                "metadata",
                Map.of("resourceVersion", present.getMetadata().getResourceVersion()),
                "data",
                data);
        byName.put(name, MergePatches.merge(client, present, patch));
      }
      lost.remove(name);
    } catch (KubernetesClientException inDoubt) {
      expires = Instant.MIN;
      throw inDoubt;
    }
  }

  private void refreshIfStale() {
    if (clock.instant().isAfter(expires)) {
      List<ConfigMap> stored =
          client
              .configMaps()
              .inNamespace(cluster.namespace())
              .withLabel(LABEL, cluster.name())
              .list()
              .getItems();
      lost.addAll(byName.keySet());
      for (ConfigMap one : stored) {
        byName.put(one.getMetadata().getName(), one);
        lost.remove(one.getMetadata().getName());
      }
      expires = clock.instant().plus(MAX_AGE);
    }
  }

  private String name(String clusterId, String principal) {
    return cluster.name() + ".user." + Digest.of(clusterId + " " + principal);
  }

  private ConfigMap configMap(String name, Map<String, String> data) {
    return new ConfigMapBuilder()
        .withNewMetadata()
        .withNamespace(cluster.namespace())
        .withName(name)
        .withLabels(Map.of(LABEL, cluster.name(), Labels.MANAGED_BY, Labels.CASTELLAN))
        .endMetadata()
        .withData(data)
        .build();
  }

  private static Map<String, String> format(String clusterId, UserOwnership ownership) {
    String lines =
        ownership.entries().stream()
            .map(
                entry -> entry.replace("%", "%25").replace("\n", "%0A").replace("\r", "%0D") + "\n")
            .sorted()
            .collect(Collectors.joining());
    return Map.of(
        CLUSTER_ID, clusterId,
        PRINCIPAL, ownership.principal(),
        NAMESPACE, ownership.namespace(),
        NAME, ownership.name(),
        ENTRIES, lines);
  }

  private static UserOwnership parse(Map<String, String> data) {
    return new UserOwnership(
        data.getOrDefault(PRINCIPAL, ""),
        data.getOrDefault(NAMESPACE, ""),
        data.getOrDefault(NAME, ""),
        data.getOrDefault(ENTRIES, "")
            .lines()
            .map(line -> line.replace("%0D", "\r").replace("%0A", "\n").replace("%25", "%"))
            .collect(Collectors.toSet()));
  }
}
