package dev.castellan.core.access;

import dev.castellan.core.marker.ClientText;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Listener.Authentication;
import dev.castellan.crds.cluster.Listener.Type;
import io.fabric8.kubernetes.api.model.networking.v1.IPBlock;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds what is wrong with spec.listeners before anything is changed. */
public final class ListenerValidation {
  private static final Set<Integer> RESERVED_PORTS =
      Set.of(
          ClusterNames.HEALTH_PORT,
          ClusterNames.GUARD_PORT,
          ClusterNames.CONTROLLER_PORT,
          ClusterNames.INTERNAL_PORT,
          ClusterNames.METRICS_PORT);
  private static final int MAX_SERVICE_NAME = 63;
  private static final int MAX_HOST = 253;
  private static final Pattern HOST =
      Pattern.compile(
          "[a-zA-Z0-9]([-a-zA-Z0-9.]*[a-zA-Z0-9])?|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]+");

  private ListenerValidation() {}

  /** One message per problem; none when the listeners can work on these brokers. */
  public static List<String> problems(
      ClusterNames names, List<ClientListener> listeners, List<Integer> brokers) {
    List<String> problems = new ArrayList<>();
    Set<String> takenNames = new HashSet<>();
    Set<Integer> takenPorts = new HashSet<>();
    for (ClientListener listener : listeners) {
      Consumer<String> report = problem -> problems.add(listener.field() + "." + problem);
      if (!takenNames.add(listener.name())) {
        report.accept(
            "name is " + listener.name() + ", like an earlier listener's. Rename one of them.");
      }
      if (RESERVED_PORTS.contains(listener.port())) {
        report.accept(
            "port is %s, but the nodes use 9088 to 9091 and 9404 themselves. Choose another port."
                .formatted(listener.port()));
      } else if (!takenPorts.add(listener.port())) {
        report.accept(
            "port is " + listener.port() + ", like an earlier listener's. Choose another port.");
      }
      checkSecurity(listener, report);
      checkAllowFrom(listener, report);
      checkHosts(listener, brokers, report);
      checkServices(names, listener, brokers, report);
    }
    return problems;
  }

  private static void checkSecurity(ClientListener listener, Consumer<String> report) {
    if (listener.type() != Type.INTERNAL) {
      if (listener.spec().tls() == null) {
        report.accept(
            "tls is missing, and this listener can be reached from outside Kubernetes. Set it to true, or to false if anyone on the way may read the traffic.");
      }
      if (listener.spec().authentication() == null) {
        report.accept(
            "authentication is missing, and this listener can be reached from outside Kubernetes. Set it to scram-sha-512 or mtls, or to none if anyone who reaches it may connect.");
      }
    }
    boolean mtls = listener.authentication() == Authentication.MTLS;
    if (mtls && !listener.tls()) {
      report.accept("tls is false, but mtls needs TLS. Set it to true.");
    }
    if (listener.spec().certificateSecret() != null && !listener.tls()) {
      report.accept("certificateSecret is set, but the listener has no TLS. Set tls to true.");
    }
    if (listener.spec().clientCaSecret() != null && !mtls) {
      report.accept(
          "clientCaSecret is set, but no client certificate is asked for. Set authentication to mtls.");
    }
    if (!listener.certificateNames().isEmpty()
        && (!listener.tls() || listener.spec().certificateSecret() != null)) {
      report.accept(
          "certificateNames is set, but the operator issues no certificate for this listener. Set tls to true and remove certificateSecret, or remove the names.");
    }
  }

  private static void checkAllowFrom(ClientListener listener, Consumer<String> report) {
    Stream.ofNullable(listener.spec().allowFrom())
        .flatMap(List::stream)
        .map(NetworkPolicyPeer::getIpBlock)
        .filter(Objects::nonNull)
        .forEach(block -> checkIpBlock(block, report));
  }

  private static void checkIpBlock(IPBlock block, Consumer<String> report) {
    List<String> unreadable =
        Stream.concat(Stream.of(block.getCidr()), block.getExcept().stream())
            .filter(cidr -> !AddressRanges.isCidr(cidr))
            .toList();
    for (String text : unreadable) {
      report.accept(
          "allowFrom has an ipBlock with "
              + ClientText.quote(Objects.requireNonNullElse(text, ""))
              + ", which is no CIDR. Write a range such as 203.0.113.0/24, or 203.0.113.7/32 for one address.");
    }
    for (String except : block.getExcept()) {
      if (unreadable.isEmpty() && !AddressRanges.isInside(except, block.getCidr())) {
        report.accept(
            "allowFrom excepts %s, which is not inside %s. Correct or remove it."
                .formatted(except, block.getCidr()));
      }
    }
  }

  private static void checkHosts(
      ClientListener listener, List<Integer> brokers, Consumer<String> report) {
    Optional<String> first = listener.advertisedHost(0);
    if (first.isPresent()) {
      checkHost("advertisedHost", first.get(), report);
      if (listener.type() != Type.NODEPORT
          && brokers.size() > 1
          && listener.advertisedHost(1).equals(first)) {
        report.accept(
            "advertisedHost gives every broker the same address, so clients could not tell them apart. Put {nodeId} in it.");
      }
    }
    if (listener.spec().nodeAddressType() != null && !listener.usesNodeAddress()) {
      report.accept(
          "nodeAddressType is set, but only a nodeport listener without advertisedHost advertises a Kubernetes node's address. Remove one of them, or set type to nodeport.");
    }
    Optional.ofNullable(listener.spec().bootstrapHost())
        .ifPresent(host -> checkHost("bootstrapHost", host, report));
    listener
        .certificateNames()
        .forEach(name -> checkHost("certificateNames", name.replaceFirst("^\\*\\.", ""), report));
  }

  private static void checkHost(String field, String host, Consumer<String> report) {
    if (host.length() > MAX_HOST
        || !HOST.matcher(host).matches()
        || host.contains("..")
        || host.equals("0.0.0.0")) {
      report.accept(
          field
              + " must hold a DNS name or an IP address, with no scheme, port or space. Correct it.");
    }
  }

  private static void checkServices(
      ClusterNames names, ClientListener listener, List<Integer> brokers, Consumer<String> report) {
    if (listener.type() == Type.INTERNAL) {
      if (!listener.serviceAnnotations("").isEmpty()) {
        report.accept(
            "serviceAnnotations is set, but an internal listener has no Service of its own. Set type to nodeport or loadbalancer, or remove them.");
      }
      if (listener.spec().externalTrafficPolicy() != null) {
        report.accept(
            "externalTrafficPolicy is set, but an internal listener has no Service of its own. Set type to nodeport or loadbalancer, or remove it.");
      }
      return;
    }
    Stream.concat(Stream.of("bootstrap"), brokers.stream().map(String::valueOf))
        .map(target -> listener.service(names, target))
        .filter(service -> service.length() > MAX_SERVICE_NAME)
        .findFirst()
        .map("name is too long: the Service %s may have 63 characters. Shorten it."::formatted)
        .ifPresent(report);
  }
}
