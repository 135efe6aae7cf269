package dev.castellan.operator.topic.state;

import dev.castellan.core.tenant.Tenancy;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kubernetes.NamespaceCache;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The terms on which each namespace uses the cluster. The last answer stays while the API server
 * gives none.
 */
public final class TenancyCache {
  private static final Logger LOG = LoggerFactory.getLogger(TenancyCache.class);

  private final NamespaceCache namespaces;
  private final Map<String, Optional<Tenancy>> byNamespace = new HashMap<>();

  TenancyCache(NamespaceCache namespaces) {
    this.namespaces = namespaces;
  }

  /** Null when the cluster does not admit the namespace. */
  @Nullable Tenancy of(KafkaCluster cluster, String namespace) {
    return byNamespace.computeIfAbsent(namespace, any -> read(cluster, namespace)).orElse(null);
  }

  /** Reads the namespaces in use again, and returns those whose terms have changed. */
  public Set<String> refresh(KafkaCluster cluster, Set<String> inUse) {
    byNamespace.keySet().retainAll(inUse);
    Set<String> changed = new HashSet<>();
    try {
      for (Map.Entry<String, Optional<Tenancy>> known : byNamespace.entrySet()) {
        Optional<Tenancy> terms = read(cluster, known.getKey());
        if (!terms.equals(known.setValue(terms))) {
          changed.add(known.getKey());
        }
      }
    } catch (KubernetesClientException failure) {
      LOG.debug("Could not read the tenants' namespaces", failure);
    }
    return changed;
  }

  /** The cluster's rules have changed, so no answer may stay. */
  void forget() {
    byNamespace.clear();
  }

  private Optional<Tenancy> read(KafkaCluster cluster, String namespace) {
    boolean selectorsMatter =
        cluster.spec().tenants() != null && !namespace.equals(cluster.getMetadata().getNamespace());
    return Tenancy.of(
        cluster, namespace, selectorsMatter ? namespaces.labels(namespace) : Map.of());
  }
}
