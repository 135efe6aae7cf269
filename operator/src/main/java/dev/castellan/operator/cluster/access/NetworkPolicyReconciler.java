package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.ListenerAccess;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.operator.kubernetes.OperatorSettings;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyIngressRule;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyIngressRuleBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeerBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPortBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** The NetworkPolicy that closes the nodes' own ports to all but the cluster and the operator. */
final class NetworkPolicyReconciler {
  private NetworkPolicyReconciler() {}

  static void ensure(OwnedObjectClient objects, ClientAccess clients, String operatorNamespace) {
    Map<String, String> nodes = Map.of(Labels.CLUSTER, objects.names().cluster());
    List<NetworkPolicyPeer> insiders =
        List.of(
            new NetworkPolicyPeerBuilder()
                .withNewPodSelector()
                .withMatchLabels(nodes)
                .endPodSelector()
                .build(),
            new NetworkPolicyPeerBuilder()
                .withNewNamespaceSelector()
                .withMatchLabels(Map.of("kubernetes.io/metadata.name", operatorNamespace))
                .endNamespaceSelector()
                .withNewPodSelector()
                .withMatchLabels(OperatorSettings.OPERATOR_LABELS)
                .endPodSelector()
                .build());
    List<NetworkPolicyIngressRule> rules = new ArrayList<>();
    rules.add(
        rule(
            insiders,
            ClusterNames.HEALTH_PORT,
            ClusterNames.GUARD_PORT,
            ClusterNames.CONTROLLER_PORT,
            ClusterNames.INTERNAL_PORT));
    rules.add(rule(List.of(), ClusterNames.METRICS_PORT));
    for (ListenerAccess listener : clients.listeners()) {
      List<NetworkPolicyPeer> peers = listener.allowFrom();
      // In a NetworkPolicy no peers means everyone; in the spec an empty list means no one.
      if (peers == null || !peers.isEmpty()) {
        rules.add(rule(Objects.requireNonNullElse(peers, List.of()), listener.port()));
      }
    }
    String name = objects.names().networkPolicy();
    NetworkPolicy current = objects.get(NetworkPolicy.class, name);
    try {
      objects.write(
          current,
          new NetworkPolicyBuilder()
              .withMetadata(objects.metadata(current, name, Map.of()).build())
              .withNewSpec()
              .withNewPodSelector()
              .withMatchLabels(nodes)
              .endPodSelector()
              .withPolicyTypes("Ingress")
              .withIngress(rules)
              .endSpec()
              .build());
    } catch (KubernetesClientException failure) {
      if (failure.getCode() == 422) {
        throw new InvalidAccessException(
            "Kubernetes refuses the NetworkPolicy made from "
                + (objects.cluster().spec().listeners() == null
                    ? "spec.tenants: "
                    : "an allowFrom of spec.listeners: ")
                + failure.getStatus().getMessage()
                + ". Correct it.");
      }
      throw failure;
    }
  }

  private static NetworkPolicyIngressRule rule(List<NetworkPolicyPeer> from, int... ports) {
    return new NetworkPolicyIngressRuleBuilder()
        .withFrom(from)
        .withPorts(
            IntStream.of(ports)
                .mapToObj(
                    port ->
                        new NetworkPolicyPortBuilder()
                            .withProtocol("TCP")
                            .withPort(new IntOrString(port))
                            .build())
                .toList())
        .build();
  }
}
