package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.ListenerAccess;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.workload.IngressRules;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyIngressRule;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The NetworkPolicy that closes the nodes' own ports to all but the cluster and the operator. */
final class ClusterNetworkPolicy {
  private ClusterNetworkPolicy() {}

  static void ensure(
      OwnedResourceWriter objects,
      KafkaCluster cluster,
      ClientAccess clients,
      String operatorNamespace) {
    LabelSelector nodes =
        new LabelSelector(List.of(), Map.of(Labels.CLUSTER, cluster.getMetadata().getName()));
    List<NetworkPolicyPeer> insiders = IngressRules.podsAndOperator(nodes, operatorNamespace);
    List<NetworkPolicyIngressRule> rules = new ArrayList<>();
    rules.add(
        IngressRules.allow(
            insiders,
            ClusterNames.HEALTH_PORT,
            ClusterNames.GUARD_PORT,
            ClusterNames.CONTROLLER_PORT,
            ClusterNames.INTERNAL_PORT));
    List<NetworkPolicyPeer> scrapers = cluster.spec().metricsAllowFrom();
    allow(scrapers, ClusterNames.METRICS_PORT).ifPresent(rules::add);
    // Also without spec.backup, since a restore may come from another cluster's.
    var backups =
        new LabelSelector(List.of(), Map.of(Labels.BACKUP, cluster.getMetadata().getName()));
    rules.add(
        IngressRules.allow(
            List.of(new NetworkPolicyPeer(null, null, backups)), ClusterNames.INTERNAL_PORT));
    for (ListenerAccess listener : clients.listeners()) {
      allow(listener.allowFrom(), listener.port()).ifPresent(rules::add);
    }
    String field =
        cluster.spec().listeners() == null ? "spec.tenants" : "allowFrom in spec.listeners";
    String name = ClusterNames.of(cluster).networkPolicy();
    objects.apply(
        new NetworkPolicyBuilder()
            .withMetadata(objects.owner().metadata(name).build())
            .withNewSpec()
            .withPodSelector(nodes)
            .withPolicyTypes("Ingress")
            .withIngress(rules)
            .endSpec()
            .build(),
        objects.get(NetworkPolicy.class, name),
        scrapers == null ? field : "spec.metricsAllowFrom or " + field);
  }

  /** In a NetworkPolicy no peers means everyone; in the spec an empty list means no one. */
  private static Optional<NetworkPolicyIngressRule> allow(
      @Nullable List<NetworkPolicyPeer> peers, int port) {
    return peers != null && peers.isEmpty()
        ? Optional.empty()
        : Optional.of(IngressRules.allow(Objects.requireNonNullElse(peers, List.of()), port));
  }
}
