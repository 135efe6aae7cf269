package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.ClientListener;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.operator.workload.MergePatches;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeAddress;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The addresses of the Kubernetes nodes that run a cluster's brokers. */
record BrokerHosts(List<Broker> brokers) {
  /** On a broker's pod, whose launcher may not read its Kubernetes node. */
  static final String EXTERNAL_IP = "castellan.dev/external-ip";

  static final BrokerHosts NONE = new BrokerHosts(List.of());

  private static final Set<Integer> POD_GONE =
      Set.of(
          HttpURLConnection.HTTP_NOT_FOUND,
          HttpURLConnection.HTTP_CONFLICT,
          MergePatches.UNPROCESSABLE);

  /**
   * A broker's scheduled pod.
   *
   * @param externalIp null if its Kubernetes node has none, or was not asked
   */
  record Broker(Pod pod, @Nullable String externalIp) {
    @Nullable String hostIp() {
      return pod.getStatus() == null ? null : pod.getStatus().getHostIP();
    }

    @Nullable String annotated() {
      return Annotations.get(pod, EXTERNAL_IP);
    }

    boolean needsAnnotation() {
      return externalIp != null && !externalIp.equals(annotated());
    }
  }

  static BrokerHosts read(OwnedResourceWriter objects, boolean withExternalIps) {
    return new BrokerHosts(
        objects.list(Pod.class).stream()
            .filter(pod -> "true".equals(pod.getMetadata().getLabels().get(Labels.BROKER)))
            .filter(pod -> pod.getSpec().getNodeName() != null)
            .sorted(Comparator.comparing(pod -> pod.getMetadata().getName()))
            .map(pod -> new Broker(pod, withExternalIps ? externalIp(objects.client(), pod) : null))
            .toList());
  }

  /** By node id, the pods that have been scheduled. */
  Map<Integer, String> podUids(List<ClusterNode> nodes) {
    Map<String, String> byName = new HashMap<>();
    brokers.forEach(
        broker ->
            byName.put(broker.pod().getMetadata().getName(), broker.pod().getMetadata().getUid()));
    return nodes.stream()
        .filter(node -> byName.containsKey(node.pod()))
        .collect(Collectors.toMap(ClusterNode::id, node -> byName.get(node.pod())));
  }

  /** Where clients of this listener reach the brokers. */
  Stream<String> of(ClientListener listener) {
    return distinct(
        brokers.stream().map(listener.usesExternalIp() ? Broker::externalIp : Broker::hostIp));
  }

  /** For a certificate: also what brokers that have not restarted yet may still advertise. */
  Stream<String> all() {
    return distinct(
        brokers.stream()
            .flatMap(
                broker -> Stream.of(broker.hostIp(), broker.externalIp(), broker.annotated())));
  }

  /** Whether a Kubernetes node's ExternalIP has changed under a broker. */
  boolean moved() {
    return brokers.stream()
        .anyMatch(broker -> broker.annotated() != null && broker.needsAnnotation());
  }

  /** Leaves out the pods whose address could change only with a restart. */
  BrokerHosts notAnnotated() {
    return new BrokerHosts(brokers.stream().filter(broker -> broker.annotated() == null).toList());
  }

  /** Why a broker cannot advertise an ExternalIP on this listener, fit for status. */
  Optional<String> problem(ClientListener listener) {
    return brokers.stream()
        .filter(broker -> listener.usesExternalIp() && broker.externalIp() == null)
        .findFirst()
        .map(
            broker ->
                "%s.nodeAddressType is ExternalIP, but the Kubernetes node %s of pod %s has no such address. Give it one, keep brokers off it, or use InternalIP or advertisedHost."
                    .formatted(
                        listener.field(),
                        broker.pod().getSpec().getNodeName(),
                        broker.pod().getMetadata().getName()));
  }

  /** Tells each pod its ExternalIP. Call it once the certificates name them. */
  void annotate(KubernetesClient client) {
    for (Broker broker : brokers.stream().filter(Broker::needsAnnotation).toList()) {
      try {
        // The uid keeps the patch off a successor of the same name, which may be on another node.
        MergePatches.metadata(
            client,
            broker.pod(),
            Map.of(
                "uid",
                broker.pod().getMetadata().getUid(),
                "annotations",
                Map.of(EXTERNAL_IP, Objects.requireNonNull(broker.externalIp()))));
      } catch (KubernetesClientException failure) {
        if (!POD_GONE.contains(failure.getCode())) {
          throw failure;
        }
      }
    }
  }

  private static @Nullable String externalIp(KubernetesClient client, Pod pod) {
    return Stream.ofNullable(client.nodes().withName(pod.getSpec().getNodeName()).get())
        .map(Node::getStatus)
        .filter(Objects::nonNull)
        .flatMap(status -> status.getAddresses().stream())
        .filter(address -> "ExternalIP".equals(address.getType()))
        .map(NodeAddress::getAddress)
        .findFirst()
        .orElse(null);
  }

  private static Stream<String> distinct(Stream<@Nullable String> addresses) {
    return addresses.filter(Objects::nonNull).distinct().sorted();
  }
}
