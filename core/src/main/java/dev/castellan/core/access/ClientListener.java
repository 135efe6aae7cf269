package dev.castellan.core.access;

import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.cluster.Listener;
import dev.castellan.crds.cluster.Listener.Authentication;
import dev.castellan.crds.cluster.Listener.Type;
import dev.castellan.crds.cluster.Tenant;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An entry of spec.listeners, with its defaults filled in.
 *
 * @param field its path in the resource, for messages
 */
public record ClientListener(String field, Listener spec) {
  static final String NODE_ID = "{nodeId}";
  private static final int HTTPS_PORT = 443;

  /** The cluster's listeners, unchecked. */
  public static List<ClientListener> of(KafkaClusterSpec cluster) {
    List<Listener> declared =
        Objects.requireNonNullElseGet(cluster.listeners(), () -> List.of(plain(cluster)));
    return IntStream.range(0, declared.size())
        .mapToObj(index -> new ClientListener("spec.listeners[" + index + "]", declared.get(index)))
        .toList();
  }

  /** The listener of a cluster that names none. It admits its own namespace and its tenants. */
  private static Listener plain(KafkaClusterSpec cluster) {
    List<NetworkPolicyPeer> peers = new ArrayList<>();
    peers.add(new NetworkPolicyPeer(null, null, new LabelSelector()));
    for (Tenant tenant : Objects.requireNonNullElse(cluster.tenants(), List.<Tenant>of())) {
      peers.add(new NetworkPolicyPeer(null, tenant.namespaceSelector(), null));
    }
    return new Listener("plain", 9092, null, null, null, null, null, null, peers);
  }

  public String name() {
    return spec.name();
  }

  public int port() {
    return spec.port();
  }

  public Type type() {
    return Objects.requireNonNullElse(spec.type(), Type.INTERNAL);
  }

  public Authentication authentication() {
    return Objects.requireNonNullElse(spec.authentication(), Authentication.NONE);
  }

  public boolean tls() {
    return Objects.requireNonNullElse(
        spec.tls(),
        authentication() == Authentication.MTLS || authentication() == Authentication.OAUTH);
  }

  /**
   * Its name in Kafka. The prefix leaves users free to call a listener "internal" or "controller".
   */
  public String kafkaName() {
    return kafkaName(name());
  }

  public static String kafkaName(String name) {
    return "CLIENT_" + name.toUpperCase(Locale.ROOT).replace('-', '_');
  }

  /**
   * Whether its Services have externalTrafficPolicy Local. A host that the user names for a node
   * port may lead to any Kubernetes node, so there it takes allowFrom to make that the default.
   */
  boolean keepsAddresses() {
    if (spec.externalTrafficPolicy() != null) {
      return spec.externalTrafficPolicy() == Listener.TrafficPolicy.LOCAL;
    }
    boolean ownHosts =
        spec.advertisedHost() != null
            || spec.bootstrapHost() != null
            || brokers().stream().anyMatch(broker -> broker.advertisedHost() != null);
    return type() == Type.LOADBALANCER
        || (type() == Type.NODEPORT && (!ownHosts || spec.allowFrom() != null));
  }

  /** The value of security.protocol. */
  public String protocol() {
    String transport = tls() ? "SSL" : "PLAINTEXT";
    return switch (authentication()) {
      case SCRAM_SHA_512, OAUTH -> "SASL_" + transport;
      case NONE, MTLS -> transport;
    };
  }

  public ListenerEndpoint bootstrap() {
    return new ListenerEndpoint(this, null);
  }

  public ListenerEndpoint broker(int nodeId) {
    return new ListenerEndpoint(this, nodeId);
  }

  /** Those of the brokers, then the bootstrap. */
  public List<ListenerEndpoint> endpoints(List<Integer> brokers) {
    return Stream.concat(brokers.stream().map(this::broker), Stream.of(bootstrap())).toList();
  }

  List<Listener.Broker> brokers() {
    return Objects.requireNonNullElse(spec.brokers(), List.of());
  }

  public List<Listener.ParentRef> parentRefs() {
    return Objects.requireNonNullElse(spec.parentRefs(), List.of());
  }

  /**
   * The port at which clients reach the proxy of a type with routes, unless advertisedPort differs.
   */
  int proxyPort() {
    return parentRefs().stream()
        .map(Listener.ParentRef::port)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(HTTPS_PORT);
  }

  /** Whether brokers without a host of their own advertise an address of their Kubernetes node. */
  public boolean usesNodeAddress() {
    return type() == Type.NODEPORT && spec.advertisedHost() == null;
  }

  public boolean usesExternalIp() {
    return usesNodeAddress() && spec.nodeAddressType() == Listener.NodeAddressType.EXTERNAL_IP;
  }

  public List<String> certificateNames() {
    return Objects.requireNonNullElse(spec.certificateNames(), List.of());
  }
}
