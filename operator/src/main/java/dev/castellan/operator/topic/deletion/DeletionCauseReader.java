package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionCause;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.thread.DaemonThreads;
import dev.castellan.core.topic.TopicHistory;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.OperatorSettings;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.client.KubernetesClient;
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
 * Checks whether the namespace, a CRD or the KafkaCluster is being deleted, at the API server and
 * not in a cache. One instance is one reading. It throws KubernetesClientException when the API
 * server does not answer.
 */
final class DeletionCauseReader {
  private static final int PARALLEL_READS = 8;
  private static final long PAGE = 500;

  private final KubernetesClient client;
  private final NamespaceCache namespaces;
  private final OperatorSettings settings;
  private final KafkaCluster cached;
  private final @Nullable KafkaCluster fresh;
  private final DeletionCause common;
  private final Map<String, Optional<Namespace>> namespacesRead = new HashMap<>();
  private final Map<String, Set<String>> declared = new HashMap<>();

  DeletionCauseReader(
      KubernetesClient client,
      NamespaceCache namespaces,
      OperatorSettings settings,
      KafkaCluster cached) {
    this.client = client;
    this.namespaces = namespaces;
    this.settings = settings;
    this.cached = cached;
    fresh = client.resource(cached).get();
    if (isDeleted(definition(KafkaTopic.class)) || isDeleted(definition(KafkaCluster.class))) {
      common = DeletionCause.CRD_DELETED;
    } else if (fresh == null
        || fresh.isMarkedForDeletion()
        || !fresh.getMetadata().getUid().equals(cached.getMetadata().getUid())
        || isDeleted(namespace(cached.getMetadata().getNamespace()).orElse(null))) {
      common = DeletionCause.CLUSTER_DELETED;
    } else {
      common = DeletionCause.RESOURCE_DELETED;
    }
  }

  DeletionCause causeOf(KafkaTopic resource) {
    if (common != DeletionCause.RESOURCE_DELETED) {
      return common;
    }
    String name = resource.getMetadata().getNamespace();
    Namespace namespace = namespace(name).orElse(null);
    if (!isDeleted(namespace)) {
      return DeletionCause.RESOURCE_DELETED;
    }
    boolean ephemeral =
        namespace != null
            && Tenancy.of(cached, name, namespace.getMetadata().getLabels())
                .filter(Tenancy::ephemeral)
                .isPresent();
    return ephemeral ? DeletionCause.EPHEMERAL_NAMESPACE_DELETED : DeletionCause.NAMESPACE_DELETED;
  }

  /** Whether the cluster stays, and still has the rules and answers that its cached copy has. */
  boolean confirmsCluster() {
    KafkaCluster now = fresh;
    return common == DeletionCause.RESOURCE_DELETED
        && now != null
        && now.spec().equals(cached.spec())
        && Stream.of(Annotations.PAUSED, Annotations.DELETE_HELD, Annotations.KEEP_HELD)
            .allMatch(
                key -> Objects.equals(Annotations.get(now, key), Annotations.get(cached, key)));
  }

  /** Those of the resources that still ask for what their cached copies ask for. */
  List<DeletionRequest> unchanged(List<DeletionRequest> all) {
    ExecutorService readers =
        Executors.newFixedThreadPool(PARALLEL_READS, DaemonThreads.daemons("deletion-check"));
    try {
      Map<DeletionRequest, CompletableFuture<Boolean>> checks = new HashMap<>();
      for (DeletionRequest request : all) {
        checks.put(
            request,
            CompletableFuture.supplyAsync(() -> isUnchanged(request.resource()), readers)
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
    if (!settings.watches(namespace) || namespace(namespace).isEmpty()) {
      return topics;
    }
    String next = null;
    do {
      KubernetesResourceList<KafkaTopic> page =
          client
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
    KafkaTopic now = client.resource(resource).get();
    return now != null
        && now.isMarkedForDeletion()
        && asksTheSame(DeletionRequest.of(now), DeletionRequest.of(resource));
  }

  private static boolean asksTheSame(DeletionRequest one, DeletionRequest other) {
    return one.uid().equals(other.uid())
        && one.requestedAt().equals(other.requestedAt())
        && one.policy() == other.policy()
        && Stream.of(Annotations.FORCE_DELETE, Annotations.PURGE, Annotations.PAUSED)
            .allMatch(key -> one.has(key) == other.has(key));
  }

  private Optional<Namespace> namespace(String name) {
    return namespacesRead.computeIfAbsent(name, namespaces::fresh);
  }

  private @Nullable HasMetadata definition(Class<? extends HasMetadata> kind) {
    return client
        .apiextensions()
        .v1()
        .customResourceDefinitions()
        .withName(HasMetadata.getFullResourceName(kind))
        .get();
  }

  private static boolean isDeleted(@Nullable HasMetadata resource) {
    return resource == null || resource.isMarkedForDeletion();
  }
}
