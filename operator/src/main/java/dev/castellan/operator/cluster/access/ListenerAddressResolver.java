package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.Address;
import dev.castellan.core.access.AdvertisedAddresses;
import dev.castellan.core.access.ClientListener;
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

/** Works out, from the Services and pods as they are, where each node and listener is reached. */
record ListenerAddressResolver(
    ClusterNames names,
    List<ClientListener> listeners,
    List<ClusterNode> nodes,
    ListenerServiceReconciler services,
    AdvertisedAddresses known,
    BrokerHosts brokers) {

  /**
   * A new listener opens only when every broker has an address for it, so a slow load balancer
   * holds up nothing else.
   */
  List<ClientListener> open() {
    return listeners.stream()
        .filter(listener -> known.lists(listener) || unaddressed(listener).isEmpty())
        .toList();
  }

  /** The Services of a listener that are still without an address. */
  Stream<String> pendingServices(ClientListener listener) {
    Stream<String> bootstrap =
        listener.type() == Type.LOADBALANCER && bootstrap(listener).isEmpty()
            ? Stream.of(ListenerServiceReconciler.BOOTSTRAP)
            : Stream.of();
    return Stream.concat(
            bootstrap, unaddressed(listener).stream().map(broker -> Integer.toString(broker.id())))
        .map(target -> listener.service(names, target));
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
    return (brokers.moved() ? known.revised() : known).with(book);
  }

  /** What clients put in bootstrap.servers; none while that is unknown. */
  List<Address> bootstrap(ClientListener listener) {
    Optional<Integer> port =
        listener.type() == Type.NODEPORT
            ? services.nodePort(listener, ListenerServiceReconciler.BOOTSTRAP)
            : Optional.of(listener.port());
    String override = listener.spec().bootstrapHost();
    Stream<String> hosts =
        override != null
            ? Stream.of(override)
            : switch (listener.type()) {
              case INTERNAL -> Stream.of(names.bootstrapHost());
              case LOADBALANCER ->
                  services.loadBalancer(listener, ListenerServiceReconciler.BOOTSTRAP).stream();
              case NODEPORT -> brokerHosts(listener).limit(3);
              default -> Stream.empty();
            };
    return hosts.flatMap(host -> port.map(number -> new Address(host, number)).stream()).toList();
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
    services.loadBalancer(listener, ListenerServiceReconciler.BOOTSTRAP).ifPresent(hosts::add);
    if (listener.usesNodeAddress()) {
      brokers.all().forEach(hosts::add);
    } else if (listener.type() != Type.INTERNAL || listener.spec().advertisedHost() != null) {
      brokerHosts(listener).forEach(hosts::add);
    }
    return hosts;
  }

  private Stream<String> brokerHosts(ClientListener listener) {
    return listener.usesNodeAddress()
        ? brokers.of(listener)
        : nodes.stream()
            .filter(ClusterNode::broker)
            .flatMap(broker -> advertised(listener, broker).stream())
            .map(Address::host)
            .distinct();
  }

  private List<ClusterNode> unaddressed(ClientListener listener) {
    return nodes.stream()
        .filter(ClusterNode::broker)
        .filter(broker -> advertised(listener, broker).isEmpty())
        .toList();
  }

  private Optional<Address> advertised(ClientListener listener, ClusterNode broker) {
    String target = Integer.toString(broker.id());
    Optional<String> override = listener.advertisedHost(broker.id());
    String nodeAddress =
        listener.usesExternalIp() ? PodLayout.EXTERNAL_IP_HOST : ListenerSettings.HOST_IP;
    Optional<Address> found =
        switch (listener.type()) {
          case INTERNAL ->
              Optional.of(
                  new Address(override.orElse(names.podHost(broker.pod())), listener.port()));
          case NODEPORT ->
              services
                  .nodePort(listener, target)
                  .map(port -> new Address(override.orElse(nodeAddress), port));
          case LOADBALANCER ->
              override
                  .or(() -> services.loadBalancer(listener, target))
                  .map(host -> new Address(host, listener.port()));
          default -> Optional.empty();
        };
    // While a deleted load balancer is made again, its broker keeps running as it is.
    return found.or(() -> known.find(broker.id(), listener));
  }
}
