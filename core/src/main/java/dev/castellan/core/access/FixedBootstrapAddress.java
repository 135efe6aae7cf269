package dev.castellan.core.access;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.castellan.core.marker.ClientText;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Listener;
import dev.castellan.crds.cluster.Listener.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the spec fixes of the way to a listener's bootstrap address. Clients learn of a broker's new
 * address by themselves, but have this one in their settings. It is part of the stored state.
 *
 * @param host that of the bootstrap route, or the address asked of the load balancer
 * @param proxies the Gateways or the IngressClass, in words
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record FixedBootstrapAddress(
    @Nullable Integer nodePort, @Nullable String host, List<String> proxies) {
  private static final FixedBootstrapAddress NONE =
      new FixedBootstrapAddress(null, null, List.of());

  /** Null if the spec fixes nothing. */
  static @Nullable FixedBootstrapAddress of(ClientListener listener) {
    Listener spec = listener.spec();
    List<String> proxies =
        listener.type() == Type.INGRESS
            ? List.of(
                spec.className() == null
                    ? "the default IngressClass"
                    : "the IngressClass " + ClientText.escape(spec.className()))
            : listener.parentRefs().stream().map(FixedBootstrapAddress::describe).toList();
    String host = listener.type().hasRoutes() ? spec.bootstrapHost() : spec.loadBalancerIP();
    FixedBootstrapAddress fixed = new FixedBootstrapAddress(spec.nodePort(), host, proxies);
    return fixed.equals(NONE) ? null : fixed;
  }

  private static FixedBootstrapAddress of(ListenerAccess listener) {
    return Objects.requireNonNullElse(listener.bootstrap(), NONE);
  }

  /** How the address moves, in words, for a listener that keeps its name, port and type. */
  static List<String> changes(ListenerAccess old, ListenerAccess next, KafkaCluster cluster) {
    return next.name().equals(old.name()) && next.type() == old.type()
        ? of(next).changesFrom(of(old), old.type(), published(cluster, old.name()))
        : List.of();
  }

  /**
   * @param published the listener's bootstrap servers, since writing down what Kubernetes has
   *     chosen moves nothing
   */
  private List<String> changesFrom(FixedBootstrapAddress old, Type type, String published) {
    List<String> changes = new ArrayList<>();
    if (moves(old.nodePort, nodePort, port -> published.endsWith(":" + port))) {
      changes.add("moves its bootstrap address to the node port " + nodePort);
    }
    if (moves(old.host, host, name -> published.replaceAll("[\\[\\]]|:\\d+$", "").equals(name))) {
      changes.add("moves its bootstrap address to " + host);
    }
    // A node port or a route's host stays as it is, but a load balancer may get another address.
    if (type == Type.LOADBALANCER && old.host != null && host == null) {
      changes.add("gives up its bootstrap address " + old.host);
    }
    old.proxies.stream()
        .filter(proxy -> !proxies.contains(proxy))
        .forEach(proxy -> changes.add("is no longer reached through " + proxy));
    return changes;
  }

  private static <T> boolean moves(@Nullable T from, @Nullable T to, Predicate<T> isPublished) {
    return to != null && (from == null ? !isPublished.test(to) : !from.equals(to));
  }

  private static String published(KafkaCluster cluster, String listener) {
    return Stream.ofNullable(cluster.status().listeners())
        .flatMap(List::stream)
        .filter(address -> address.name().equals(listener))
        .flatMap(address -> Stream.ofNullable(address.bootstrapServers()))
        .findFirst()
        .orElse("");
  }

  private static String describe(Listener.ParentRef parent) {
    return ClientText.escape(
        "the "
            + Objects.requireNonNullElse(parent.kind(), "Gateway")
            + " "
            + Optional.ofNullable(parent.namespace()).map(namespace -> namespace + "/").orElse("")
            + parent.name()
            + Optional.ofNullable(parent.sectionName()).map(", section "::concat).orElse("")
            + Optional.ofNullable(parent.port()).map(port -> ", port " + port).orElse(""));
  }
}
