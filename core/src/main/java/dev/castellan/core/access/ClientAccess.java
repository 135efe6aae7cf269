package dev.castellan.core.access;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.cluster.Listener.Authentication;
import dev.castellan.crds.cluster.Listener.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Which clients can connect to a cluster, and whether ACLs bind them. The stored state holds the
 * one in force, which lags the spec while a stricter one would lock clients out.
 *
 * @param oldDefaults whether it still uses the looser defaults of release 0.1
 * @param superUsers the names that ACLs do not bind, sorted
 */
public record ClientAccess(
    boolean acl,
    List<ListenerAccess> listeners,
    boolean oldDefaults,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<String> superUsers) {

  /** What a spec asks for, once its listeners have passed {@link ListenerValidation}. */
  public static ClientAccess of(KafkaClusterSpec spec) {
    return new ClientAccess(
        asksForAcls(spec),
        ClientListener.of(spec).stream().map(ListenerAccess::of).toList(),
        false,
        SuperUserNames.of(spec));
  }

  private static boolean asksForAcls(KafkaClusterSpec spec) {
    return spec.authorization() == null
        ? ClientListener.of(spec).stream()
            .anyMatch(listener -> listener.authentication() != Authentication.NONE)
        : spec.authorization() == KafkaClusterSpec.Authorization.ACL;
  }

  /** The one that a cluster's stored state holds; empty until the operator has accepted a spec. */
  private static Optional<ClientAccess> inForce(KafkaCluster cluster) {
    try {
      return PersistedClusterState.on(cluster).flatMap(PersistedClusterState::clientAccess);
    } catch (SpecRefusedException damaged) {
      // The cluster's status reports that.
      return Optional.empty();
    }
  }

  /**
   * The listeners that users' Secrets may point to. Those in force come first, so that an edit that
   * waits for approval changes no Secret.
   */
  public static List<ClientListener> listenersForUsers(KafkaCluster cluster) {
    return Stream.concat(
            inForce(cluster).stream()
                .flatMap(access -> access.listeners.stream())
                .map(ListenerAccess::forClients),
            ClientListener.of(cluster.spec()).stream())
        .toList();
  }

  /** Whether ACLs bind the cluster's clients now. */
  public static boolean enforcesAcls(KafkaCluster cluster) {
    return inForce(cluster).map(ClientAccess::acl).orElseGet(() -> asksForAcls(cluster.spec()));
  }

  /** The names that ACLs do not bind now. */
  public static List<String> superUsersInForce(KafkaCluster cluster) {
    return inForce(cluster)
        .map(ClientAccess::superUsers)
        .orElseGet(() -> SuperUserNames.of(cluster.spec()));
  }

  /** The names of the super users in force, and of those that the spec asks for. */
  public static Set<String> superUsers(KafkaCluster cluster) {
    Set<String> names = new TreeSet<>(superUsersInForce(cluster));
    names.addAll(SuperUserNames.of(cluster.spec()));
    return names;
  }

  /** The entry for a listener of the spec that this was made from. */
  public ListenerAccess of(ClientListener listener) {
    return onPort(listener.port()).orElseThrow();
  }

  Optional<ListenerAccess> onPort(int port) {
    return listeners.stream().filter(listener -> listener.port() == port).findFirst();
  }

  /** What the spec states, with the looser rule in force wherever only a default is stricter. */
  ClientAccess withoutStricterDefaults(ClientAccess inForce, KafkaClusterSpec spec) {
    if (!inForce.oldDefaults) {
      return this;
    }
    boolean aclByDefault = spec.authorization() == null && authenticates(inForce.listeners);
    List<ListenerAccess> kept = new ArrayList<>();
    for (ClientListener listener : ClientListener.of(spec)) {
      ListenerAccess wanted = of(listener);
      ListenerAccess now =
          inForce.onPort(listener.port()).filter(old -> old.type() == wanted.type()).orElse(wanted);
      boolean openByDefault = spec.listeners() == null && now.allowFrom() == null;
      boolean lacksRanges = now.allowFrom() != null && now.sourceRanges() == null;
      boolean policyByDefault =
          listener.spec().externalTrafficPolicy() == null
              && (wanted.type() == Type.NODEPORT || now.allowFrom() != null);
      kept.add(
          wanted.withNetwork(
              openByDefault ? null : wanted.allowFrom(),
              lacksRanges ? null : wanted.sourceRanges(),
              policyByDefault ? now.keepsAddresses() : wanted.keepsAddresses()));
    }
    return new ClientAccess(aclByDefault ? acl && inForce.acl : acl, kept, true, superUsers);
  }

  private static boolean authenticates(List<ListenerAccess> listeners) {
    return listeners.stream()
        .anyMatch(listener -> listener.authentication() != Authentication.NONE);
  }
}
