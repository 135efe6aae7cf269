package dev.castellan.core.access;

import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Listener;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a listener's spec says about one of its addresses: a broker's, or the bootstrap address.
 *
 * @param nodeId null for the bootstrap address
 */
public record ListenerEndpoint(ClientListener listener, @Nullable Integer nodeId) {

  /** The name of its Service, and of its route. */
  public String objectName(ClusterNames names) {
    return names.cluster() + "-" + listener.name() + "-" + suffix();
  }

  /** The host that the spec gives it. */
  public Optional<String> host() {
    if (nodeId == null) {
      return Optional.ofNullable(spec().bootstrapHost());
    }
    return broker()
        .map(Listener.Broker::advertisedHost)
        .or(() -> Optional.ofNullable(spec().advertisedHost()))
        .map(this::withNodeId);
  }

  /** The port that clients are told to use; empty for that of its Service. */
  public Optional<Integer> advertisedPort() {
    boolean routed = listener.type().hasRoutes();
    if (nodeId == null && !routed && host().isEmpty()) {
      return Optional.empty();
    }
    return broker()
        .map(Listener.Broker::advertisedPort)
        .or(() -> Optional.ofNullable(spec().advertisedPort()))
        .or(() -> routed ? Optional.of(listener.proxyPort()) : Optional.empty());
  }

  public Optional<Integer> nodePort() {
    return own(spec().nodePort(), Listener.Broker::nodePort);
  }

  public Optional<String> loadBalancerIp() {
    return own(spec().loadBalancerIP(), Listener.Broker::loadBalancerIP);
  }

  public Map<String, String> serviceAnnotations() {
    return merge(
        spec().serviceAnnotations(), listener.type().hasRoutes() ? null : ownAnnotations());
  }

  public Map<String, String> serviceLabels() {
    return merge(spec().serviceLabels(), listener.type().hasRoutes() ? null : ownLabels());
  }

  public Map<String, String> routeAnnotations() {
    return merge(spec().routeAnnotations(), ownAnnotations());
  }

  public Map<String, String> routeLabels() {
    return merge(spec().routeLabels(), ownLabels());
  }

  /** The path of a field of its entry in brokers or, without one, of the listener. */
  public String field(String name) {
    OptionalInt index = brokerIndex();
    return listener.field()
        + (index.isPresent() ? ".brokers[" + index.getAsInt() + "]." : ".")
        + name;
  }

  /** The path of the field that {@link #host} comes from. */
  String hostField() {
    if (broker().map(Listener.Broker::advertisedHost).isPresent()) {
      return field("advertisedHost");
    }
    return listener.field() + (nodeId == null ? ".bootstrapHost" : ".advertisedHost");
  }

  private Listener spec() {
    return listener.spec();
  }

  private String suffix() {
    return Objects.toString(nodeId, "bootstrap");
  }

  private String withNodeId(String text) {
    return text.replace(ClientListener.NODE_ID, suffix());
  }

  private OptionalInt brokerIndex() {
    return IntStream.range(0, listener.brokers().size())
        .filter(index -> nodeId != null && listener.brokers().get(index).id() == nodeId)
        .findFirst();
  }

  private Optional<Listener.Broker> broker() {
    return brokerIndex().stream().mapToObj(listener.brokers()::get).findFirst();
  }

  private <T> Optional<T> own(
      @Nullable T ofBootstrap, Function<Listener.Broker, @Nullable T> ofBroker) {
    return nodeId == null ? Optional.ofNullable(ofBootstrap) : broker().map(ofBroker);
  }

  private Map<String, String> ownAnnotations() {
    return own(spec().bootstrapAnnotations(), Listener.Broker::annotations).orElse(Map.of());
  }

  private Map<String, String> ownLabels() {
    return own(spec().bootstrapLabels(), Listener.Broker::labels).orElse(Map.of());
  }

  private Map<String, String> merge(
      @Nullable Map<String, String> shared, @Nullable Map<String, String> own) {
    Map<String, String> merged = new TreeMap<>();
    Stream.of(shared, own).filter(Objects::nonNull).forEach(merged::putAll);
    merged.replaceAll((key, value) -> withNodeId(value));
    return merged;
  }
}
