package dev.castellan.operator.backup;

import dev.castellan.core.backup.WorkerApi;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.ResourceCache;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the owners and markers of one external cluster's topics, which its workers cannot learn
 * from Kafka. Each is read again only after a change.
 */
final class ExternalTopicsReader {
  private final KubernetesClient client;
  private final ResourceCache<KafkaTopic> topics;
  private final LongSupplier topicChanges;
  private final MarkerCaches markerCaches;
  private Map<String, String> owners = Map.of();
  private long ownersReadAt = -1;
  private Set<WorkerApi.MarkerText> markers = Set.of();
  private long markersReadAt = -1;

  /**
   * @param topicChanges rises with each change in the cache of topics
   */
  ExternalTopicsReader(
      KubernetesClient client,
      ResourceCache<KafkaTopic> topics,
      LongSupplier topicChanges,
      MarkerCaches markerCaches) {
    this.client = client;
    this.topics = topics;
    this.topicChanges = topicChanges;
    this.markerCaches = markerCaches;
  }

  /** Null if the markers cannot be read. The workers then keep what they were last told. */
  WorkerApi.@Nullable ExternalTopics read(KafkaCluster cluster) {
    long changes = topicChanges.getAsLong();
    if (changes != ownersReadAt) {
      owners = owners(cluster);
      ownersReadAt = changes;
    }
    long writes = markerCaches.configMapWrites();
    if (writes != markersReadAt) {
      try {
        markers =
            MarkerCache.readRestored(client, cluster).records().stream()
                .map(one -> new WorkerApi.MarkerText(one.resourceName(), one.principal()))
                .collect(Collectors.toSet());
      } catch (ClusterUnavailableException unreadable) {
        return null;
      }
      markersReadAt = writes;
    }
    return new WorkerApi.ExternalTopics(owners, markers);
  }

  private Map<String, String> owners(KafkaCluster cluster) {
    Map<String, String> owners = new HashMap<>();
    ClusterRef bound = ClusterKey.of(cluster).toRef();
    topics.all().stream()
        .filter(topic -> bound.equals(topic.status().cluster()) && topic.status().topicId() != null)
        .forEach(topic -> owners.put(topic.topicName(), topic.getMetadata().getNamespace()));
    return owners;
  }
}
