package dev.castellan.core.access;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.castellan.core.marker.SeenClient;
import dev.castellan.crds.cluster.Listener;
import dev.castellan.crds.cluster.Listener.Authentication;
import dev.castellan.crds.cluster.Listener.Type;
import dev.castellan.crds.cluster.OAuth;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that decides whether a client can connect to one listener. It is part of the stored state.
 *
 * @param hosts the names from the spec that the operator's certificate is valid for
 * @param allowFrom the NetworkPolicy's peers; null for everyone
 * @param sourceRanges those of its load balancers; null for everyone
 * @param keepsAddresses whether its Services have externalTrafficPolicy Local
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record ListenerAccess(
    String name,
    int port,
    Type type,
    boolean tls,
    Authentication authentication,
    @Nullable OAuth oauth,
    @Nullable String certificateSecret,
    List<String> hosts,
    @Nullable String clientCaSecret,
    @Nullable List<NetworkPolicyPeer> allowFrom,
    @Nullable List<String> sourceRanges,
    boolean keepsAddresses,
    @Nullable FixedBootstrapAddress bootstrap) {

  /** Of a listener that has passed {@link ListenerValidation}. */
  static ListenerAccess of(ClientListener listener) {
    Listener spec = listener.spec();
    return new ListenerAccess(
        listener.name(),
        listener.port(),
        listener.type(),
        listener.tls(),
        listener.authentication(),
        spec.oauth(),
        spec.certificateSecret(),
        Stream.concat(Stream.ofNullable(spec.bootstrapHost()), listener.certificateNames().stream())
            .toList(),
        spec.clientCaSecret(),
        spec.allowFrom(),
        listener.type() == Type.LOADBALANCER && spec.allowFrom() != null
            ? AddressRanges.sourceRanges(spec.allowFrom())
            : null,
        listener.keepsAddresses(),
        FixedBootstrapAddress.of(listener));
  }

  ListenerAccess withNetwork(
      @Nullable List<NetworkPolicyPeer> peers, @Nullable List<String> ranges, boolean local) {
    return new ListenerAccess(
        name,
        port,
        type,
        tls,
        authentication,
        oauth,
        certificateSecret,
        hosts,
        clientCaSecret,
        peers,
        ranges,
        local,
        bootstrap);
  }

  boolean ownCertificate() {
    return certificateSecret != null;
  }

  /** The listener as far as a client's settings depend on it. */
  ClientListener forClients() {
    return new ClientListener(
        "spec.listeners",
        new Listener(
            name,
            port,
            type,
            tls,
            authentication,
            oauth,
            certificateSecret,
            clientCaSecret,
            allowFrom));
  }

  boolean served(SeenClient client) {
    return client.listener().equals(ClientListener.kafkaName(name));
  }
}
