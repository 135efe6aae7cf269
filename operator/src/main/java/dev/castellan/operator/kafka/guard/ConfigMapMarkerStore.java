package dev.castellan.operator.kafka.guard;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.StoredMarker;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.workload.WorkloadOwner;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/**
 * For a cluster without the guard, where nothing would enforce or protect a marker. They are kept
 * in memory. Those that hold a topic's former settings are also written to a ConfigMap: an operator
 * that started without them would let Kafka remove restored records, or leave a topic read-only.
 */
final class ConfigMapMarkerStore implements MarkerStore {
  private static final String KEY = "markers";

  private final KubernetesClient client;
  private final KafkaCluster cluster;
  private final String name;
  private final Runnable afterWrite;
  private Set<StoredMarker> stored = new HashSet<>();
  private boolean loaded;

  ConfigMapMarkerStore(KubernetesClient client, KafkaCluster cluster, Runnable afterWrite) {
    this.client = client;
    this.afterWrite = afterWrite;
    this.cluster = cluster;
    name = cluster.getMetadata().getName() + "-restored-topics";
  }

  @Override
  public boolean isDurable() {
    return false;
  }

  /** Status alone says who owns a topic, before a restart as after it. */
  @Override
  public boolean accepts(Marker marker) {
    return !(marker instanceof Marker.Owner);
  }

  @Override
  public List<StoredMarker> read() {
    try {
      loadOnce();
    } catch (KubernetesClientException failure) {
      throw new ClusterUnavailableException(
          "Cannot read ConfigMap %s: %s".formatted(name, failure.getMessage()), failure);
    }
    return List.copyOf(stored);
  }

  @Override
  public Map<StoredMarker, Throwable> add(List<StoredMarker> records) {
    return change(records, Set::add);
  }

  @Override
  public Map<StoredMarker, Throwable> remove(List<StoredMarker> records) {
    return change(records, Set::remove);
  }

  private Map<StoredMarker, Throwable> change(
      List<StoredMarker> records, BiConsumer<Set<StoredMarker>, StoredMarker> change) {
    if (records.stream().noneMatch(ConfigMapMarkerStore::holdsSettings)) {
      records.forEach(one -> change.accept(stored, one));
      return Map.of();
    }
    try {
      loadOnce();
      Set<StoredMarker> next = new HashSet<>(stored);
      records.forEach(one -> change.accept(next, one));
      save(next);
      stored = next;
      return Map.of();
    } catch (KubernetesClientException failure) {
      return records.stream().distinct().collect(Collectors.toMap(one -> one, one -> failure));
    } finally {
      afterWrite.run();
    }
  }

  private void loadOnce() {
    ConfigMap found = loaded ? null : configMap().get();
    if (found != null) {
      found
          .getData()
          .getOrDefault(KEY, "")
          .lines()
          .map(line -> line.split(" "))
          .filter(parts -> parts.length == 2)
          .forEach(parts -> StoredMarker.parse(parts[0], parts[1]).ifPresent(stored::add));
    }
    loaded = true;
  }

  private void save(Set<StoredMarker> markers) {
    String lines =
        markers.stream()
            .filter(ConfigMapMarkerStore::holdsSettings)
            .map(one -> one.resourceName() + " " + one.principal() + "\n")
            .sorted()
            .collect(Collectors.joining());
    ConfigMap wanted =
        new ConfigMapBuilder()
            .withNewMetadata()
            .withName(name)
            .withOwnerReferences(WorkloadOwner.referenceTo(cluster))
            .endMetadata()
            .addToData(KEY, lines)
            .build();
    ConfigMap live = configMap().get();
    if (live == null && !lines.isEmpty()) {
      client.configMaps().inNamespace(namespace()).resource(wanted).create();
    } else if (live != null) {
      Map<String, Object> patch = Map.of("data", wanted.getData());
      configMap()
          .patch(
              PatchContext.of(PatchType.JSON_MERGE),
              client.getKubernetesSerialization().asJson(patch));
    }
  }

  private Resource<ConfigMap> configMap() {
    return client.configMaps().inNamespace(namespace()).withName(name);
  }

  private String namespace() {
    return cluster.getMetadata().getNamespace();
  }

  private static boolean holdsSettings(StoredMarker stored) {
    return stored.marker() instanceof Marker.Restoring
        || stored.marker() instanceof Marker.SuspendedRetention
        || stored.marker() instanceof Marker.ReadOnly;
  }
}
