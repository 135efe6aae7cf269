package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.Address;
import dev.castellan.core.access.AdvertisedAddresses;
import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.ListenerAccess;
import dev.castellan.core.access.ListenerEndpoint;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Listener.Type;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.ServicePort;
import io.fabric8.kubernetes.api.model.ServicePortBuilder;
import io.fabric8.kubernetes.api.model.ServiceSpecBuilder;
import io.fabric8.kubernetes.api.model.ServiceStatus;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Services through which clients reach a cluster. */
final class ListenerServiceReconciler {
  private static final Logger LOG = LoggerFactory.getLogger(ListenerServiceReconciler.class);

  /**
   * Marks the Services and routes of a listener, so that those of a removed listener or broker are
   * found.
   */
  static final String LISTENER_LABEL = "castellan.dev/listener";

  /** On a Service that a route leads to: the listener's type, which tells the route's kind. */
  private static final String ROUTE_LABEL = "castellan.dev/route-type";

  /** Longer than a listener's name can be. */
  private static final String FORMER_PORT = "castellan-former";

  private final OwnedResourceWriter objects;
  private final ClusterNames names;
  private final ClientAccess clients;
  private final List<ClientListener> listeners;
  private final AdvertisedAddresses known;
  private final Map<Integer, String> brokerPods = new TreeMap<>();
  private final Map<String, ListenerEndpoint> wanted = new LinkedHashMap<>();
  private final Map<String, Service> existing = new HashMap<>();
  private final Map<String, Service> ensured = new HashMap<>();

  /**
   * Reads the Services, and writes nothing.
   *
   * @throws SpecRefusedException if one would take the node port of another
   */
  ListenerServiceReconciler(
      OwnedResourceWriter objects,
      ClusterNames names,
      ClientAccess clients,
      List<ClientListener> listeners,
      List<ClusterNode> nodes,
      AdvertisedAddresses known) {
    this.objects = objects;
    this.names = names;
    this.clients = clients;
    this.listeners = listeners;
    this.known = known;
    nodes.stream()
        .filter(ClusterNode::broker)
        .forEach(node -> brokerPods.put(node.id(), node.pod()));
    listeners.stream()
        .filter(listener -> listener.type() != Type.INTERNAL)
        .flatMap(listener -> listener.endpoints(List.copyOf(brokerPods.keySet())).stream())
        .forEach(endpoint -> wanted.put(endpoint.objectName(names), endpoint));
    objects
        .list(Service.class)
        .forEach(service -> existing.put(service.getMetadata().getName(), service));
    wanted.values().forEach(this::checkNodePortIsFree);
  }

  /** Every address that has a Service of its own. */
  Collection<ListenerEndpoint> endpoints() {
    return wanted.values();
  }

  /** The types of listener that may have routes from an earlier spec. */
  Stream<Type> typesWithRoutes() {
    return Stream.of(Type.values())
        .filter(
            type ->
                existing.values().stream()
                    .anyMatch(
                        service ->
                            type.text()
                                .equals(service.getMetadata().getLabels().get(ROUTE_LABEL))));
  }

  /** Creates, corrects and removes the Services. */
  void ensure() {
    // Fixed node ports come first, or Kubernetes could hand one to another Service. Brokers come
    // before the bootstrap, which has no way to keep its old port if a later one is refused.
    wanted.values().stream()
        .sorted(
            Comparator.comparing((ListenerEndpoint endpoint) -> endpoint.nodePort().isEmpty())
                .thenComparing(endpoint -> endpoint.nodeId() == null))
        .forEach(this::ensureExternal);
    ensureBootstrap();
    existing.values().stream().filter(this::isUnwanted).forEach(this::delete);
  }

  Optional<Integer> nodePort(ListenerEndpoint endpoint) {
    return nodePorts(ensured.get(endpoint.objectName(names))).stream().findFirst();
  }

