package dev.castellan.operator.user;

import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserState;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.NamespaceCache;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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

  /** Whether a resource with this reference, or with none, belongs to the cluster. */
  boolean includes(HasMetadata resource, @Nullable ClusterRef reference) {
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
