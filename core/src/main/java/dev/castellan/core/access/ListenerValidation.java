package dev.castellan.core.access;

import dev.castellan.core.marker.ClientText;
import dev.castellan.crds.Api;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Listener;
import dev.castellan.crds.cluster.Listener.Authentication;
import dev.castellan.crds.cluster.Listener.Type;
import io.fabric8.kubernetes.api.model.networking.v1.IPBlock;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
      checkFieldsOfOtherTypes(listener, report);
      checkServiceNames(names, listener, brokers, report);
    }
    problems.addAll(ListenerAddressValidation.problems(listeners, brokers));
    return problems;
  }

  private static void checkSecurity(ClientListener listener, Consumer<String> report) {
    if (listener.type() != Type.INTERNAL) {
      if (listener.type().hasRoutes() && !Boolean.TRUE.equals(listener.spec().tls())) {
        report.accept(
            "tls must be true, since the proxy finds the broker by the host name in the client's TLS handshake. Set it.");
      } else if (listener.spec().tls() == null) {
        report.accept(
            "tls is missing, and this listener can be reached from outside Kubernetes. Set it to true, or to false if anyone on the way may read the traffic.");
      }
      if (listener.spec().authentication() == null) {
        report.accept(
            "authentication is missing, and this listener can be reached from outside Kubernetes. Set it to scram-sha-512, mtls or oauth, or to none if anyone who reaches it may connect.");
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

  /** A field that only some types of listener use. */
  private record TypedField(String path, @Nullable Object value, Set<Type> types) {
    boolean isSet() {
      return value != null && !value.equals(Map.of());
    }
  }

  private static void checkFieldsOfOtherTypes(ClientListener listener, Consumer<String> report) {
    Listener spec = listener.spec();
    Set<Type> services = EnumSet.complementOf(EnumSet.of(Type.INTERNAL));
    Set<Type> routes = EnumSet.of(Type.TLSROUTE, Type.ROUTE, Type.INGRESS);
    Set<Type> nodePort = EnumSet.of(Type.NODEPORT);
    Set<Type> balancer = EnumSet.of(Type.LOADBALANCER);
    List<TypedField> fields =
        new ArrayList<>(
            List.of(
                new TypedField("serviceAnnotations", spec.serviceAnnotations(), services),
                new TypedField("serviceLabels", spec.serviceLabels(), services),
                new TypedField("bootstrapAnnotations", spec.bootstrapAnnotations(), services),
                new TypedField("bootstrapLabels", spec.bootstrapLabels(), services),
                new TypedField("routeAnnotations", spec.routeAnnotations(), routes),
                new TypedField("routeLabels", spec.routeLabels(), routes),
                new TypedField("nodePort", spec.nodePort(), nodePort),
                new TypedField("loadBalancerIP", spec.loadBalancerIP(), balancer),
                new TypedField("parentRefs", spec.parentRefs(), EnumSet.of(Type.TLSROUTE)),
                new TypedField(
                    "className", spec.className(), EnumSet.of(Type.LOADBALANCER, Type.INGRESS)),
                new TypedField(
                    "externalTrafficPolicy",
                    spec.externalTrafficPolicy(),
                    EnumSet.of(Type.NODEPORT, Type.LOADBALANCER))));
    for (int index = 0; index < listener.brokers().size(); index++) {
      Listener.Broker broker = listener.brokers().get(index);
      String path = "brokers[" + index + "].";
      fields.add(new TypedField(path + "nodePort", broker.nodePort(), nodePort));
      fields.add(new TypedField(path + "loadBalancerIP", broker.loadBalancerIP(), balancer));
      fields.add(new TypedField(path + "annotations", broker.annotations(), services));
      fields.add(new TypedField(path + "labels", broker.labels(), services));
    }
    for (TypedField field : fields) {
      if (field.isSet() && !field.types().contains(listener.type())) {
        report.accept(
            "%s is set, but has no effect with the type %s. Set type to %s, or remove it."
                .formatted(
                    field.path(),
                    listener.type().text(),
                    field.types().stream().map(Type::text).collect(Collectors.joining(" or "))));
      } else if (field.path().matches(".*[lL]abels") && field.value() instanceof Map<?, ?> labels) {
        labels.keySet().stream()
            .map(String::valueOf)
            .filter(key -> key.startsWith(Api.GROUP + "/") || key.equals(Labels.MANAGED_BY))
            .forEach(
                key ->
                    report.accept(
                        "%s has %s, which is the operator's own. Remove it."
                            .formatted(field.path(), ClientText.quote(key))));
      }
    }
    if (listener.type() == Type.TLSROUTE && listener.parentRefs().isEmpty()) {
      report.accept(
          "parentRefs is missing. Name a Gateway that has a TLS listener in Passthrough mode.");
    }
    if (spec.nodeAddressType() != null && !listener.usesNodeAddress()) {
      report.accept(
          "nodeAddressType is set, but only a nodeport listener without advertisedHost advertises a Kubernetes node's address. Remove one of them, or set type to nodeport.");
    }
  }

  private static void checkServiceNames(
      ClusterNames names, ClientListener listener, List<Integer> brokers, Consumer<String> report) {
    if (listener.type() == Type.INTERNAL) {
      return;
    }
    listener.endpoints(brokers).stream()
        .map(endpoint -> endpoint.objectName(names))
        .filter(service -> service.length() > MAX_SERVICE_NAME)
        .findFirst()
        .map("name is too long: the Service %s may have 63 characters. Shorten it."::formatted)
        .ifPresent(report);
  }
}
