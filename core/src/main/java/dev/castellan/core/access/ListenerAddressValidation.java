package dev.castellan.core.access;

import dev.castellan.core.text.DnsLabels;
import dev.castellan.crds.cluster.Listener.Type;
import inet.ipaddr.IPAddressString;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the hosts and ports in spec.listeners that are malformed, missing or given twice. */
final class ListenerAddressValidation {
  private static final int MAX_HOST = 253;
  private static final String IPV6 = "[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]+";
  private static final Pattern HOST =
      Pattern.compile("[a-zA-Z0-9]([-a-zA-Z0-9.]*[a-zA-Z0-9])?|" + IPV6);
  private static final Pattern IP = Pattern.compile("(\\d+\\.){3}\\d+|" + IPV6);

  /** Java's client puts no name in its TLS handshake for an IP address or a host without a dot. */
  private static final Pattern ROUTE_HOST =
      Pattern.compile("(?![0-9.]+$)" + DnsLabels.PATTERN + "(\\." + DnsLabels.PATTERN + ")+");

  private final List<Integer> brokers;

  /** A set, since a field with {nodeId} is wrong for every broker alike. */
  private final Set<String> problems = new LinkedHashSet<>();

  private final Map<Integer, String> nodePorts = new HashMap<>();
  private final Map<List<Object>, String> routeHosts = new HashMap<>();

  private ListenerAddressValidation(List<Integer> brokers) {
    this.brokers = brokers.stream().sorted().toList();
  }

  static List<String> problems(List<ClientListener> listeners, List<Integer> brokers) {
    var validation = new ListenerAddressValidation(brokers);
    listeners.forEach(validation::check);
    return List.copyOf(validation.problems);
  }

  private void check(ClientListener listener) {
    checkIds(listener);
    for (String name : listener.certificateNames()) {
      checkHost(listener.field() + ".certificateNames", name.replaceFirst("^\\*\\.", ""));
    }
    Map<String, String> balancers = new HashMap<>();
    for (ListenerEndpoint endpoint : listener.endpoints(brokers)) {
      boolean wellFormed =
          endpoint.host().map(host -> checkHost(endpoint.hostField(), host)).orElse(true);
      if (wellFormed && listener.type().hasRoutes()) {
        checkRouteHost(endpoint);
      }
      endpoint
          .nodePort()
          .ifPresent(port -> checkUnique(nodePorts, port, endpoint.field("nodePort")));
      endpoint
          .loadBalancerIp()
          .ifPresent(ip -> checkBalancer(balancers, ip, endpoint.field("loadBalancerIP")));
    }
    if (!listener.type().hasRoutes()) {
      checkBrokersDiffer(listener);
    }
  }

  /**
   * A list that covers every broker may also hold those that have left or are yet to come. In any
   * other, an unknown id is likely meant for a broker that now goes without its settings.
   */
  private void checkIds(ClientListener listener) {
    List<Integer> ids = listener.brokers().stream().map(broker -> broker.id()).toList();
    Set<Integer> seen = new HashSet<>();
    boolean coversAll = ids.containsAll(brokers);
    for (int index = 0; index < ids.size(); index++) {
      String start = "%s.brokers[%d].id is %d".formatted(listener.field(), index, ids.get(index));
      if (!seen.add(ids.get(index))) {
        problems.add(start + ", like an earlier entry's. Merge the two.");
      } else if (!coversAll && !brokers.contains(ids.get(index))) {
        problems.add(
            start + ", but the brokers of spec.pools are " + brokers + ". Correct or remove it.");
      }
    }
  }

  private boolean checkHost(String field, String host) {
    boolean valid =
        host.length() <= MAX_HOST
            && HOST.matcher(host).matches()
            && !host.contains("..")
            && !host.equals("0.0.0.0");
    if (!valid) {
      problems.add(
          field
              + " must hold a DNS name or an IP address, with no scheme, port or space. Correct it.");
    }
    return valid;
  }

  private void checkRouteHost(ListenerEndpoint endpoint) {
    ClientListener listener = endpoint.listener();
    String host = endpoint.host().orElse(null);
    if (host == null) {
      if (listener.type() != Type.ROUTE) {
        problems.add(missingHost(endpoint));
      }
    } else if (!ROUTE_HOST.matcher(host).matches()) {
      problems.add(
          endpoint.hostField()
              + " must hold a lower-case DNS name with a dot, since the proxy finds the broker by that name. Correct it.");
    } else {
      String className = Objects.requireNonNullElse(listener.spec().className(), "");
      List<Object> proxyAndHost = List.of(listener.type(), listener.parentRefs(), className, host);
      String earlier = routeHosts.putIfAbsent(proxyAndHost, endpoint.hostField());
      if (endpoint.hostField().equals(earlier)) {
        problems.add(sameForAll(earlier));
      } else if (earlier != null) {
        problems.add(
            "%s gives the host %s, as %s does, but each route needs its own. Change one of them."
                .formatted(endpoint.hostField(), host, earlier));
      }
    }
  }

  private String missingHost(ListenerEndpoint endpoint) {
    if (endpoint.nodeId() == null) {
      return endpoint.hostField() + " is missing. Set it to a DNS name that leads to the proxy.";
    }
    List<Integer> without =
        brokers.stream().filter(id -> endpoint.listener().broker(id).host().isEmpty()).toList();
    return "%s is missing, and the brokers %s have none of their own. Set it to a DNS name with {nodeId} that leads to the proxy. A broker that is being removed needs its host until it is gone."
        .formatted(endpoint.hostField(), without);
  }

  private void checkBalancer(Map<String, String> taken, String ip, String field) {
    if (IP.matcher(ip).matches() && new IPAddressString(ip).isIPAddress()) {
      checkUnique(taken, ip, field);
    } else {
      problems.add(field + " must hold an IP address. Correct it.");
    }
  }

  private <T> void checkUnique(Map<T, String> taken, T value, String field) {
    String earlier = taken.putIfAbsent(value, field);
    if (earlier != null) {
      problems.add(
          "%s is %s, as %s is, but each Service needs its own. Change one of them."
              .formatted(field, value, earlier));
    }
  }

  /** Leaves out the brokers to which Kubernetes gives a host or a port of their own. */
  private void checkBrokersDiffer(ClientListener listener) {
    boolean nodePort = listener.type() == Type.NODEPORT;
    Map<Address, ListenerEndpoint> taken = new HashMap<>();
    for (int id : brokers) {
      ListenerEndpoint broker = listener.broker(id);
      // Two brokers may run on one Kubernetes node.
      Optional<String> host = broker.host().or(() -> nodePort ? Optional.of("") : Optional.empty());
      Optional<Integer> port =
          broker
              .advertisedPort()
              .or(() -> nodePort ? Optional.empty() : Optional.of(listener.port()));
      if (host.isEmpty() || port.isEmpty()) {
        continue;
      }
      ListenerEndpoint earlier =
          taken.putIfAbsent(new Address(host.get().toLowerCase(Locale.ROOT), port.get()), broker);
      if (earlier == null) {
        continue;
      }
      problems.add(
          broker.host().isPresent() && earlier.hostField().equals(broker.hostField())
              ? sameForAll(broker.hostField())
              : "%s gives the brokers %d and %d the same address, so clients could not tell them apart. Give each its own advertisedHost or advertisedPort in brokers."
                  .formatted(listener.field(), earlier.nodeId(), id));
    }
  }

  private static String sameForAll(String field) {
    return field
        + " gives every broker the same address, so clients could not tell them apart. Put {nodeId} in it.";
  }
}
