package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.Ground;
import dev.castellan.core.deletion.Wish;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.topic.TopicHistory;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kube.ClusterKey;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.kube.LeanCalls;
import dev.castellan.operator.kube.Threads;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Namespace;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a cluster's KafkaTopics stand on, read from the API server and not from a cache. One
 * instance is one reading. It throws KubernetesClientException when the API server does not answer.
 */
final class Grounds {
  private static final int PARALLEL_READS = 8;
  private static final long PAGE = 500;

  private final Kube kube;
  private final KafkaCluster cached;
  private final @Nullable KafkaCluster fresh;
  private final Ground common;
  private final Map<String, Optional<Namespace>> namespaces = new HashMap<>();
  private final Map<String, Set<String>> declared = new HashMap<>();

  Grounds(Kube kube, KafkaCluster cached) {
    this.kube = kube;
    this.cached = cached;
    fresh = kube.client().resource(cached).get();
    if (isGoing(definition(KafkaTopic.class)) || isGoing(definition(KafkaCluster.class))) {
      common = Ground.DEFINITION_GOING;
    } else if (fresh == null
        || fresh.isMarkedForDeletion()
        || !fresh.getMetadata().getUid().equals(cached.getMetadata().getUid())
        || isGoing(namespace(cached.getMetadata().getNamespace()).orElse(null))) {
      common = Ground.CLUSTER_GOING;
    } else {
      common = Ground.FIRM;
    }
  }

  Ground under(KafkaTopic resource) {
    if (common != Ground.FIRM) {
      return common;
    }
    String name = resource.getMetadata().getNamespace();
    Namespace namespace = namespace(name).orElse(null);
    if (!isGoing(namespace)) {
      return Ground.FIRM;
    }
    boolean ephemeral =
        namespace != null
            && Tenancy.of(cached, name, namespace.getMetadata().getLabels())
                .filter(Tenancy::ephemeral)
                .isPresent();
    return ephemeral ? Ground.EPHEMERAL_NAMESPACE_GOING : Ground.NAMESPACE_GOING;
  }

  /** Whether the cluster stays, and still has the rules and answers that its cached copy has. */
  boolean confirmsCluster() {
    KafkaCluster now = fresh;
    return common == Ground.FIRM
        && now != null
        && now.spec().equals(cached.spec())
        && Stream.of(Annotations.PAUSED, Annotations.DELETE_HELD, Annotations.KEEP_HELD)
            .allMatch(
                key -> Objects.equals(Annotations.get(now, key), Annotations.get(cached, key)));
  }

  /** Those of the resources that still ask for what their cached copies ask for. */
  List<Leaving> unchanged(List<Leaving> all) {
    ExecutorService readers =
        Executors.newFixedThreadPool(PARALLEL_READS, Threads.daemons("deletion-check"));
    try {
      Map<Leaving, CompletableFuture<Boolean>> checks = new HashMap<>();
      for (Leaving leaving : all) {
        checks.put(
            leaving,
            CompletableFuture.supplyAsync(() -> isUnchanged(leaving.resource()), readers)
                .exceptionally(unanswered -> false));
      }
      return all.stream().filter(one -> Objects.requireNonNull(checks.get(one)).join()).toList();
    } finally {
      readers.shutdownNow();
    }
  }

  /** The topics that a namespace's resources ask of this cluster, or may be asking of it. */
  Set<String> declaredIn(String namespace) {
    return declared.computeIfAbsent(namespace, this::readDeclared);
  }

  private Set<String> readDeclared(String namespace) {
    Set<String> topics = new HashSet<>();
    if (!kube.settings().watches(namespace) || namespace(namespace).isEmpty()) {
      return topics;
    }
    String next = null;
    do {
      KubernetesResourceList<KafkaTopic> page =
          kube.client()
              .resources(KafkaTopic.class)
              .inNamespace(namespace)
              .list(new ListOptionsBuilder().withLimit(PAGE).withContinue(next).build());
      for (KafkaTopic resource : page.getItems()) {
        ClusterRef cluster =
            resource.spec().cluster() != null
                ? resource.spec().cluster()
                : resource.status().cluster();
        if (!resource.isMarkedForDeletion()
            && !resource.onlyRequests()
            && TopicHistory.of(resource.status())
                .mayBringBack(Annotations.get(resource, Annotations.ACKNOWLEDGE_LOSS))
            && (cluster == null
                || ClusterKey.of(cluster, namespace).equals(ClusterKey.of(cached)))) {
          topics.add(resource.topicName());
        }
      }
      next = page.getMetadata().getContinue();
    } while (next != null && !next.isEmpty());
    return topics;
  }

  private boolean isUnchanged(KafkaTopic resource) {
    if (new LeanCalls(kube.client()).isLatest(resource)) {
      return true;
    }
    KafkaTopic now = kube.client().resource(resource).get();
    return now != null && now.isMarkedForDeletion() && Wish.of(now).equals(Wish.of(resource));
  }

  private Optional<Namespace> namespace(String name) {
    return namespaces.computeIfAbsent(name, kube.namespaces()::fresh);
  }

  private @Nullable HasMetadata definition(Class<? extends HasMetadata> kind) {
    return new LeanCalls(kube.client()).definition(kind);
  }

  private static boolean isGoing(@Nullable HasMetadata resource) {
    return resource == null || resource.isMarkedForDeletion();
  }
}
