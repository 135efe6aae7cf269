package dev.castellan.operator.topic.state;

import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.topic.DeletionPolicy;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.ResourceCache;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The KafkaTopics that have each topic id, across all clusters. Two KafkaClusters can reach one
 * Kafka, and then the resource that came first owns the topic. For any thread.
 */
public final class TopicOwnerIndex {
  private record Owner(String uid, String resource, ClusterKey cluster, String topicId) {}

  private final ClusterCache clusters;
  private final Map<String, Owner> byUid = new HashMap<>();
  private final Map<String, List<Owner>> byTopicId = new HashMap<>();

  public TopicOwnerIndex(ClusterCache clusters) {
    this.clusters = clusters;
  }

  /**
   * Starts from status. Of two resources with one topic, one that would keep it goes first, then
   * the older.
   */
  public void load(List<KafkaTopic> resources) {
    Comparator<KafkaTopic> order =
        Comparator.comparing(
                (KafkaTopic one) -> one.spec().deletionPolicy() != DeletionPolicy.PROTECT)
            .thenComparing(one -> String.valueOf(one.getMetadata().getCreationTimestamp()));
    for (KafkaTopic resource : resources.stream().sorted(order).toList()) {
      ClusterRef cluster = resource.status().cluster();
      if (cluster != null) {
        ClusterKey key = ClusterKey.of(cluster, resource.getMetadata().getNamespace());
        set(resource, key, resource.status().topicId());
      }
    }
  }

  /** Records the topic that a resource has, or that it has none. */
  public synchronized void set(KafkaTopic resource, ClusterKey cluster, @Nullable String topicId) {
    String uid = resource.getMetadata().getUid();
    Owner known = byUid.get(uid);
    if (known != null && known.topicId().equals(topicId)) {
      return;
    }
    remove(resource);
    if (topicId != null) {
      Owner owner = new Owner(uid, ResourceCache.idOf(resource), cluster, topicId);
      byUid.put(uid, owner);
      byTopicId.computeIfAbsent(topicId, id -> new ArrayList<>(1)).add(owner);
    }
  }

  /** Records the topic as the resource's, unless another cluster's resource came first. */
  public synchronized boolean take(KafkaTopic resource, ClusterKey cluster, String topicId) {
    boolean free = elsewhere(resource, cluster, topicId) == null;
    if (free) {
      set(resource, cluster, topicId);
    }
    return free;
  }

  public synchronized void remove(KafkaTopic resource) {
    Owner owner = byUid.remove(resource.getMetadata().getUid());
    if (owner != null) {
      List<Owner> all = Objects.requireNonNull(byTopicId.get(owner.topicId()));
      all.remove(owner);
      byTopicId.remove(owner.topicId(), List.of());
    }
  }

  /** The resource of another cluster that had this topic first, as namespace/name. */
  synchronized @Nullable String elsewhere(KafkaTopic resource, ClusterKey cluster, String topicId) {
    for (Owner owner : byTopicId.getOrDefault(topicId, List.of())) {
      if (owner.uid().equals(resource.getMetadata().getUid())) {
        return null;
      }
      // Two clusters with pods of their own share ids only when one was copied from the other's
      // volumes.
      if (!owner.cluster().equals(cluster)
          && (isExternal(cluster) || isExternal(owner.cluster()))) {
        return owner.resource();
      }
    }
    return null;
  }

  private boolean isExternal(ClusterKey key) {
    return clusters.get(key).filter(cluster -> cluster.spec().external() != null).isPresent();
  }
}
