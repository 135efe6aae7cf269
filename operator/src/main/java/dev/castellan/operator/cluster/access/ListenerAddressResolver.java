package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.Address;
import dev.castellan.core.access.AdvertisedAddresses;
import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.ListenerEndpoint;
import dev.castellan.core.access.ListenerSettings;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Listener.Type;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Works out, from the Services, routes and pods as they are, where each node and listener is
 * reached.
 */
record ListenerAddressResolver(
    ClusterNames names,
    List<ClientListener> listeners,
    List<ClusterNode> nodes,
    ListenerServiceReconciler services,
    ListenerRouteReconciler routes,
    AdvertisedAddresses known,
    BrokerHosts brokers) {
  private static final Set<String> NODE_ADDRESSES =
      Set.of(ListenerSettings.HOST_IP, PodLayout.EXTERNAL_IP_HOST);

  /**
   * A new listener opens only when every broker has an address for it, so a slow load balancer
   * holds up nothing else.
   */
  List<ClientListener> open() {
    return listeners.stream()
        .filter(listener -> isServed(listener) || unaddressed(listener).isEmpty())
        .toList();
  }

  /** Why a listener cannot be reached yet, fit for status. */
  Optional<String> waitingFor() {
    List<String> pending = listeners.stream().flatMap(this::pendingServices).toList();
    if (!pending.isEmpty()) {
      return Optional.of(
          "spec.listeners: waiting for an address on the Services "
              + String.join(", ", pending)
              + ". Their Events say why; where no load balancer can be had, use type nodeport.");
    }
    return listeners.stream()
        .flatMap(listener -> routes.problem(listener).or(() -> brokers.problem(listener)).stream())
        .findFirst();
  }

  /** The Services of a listener that are still without an address. */
  private Stream<String> pendingServices(ClientListener listener) {
    if (listener.type().hasRoutes()) {
      return Stream.of();
    }
    Stream<ListenerEndpoint> bootstrap =
        listener.type() == Type.LOADBALANCER && bootstrap(listener).isEmpty()
            ? Stream.of(listener.bootstrap())
            : Stream.of();
    return Stream.concat(
            bootstrap, unaddressed(listener).stream().map(broker -> listener.broker(broker.id())))
        .map(endpoint -> endpoint.objectName(names));
  }

  /** What each node advertises. A broker that lacks an address for an open listener is left out. */
  AdvertisedAddresses addresses() {
    List<ClientListener> open = open();
    SortedMap<Integer, SortedMap<String, Address>> book = new TreeMap<>();
    for (ClusterNode node : nodes) {
      SortedMap<String, Address> addresses = new TreeMap<>();
      if (node.controller()) {
        addresses.put(
            ListenerSettings.CONTROLLER,
            new Address(names.podHost(node.pod()), ClusterNames.CONTROLLER_PORT));
      }
      if (node.broker()) {
        addresses.put(
            ListenerSettings.INTERNAL,
            new Address(names.podHost(node.pod()), ClusterNames.INTERNAL_PORT));
        open.forEach(
            listener ->
                advertised(listener, node)
                    .ifPresent(address -> addresses.put(listener.kafkaName(), address)));
      }
      if (!node.broker()
          || open.stream().allMatch(listener -> addresses.containsKey(listener.kafkaName()))) {
        book.put(node.id(), addresses);
      }
    }
    return (brokers.moved() ? known.revised() : known).with(book, brokers.podUids(nodes));
  }

  /** What clients put in bootstrap.servers; none while that is unknown. */
  List<Address> bootstrap(ClientListener listener) {
    ListenerEndpoint bootstrap = listener.bootstrap();
    Stream<String> hosts =
        bootstrap.host().isPresent()
            ? bootstrap.host().stream()
            : switch (listener.type()) {
              case INTERNAL -> Stream.of(names.bootstrapHost());
              case CLUSTER_IP -> Stream.of(serviceHost(bootstrap));
              case LOADBALANCER -> services.loadBalancer(bootstrap).stream();
              case NODEPORT -> nodePortHosts(listener).limit(3);
              case TLSROUTE, ROUTE, INGRESS -> routes.host(bootstrap).stream();
            };
    return hosts
        .flatMap(host -> port(bootstrap).map(port -> new Address(host, port)).stream())
        .toList();
  }

  /**
   * The names on the certificate of the internal listeners. The wildcard serves any pod, so scaling
   * needs no new one.
   */
  Set<String> internalHosts() {
    String bootstrap = names.bootstrapService();
    return Set.of(
        "localhost",
        names.headlessHost(),
        "*." + names.headlessHost(),
        "*." + names.headlessHost() + ".cluster.local",
        bootstrap,
        bootstrap + "." + names.namespace(),
        names.bootstrapHost(),
        names.bootstrapHost() + ".cluster.local");
  }

  /** The names on a listener's certificate. */
  Set<String> hosts(ClientListener listener) {
    Set<String> hosts = new TreeSet<>(internalHosts());
    hosts.addAll(listener.certificateNames());
    bootstrap(listener).forEach(address -> hosts.add(address.host()));
    services.loadBalancer(listener.bootstrap()).ifPresent(hosts::add);
    if (listener.usesNodeAddress()) {
      brokers.all().forEach(hosts::add);
    }
    AdvertisedAddresses addresses = addresses();
    for (ClusterNode broker : brokerNodes()) {
      Stream.of(advertised(listener, broker), addresses.findFormer(broker.id(), listener))
          .flatMap(Optional::stream)
          .map(Address::host)
          // The wildcard covers a pod's own name.
          .filter(host -> !host.equals(names.podHost(broker.pod())))
          .flatMap(host -> NODE_ADDRESSES.contains(host) ? brokers.all() : Stream.of(host))
          .forEach(hosts::add);
    }
    return hosts;
  }

  private Stream<String> nodePortHosts(ClientListener listener) {
    return brokerNodes().stream()
        .flatMap(
            broker ->
                listener
                    .broker(broker.id())
                    .host()
                    .map(Stream::of)
                    .orElseGet(() -> brokers.of(listener)))
        .distinct();
  }

  private List<ClusterNode> brokerNodes() {
    return nodes.stream().filter(ClusterNode::broker).toList();
  }

  private List<ClusterNode> unaddressed(ClientListener listener) {
    return brokerNodes().stream().filter(broker -> advertised(listener, broker).isEmpty()).toList();
  }

  private Optional<Address> advertised(ClientListener listener, ClusterNode broker) {
    ListenerEndpoint endpoint = listener.broker(broker.id());
    String nodeAddress =
        listener.usesExternalIp() ? PodLayout.EXTERNAL_IP_HOST : ListenerSettings.HOST_IP;
    Optional<String> host =
        switch (listener.type()) {
          case INTERNAL -> endpoint.host().or(() -> Optional.of(names.podHost(broker.pod())));
          case CLUSTER_IP -> endpoint.host().or(() -> Optional.of(serviceHost(endpoint)));
          case NODEPORT -> endpoint.host().or(() -> Optional.of(nodeAddress));
          case LOADBALANCER -> endpoint.host().or(() -> services.loadBalancer(endpoint));
          // Once a listener has clients, they are sent only to hosts that the proxy has accepted.
          case TLSROUTE, ROUTE, INGRESS ->
              routes
                  .host(endpoint)
                  .filter(any -> !isServed(listener) || routes.isAccepted(endpoint));
        };
    // While a deleted load balancer is made again, its broker keeps running as it is.
    return host.flatMap(name -> port(endpoint).map(port -> new Address(name, port)))
        .or(() -> known.find(broker.id(), listener).filter(any -> isServed(listener)));
  }

  /**
   * Whether the brokers have addresses for a listener, and can keep them for now. A Kubernetes
   * node's address is known to a broker only while its listener asks for one.
   */
  private boolean isServed(ClientListener listener) {
    return known.lists(listener)
        && (listener.usesNodeAddress()
            || NODE_ADDRESSES.stream()
                .noneMatch(host -> known.listenersAt(host).contains(listener.kafkaName())));
  }

  private Optional<Integer> port(ListenerEndpoint endpoint) {
    ClientListener listener = endpoint.listener();
    return endpoint
        .advertisedPort()
        .or(
            () ->
                listener.type() == Type.NODEPORT
                    ? services.nodePort(endpoint)
                    : Optional.of(listener.port()));
  }

  private String serviceHost(ListenerEndpoint endpoint) {
    return endpoint.objectName(names) + "." + names.namespace() + ".svc";
  }
}
