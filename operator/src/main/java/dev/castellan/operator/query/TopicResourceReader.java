package dev.castellan.operator.query;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.ResourceCache;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the resources that a question concerns. */
record TopicResourceReader(
    KubernetesClient client,
    OperatorSettings settings,
    ClusterCache clusters,
    ResourceCache<KafkaTopic> topics) {
  private static final long PAGE = 500;

  /** From the API server, since a cache may lag behind the person who asks. */
  @Nullable KafkaTopic get(String namespace, String name) {
    return client.resources(KafkaTopic.class).inNamespace(namespace).withName(name).get();
  }

  /**
   * Those of a namespace, or of all that are watched. They come from the cache, since listing ten
   * thousand takes seconds, and so must not be changed.
   */
  Stream<KafkaTopic> cached(@Nullable String namespace) {
    return topics.all().stream()
        .filter(topic -> namespace == null || namespace.equals(topic.getMetadata().getNamespace()));
  }

  List<TopicOwnerSummary> list(@Nullable String namespace) {
    return cached(namespace).map(TopicOwnerSummary::of).toList();
  }

  /** The resources of another kind, in a namespace or in all that are watched, page by page. */
  <R extends HasMetadata> List<R> list(Class<R> kind, @Nullable String namespace) {
    if (namespace == null && !settings.watched().isEmpty()) {
      return settings.watched().stream().flatMap(watched -> list(kind, watched).stream()).toList();
    }
    var resources = client.resources(kind);
    List<R> found = new ArrayList<>();
    String next = null;
    do {
      var options = new ListOptionsBuilder().withLimit(PAGE).withContinue(next).build();
      var page =
          namespace == null
              ? resources.inAnyNamespace().list(options)
              : resources.inNamespace(namespace).list(options);
      found.addAll(page.getItems());
      next = page.getMetadata() == null ? null : page.getMetadata().getContinue();
    } while (next != null && !next.isEmpty());
    return found;
  }

  /** By topic id, the resources of the other KafkaClusters that reach this one's Kafka. */
  Map<String, String> ownersElsewhere(KafkaCluster own) {
    Set<ClusterKey> others =
        clusters.all().stream()
            .filter(other -> other.spec().external() != null || own.spec().external() != null)
            .filter(other -> Objects.equals(other.status().clusterId(), own.status().clusterId()))
            .map(ClusterKey::of)
            .filter(key -> !key.equals(ClusterKey.of(own)))
            .collect(Collectors.toSet());
    Map<String, String> owners = new HashMap<>();
    if (!others.isEmpty()) {
      list(null).stream()
          .filter(owner -> others.contains(owner.cluster()))
          .forEach(owner -> owners.put(owner.claim().topicId(), owner.resource()));
    }
    return owners;
  }
}
