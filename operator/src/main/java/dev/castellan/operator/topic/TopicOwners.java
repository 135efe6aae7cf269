package dev.castellan.operator.topic;

import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.topic.DeletionPolicy;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kube.ClusterCache;
import dev.castellan.operator.kube.ClusterKey;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The KafkaTopics that have each topic id, across all clusters. Two KafkaClusters can reach one
 * Kafka, and then the resource that came first owns the topic. For any thread.
 */
final class TopicOwners {
  private record Owner(String uid, String resource, ClusterKey cluster, String topicId) {}

  private final ClusterCache clusters;
  private final Map<String, Owner> byUid = new HashMap<>();
  private final Map<String, List<Owner>> byTopicId = new HashMap<>();

  TopicOwners(ClusterCache clusters) {
    this.clusters = clusters;
  }

  /**
   * Starts from status. Of two resources with one topic, one that would keep it goes first, then
   * the older.
   */
  void load(List<KafkaTopic> resources) {
    resources.stream()
        .sorted(
            Comparator.comparing(
                    (KafkaTopic one) -> one.spec().deletionPolicy() != DeletionPolicy.PROTECT)
                .thenComparing(one -> String.valueOf(one.getMetadata().getCreationTimestamp())))
        .forEach(
            resource -> {
              ClusterRef cluster = resource.status().cluster();
              if (cluster != null) {
                set(
                    resource,
                    ClusterKey.of(cluster, resource.getMetadata().getNamespace()),
                    resource.status().topicId());
              }
            });
  }

  /** Records the topic that a resource has, or that it has none. */
  synchronized void set(KafkaTopic resource, ClusterKey cluster, @Nullable String topicId) {
    String uid = resource.getMetadata().getUid();
    Owner known = byUid.get(uid);
    if (known != null && known.topicId().equals(topicId)) {
      return;
    }
    remove(resource);
    if (topicId != null) {
      Owner owner = new Owner(uid, Member.idOf(resource), cluster, topicId);
      byUid.put(uid, owner);
      byTopicId.merge(
          topicId,
          List.of(owner),
          (earlier, added) -> Stream.concat(earlier.stream(), added.stream()).toList());
    }
  }

  /** Records the topic as the resource's, unless another cluster's resource came first. */
  synchronized boolean take(KafkaTopic resource, ClusterKey cluster, String topicId) {
    boolean free = elsewhere(resource, cluster, topicId) == null;
    if (free) {
      set(resource, cluster, topicId);
    }
    return free;
  }

  synchronized void remove(KafkaTopic resource) {
    Owner owner = byUid.remove(resource.getMetadata().getUid());
    if (owner != null) {
      byTopicId.computeIfPresent(
          owner.topicId(),
          (id, all) ->
              all.size() == 1 ? null : all.stream().filter(other -> !other.equals(owner)).toList());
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
