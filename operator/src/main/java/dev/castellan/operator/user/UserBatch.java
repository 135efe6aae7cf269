package dev.castellan.operator.user;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserState;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.user.UserSecrets.Wanted;
import dev.castellan.operator.user.UserStatusReporter.Outcome;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All users of a cluster, and what one reconcile has observed about them. */
final class UserBatch {
  final KafkaCluster cluster;
  final ClusterKey key;
  final List<KafkaUser> users;
  final ClusterCertificateReader certificates;

  /** What Kafka holds, by principal. Empty until it has been read. */
  final Map<String, UserState> inKafka = new HashMap<>();

  /** The principals that a KafkaUser holds or is being given. The others lose their access. */
  final Set<String> claimed = new HashSet<>();

  private final NamespaceCache namespaces;
  private final boolean aloneInNamespace;
  private final Map<String, Optional<Tenancy>> tenancies = new HashMap<>();

  UserBatch(
      KubernetesClient client,
      ClusterCache clusters,
      NamespaceCache namespaces,
      KafkaCluster cluster,
      List<KafkaUser> users) {
    this.namespaces = namespaces;
    this.cluster = cluster;
    this.users = users;
    key = ClusterKey.of(cluster);
    certificates = new ClusterCertificateReader(client, cluster);
    aloneInNamespace = clusters.inNamespace(key.namespace()).size() == 1;
  }

  /** A user stays with the cluster that gave it its principal. */
  static @Nullable ClusterRef clusterRef(KafkaUser user) {
    return user.status().cluster() != null ? user.status().cluster() : user.spec().cluster();
  }

  boolean isPaused() {
    return Annotations.isTrue(cluster, Annotations.PAUSED);
  }

  boolean isPaused(KafkaUser user) {
    return isPaused() || Annotations.isTrue(user, Annotations.PAUSED);
  }

  /** A tenant's annotation must not keep alive what the cluster's owner may want gone. */
  boolean isRevocationPaused(KafkaUser user) {
    return isHome(user) ? isPaused(user) : isPaused();
  }

  boolean isHome(KafkaUser user) {
    return user.getMetadata().getNamespace().equals(key.namespace());
  }

  /** The outcome for a user whose steps wait for the end of a pause. */
  Optional<Outcome> paused(KafkaUser user, String steps) {
    String where = isPaused() ? " on the cluster" : "";
    String message = "Paused by %s%s. Would: %s.".formatted(Annotations.PAUSED, where, steps);
    return Optional.of(new Outcome(user, Reason.PAUSED, message));
  }

  /**
   * A new resource that cannot get its Secret does not keep an earlier user's access alive. One
   * that only waits for the cluster or the API server may be that very user, restored.
   */
  Wanted claimUnlessRefused(String principal, Supplier<Wanted> planSecret) {
    boolean isNew = claimed.add(principal);
    try {
      return planSecret.get();
    } catch (InvalidAccessException | UserSecrets.TakenException refused) {
      if (isNew) {
        claimed.remove(principal);
      }
      throw refused;
    }
  }

  UserState held(String principal) {
    return inKafka.getOrDefault(principal, UserState.NONE);
  }

  UserChange changeTo(String principal, UserState wanted) {
    return new UserChange(principal, held(principal), wanted);
  }

  /** Empty for a namespace that the cluster does not admit. */
  Optional<Tenancy> tenancy(String namespace) {
    boolean home = namespace.equals(key.namespace());
    return tenancies.computeIfAbsent(
        namespace, name -> Tenancy.of(cluster, name, home ? Map.of() : namespaces.labels(name)));
  }

  /** Null unless the user is a tenant's. */
  @Nullable String prefix(KafkaUser user) {
    return tenancy(user.getMetadata().getNamespace())
        .filter(tenancy -> !tenancy.home())
        .map(Tenancy::prefix)
        .orElse(null);
  }

  /** The cluster's KafkaTopics. */
  List<KafkaTopic> topicsIn(ResourceCache<KafkaTopic> topics) {
    return topics.all().stream().filter(topic -> includes(topic, topic.clusterRef())).toList();
  }

  /** Whether a resource with this reference, or with none, belongs to the cluster. */
  private boolean includes(HasMetadata resource, @Nullable ClusterRef reference) {
    String namespace = resource.getMetadata().getNamespace();
    return reference == null
        ? aloneInNamespace && namespace.equals(key.namespace())
        : ClusterKey.of(reference, namespace).equals(key);
  }

  /** Whether a user belongs to the cluster, but had not reached the controller in time. */
  boolean hasMissed(KafkaUser live) {
    String uid = live.getMetadata().getUid();
    return includes(live, clusterRef(live))
        && users.stream().noneMatch(user -> user.getMetadata().getUid().equals(uid));
  }
}