  /** The host of a Service's load balancer. */
  Optional<String> loadBalancer(ListenerEndpoint endpoint) {
    return Optional.ofNullable(ensured.get(endpoint.objectName(names)))
        .map(Service::getStatus)
        .map(ServiceStatus::getLoadBalancer)
        .flatMap(balancer -> balancer.getIngress().stream().findFirst())
        .map(ingress -> ingress.getHostname() != null ? ingress.getHostname() : ingress.getIp());
  }

  private void checkNodePortIsFree(ListenerEndpoint endpoint) {
    Optional<Service> holder = holderOfNodePort(endpoint).filter(service -> !isUnwanted(service));
    if (holder.isPresent()) {
      throw new SpecRefusedException(
          "%s is %d, which the Service %s still has. Give that one a free port first, and let its broker restart."
              .formatted(
                  endpoint.field("nodePort"),
                  endpoint.nodePort().orElseThrow(),
                  holder.get().getMetadata().getName()));
    }
  }

  /** Another of the cluster's Services that has the node port which this one asks for. */
  private Optional<Service> holderOfNodePort(ListenerEndpoint endpoint) {
    return endpoint
        .nodePort()
        .flatMap(
            port ->
                existing.values().stream()
                    .filter(
                        service ->
                            !service.getMetadata().getName().equals(endpoint.objectName(names)))
                    .filter(service -> nodePorts(service).contains(port))
                    .findFirst());
  }

  private boolean isUnwanted(Service service) {
    return service.getMetadata().getLabels().containsKey(LISTENER_LABEL)
        && !wanted.containsKey(service.getMetadata().getName());
  }

  private void delete(Service service) {
    if (!service.isMarkedForDeletion()) {
      objects.client().resource(service).delete();
    }
  }

  private Map<String, String> allBrokers() {
    return Map.of(Labels.CLUSTER, names.cluster(), Labels.BROKER, "true");
  }

  private void ensureBootstrap() {
    ServiceSpecBuilder spec =
        new ServiceSpecBuilder()
            .withType("ClusterIP")
            .withSelector(allBrokers())
            .withPublishNotReadyAddresses(false);
    listeners.forEach(listener -> spec.addToPorts(port(listener.name(), listener.port(), null)));
    // Longer than a listener's name can be.
    spec.addToPorts(port("castellan-internal", ClusterNames.INTERNAL_PORT, null));
    String name = names.bootstrapService();
    objects.apply(
        new ServiceBuilder()
            .withMetadata(objects.owner().metadata(name).build())
            .withSpec(spec.build())
            .build(),
        current(name));
  }

  private void ensureExternal(ListenerEndpoint endpoint) {
    ClientListener listener = endpoint.listener();
    Service current = current(endpoint.objectName(names));
    List<Integer> held = nodePorts(current);
    if (listener.type() != Type.NODEPORT) {
      boolean keepsPort = listener.type() == Type.LOADBALANCER && !held.isEmpty();
      apply(endpoint, current, keepsPort ? held.get(0) : null, null);
      return;
    }
    Integer nodeId = endpoint.nodeId();
    List<Integer> advertised =
        nodeId == null
            ? List.of()
            : known.inUse(nodeId, listener).stream().map(Address::port).toList();
    Optional<Integer> latest = advertised.stream().reduce((older, newer) -> newer);
    Optional<Integer> port =
        endpoint
            .nodePort()
            .or(() -> latest.filter(held::contains))
            .or(() -> held.stream().findFirst());
    if (port.isEmpty()) {
      recreate(
          endpoint,
          current,
          latest
              .filter(last -> endpoint.advertisedPort().isEmpty() && last != listener.port())
              .orElse(null));
      return;
    }
    Optional<Integer> former =
        advertised.stream()
            .filter(held::contains)
            .filter(old -> !old.equals(port.get()))
            .findFirst();
    holderOfNodePort(endpoint).ifPresent(this::delete);
    try {
      apply(endpoint, current, port.get(), former.orElse(null));
    } catch (SpecRefusedException refused) {
      if (endpoint.nodePort().isPresent() && refused.outcome().message().contains(".nodePort")) {
        throw new SpecRefusedException(
            "%s is %d, which is taken or not in the range of node ports. %s"
                .formatted(endpoint.field("nodePort"), port.get(), refused.getMessage()));
      }
      throw refused;
    }
  }

  /**
   * @param advertised the node port that the broker advertises, to ask for again if its Service was
   *     deleted or changed
   */
  private void recreate(
      ListenerEndpoint endpoint, @Nullable Service current, @Nullable Integer advertised) {
    if (advertised != null) {
      try {
        apply(endpoint, current, advertised, null);
        return;
      } catch (SpecRefusedException taken) {
        LOG.warn(
            "The node port {} of the Service {} is taken; its broker will restart with a new one",
            advertised,
            endpoint.objectName(names));
      }
    }
    apply(endpoint, current, null, null);
  }

  /**
   * @param formerPort a second node port, which the broker advertises until it restarts
   */
  private void apply(
      ListenerEndpoint endpoint,
      @Nullable Service current,
      @Nullable Integer nodePort,
      @Nullable Integer formerPort) {
    ClientListener listener = endpoint.listener();
    ServiceSpecBuilder spec =
        spec(endpoint).addToPorts(port(listener.name(), listener.port(), nodePort));
    if (formerPort != null) {
      // Each port of a Service needs a number of its own, and no listener has this one.
      spec.addToPorts(
          new ServicePortBuilder(port(FORMER_PORT, listener.port(), formerPort))
              .withPort(ClusterNames.HEALTH_PORT)
              .build());
    }
    ObjectMetaBuilder metadata =
        objects
            .owner()
            .metadata(endpoint.objectName(names))
            .addToLabels(endpoint.serviceLabels())
            .addToLabels(LISTENER_LABEL, listener.name())
            .addToAnnotations(endpoint.serviceAnnotations());
    if (listener.type().hasRoutes()) {
      metadata.addToLabels(ROUTE_LABEL, listener.type().text());
    }
    Service service =
        new ServiceBuilder().withMetadata(metadata.build()).withSpec(spec.build()).build();
    ensured.put(endpoint.objectName(names), objects.apply(service, current, listener.field()));
  }

  private ServiceSpecBuilder spec(ListenerEndpoint endpoint) {
    ClientListener listener = endpoint.listener();
    String pod = endpoint.nodeId() == null ? null : brokerPods.get(endpoint.nodeId());
    ServiceSpecBuilder spec =
        new ServiceSpecBuilder()
            .withSelector(
                pod == null ? allBrokers() : Map.of("statefulset.kubernetes.io/pod-name", pod))
            // Kafka sends clients to a broker as soon as it leads, which can be before its pod is
            // ready.
            .withPublishNotReadyAddresses(pod != null);
    if (listener.type() != Type.NODEPORT && listener.type() != Type.LOADBALANCER) {
      return spec.withType("ClusterIP");
    }
    ListenerAccess access = clients.of(listener);
    return spec.withType(listener.type() == Type.NODEPORT ? "NodePort" : "LoadBalancer")
        .withExternalTrafficPolicy(access.keepsAddresses() ? "Local" : "Cluster")
        .withLoadBalancerSourceRanges(access.sourceRanges())
        .withLoadBalancerIP(endpoint.loadBalancerIp().orElse(null))
        .withLoadBalancerClass(listener.spec().className());
  }

  private @Nullable Service current(String name) {
    return existing.containsKey(name) ? existing.get(name) : objects.get(Service.class, name);
  }

  /** A former port comes last. */
  private static List<Integer> nodePorts(@Nullable Service service) {
    return Stream.ofNullable(service)
        .flatMap(found -> found.getSpec().getPorts().stream())
        .sorted(Comparator.comparing(port -> FORMER_PORT.equals(port.getName())))
        .map(ServicePort::getNodePort)
        .filter(Objects::nonNull)
        .toList();
  }

  private static ServicePort port(String name, int port, @Nullable Integer nodePort) {
    return new ServicePortBuilder()
        .withName(name)
        .withProtocol("TCP")
        .withPort(port)
        .withTargetPort(new IntOrString(port))
        .withNodePort(nodePort)
        .build();
  }
}
