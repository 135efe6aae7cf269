package dev.castellan.core.access;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.SeenClient;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Listener.Type;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Finds the parts of a change of {@link ClientAccess} that can lock clients out. */
final class AccessRestrictionFinder {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String MOVE_FIRST = "Add a second listener, and move them to it first.";

  private AccessRestrictionFinder() {}

  static List<AccessRestriction> between(
      ClientAccess before, ClientAccess after, KafkaCluster cluster) {
    String namespace = cluster.getMetadata().getNamespace();
    List<AccessRestriction> found = new ArrayList<>();
    if (after.acl() && !before.acl()) {
      found.add(
          new AccessRestriction(
              "Authorization goes from none to acl",
              "",
              "Allow that in their KafkaUsers, or set spec.authorization to none for now.",
              (client, seen) ->
                  !client.notGranted().isEmpty()
                      && after.superUsers().stream().noneMatch(name -> isUser(client, name)),
              client ->
                  " from "
                      + client.notGranted().stream()
                          .map(ClientText::escape)
                          .collect(Collectors.joining(" and "))));
    }
    if (before.acl() && after.acl()) {
      before.superUsers().stream()
          .filter(name -> !after.superUsers().contains(name))
          .forEach(name -> found.add(ofSuperUser(name)));
    }
    for (ListenerAccess old : before.listeners()) {
      // Clients know a listener by its port, whatever its name.
      ListenerAccess next = after.onPort(old.port()).orElse(null);
      if (next == null) {
        found.add(ofAllClients(old, "no longer has port " + old.port(), MOVE_FIRST));
      } else {
        Optional<AccessRestriction> protocol = ofProtocol(old, next);
        protocol.ifPresent(found::add);
        if (protocol.isEmpty()) {
          ofTrafficPolicy(old, next).ifPresent(found::add);
          ofClientCa(old, next).ifPresent(found::add);
          ofProvider(old, next).ifPresent(found::add);
          ofSourceRanges(old, next).or(() -> ofPeers(old, next, namespace)).ifPresent(found::add);
        }
        ofChanges(old, FixedBootstrapAddress.changes(old, next, cluster)).ifPresent(found::add);
      }
    }
    return found;
  }

  /** While ACLs are enforced, nodes record who connects but not what it does. */
  private static AccessRestriction ofSuperUser(String name) {
    return new AccessRestriction(
        "spec.superUsers no longer has " + ClientText.quote(name),
        name,
        "Give it a KafkaUser with the access that it needs, and then approve this.",
        (client, seen) -> isUser(client, name));
  }

  private static boolean isUser(SeenClient client, String name) {
    return client.principal().equals("User:" + ClientText.truncate(name));
  }

  private static Optional<AccessRestriction> ofProtocol(ListenerAccess old, ListenerAccess next) {
    List<String> changes = new ArrayList<>();
    if (old.type() != next.type()) {
      changes.add("goes from type " + word(old.type()) + " to " + word(next.type()));
    } else if (old.type() != Type.INTERNAL && !old.name().equals(next.name())) {
      changes.add("gets new Services under the name " + next.name());
    }
    if (old.tls() != next.tls()) {
      changes.add("turns TLS " + (next.tls() ? "on" : "off"));
    } else if (old.ownCertificate() != next.ownCertificate()) {
      changes.add("serves a certificate from another CA");
    } else if (old.tls() && !old.ownCertificate()) {
      old.hosts().stream()
          .filter(host -> !next.hosts().contains(host))
          .forEach(host -> changes.add("loses the name " + host + " from its certificate"));
    }
    if (old.authentication() != next.authentication()) {
      changes.add(
          "goes from authentication "
              + word(old.authentication())
              + " to "
              + word(next.authentication()));
    }
    return ofChanges(old, changes);
  }

  private static Optional<AccessRestriction> ofChanges(ListenerAccess old, List<String> changes) {
    return changes.isEmpty()
        ? Optional.empty()
        : Optional.of(ofAllClients(old, String.join(" and ", changes), MOVE_FIRST));
  }

  /** A broker sees either a client's address or the Kubernetes node that it came through. */
  private static Optional<AccessRestriction> ofTrafficPolicy(
      ListenerAccess old, ListenerAccess next) {
    if (old.keepsAddresses() != next.keepsAddresses() && next.allowFrom() != null) {
      return Optional.of(
          ofAllClients(
              old,
              "checks allowFrom against the addresses of "
                  + (next.keepsAddresses()
                      ? "the clients, not those of the Kubernetes nodes"
                      : "the Kubernetes nodes, not those of the clients"),
              "Make sure that allowFrom has them, or set the listener's externalTrafficPolicy as it was."));
    }
    return old.type() == Type.NODEPORT && next.keepsAddresses() && !old.keepsAddresses()
        ? Optional.of(
            ofAllClients(
                old,
                "answers only on Kubernetes nodes that run a broker",
                "Give them the bootstrap servers in status.listeners, or set the listener's externalTrafficPolicy to Cluster."))
        : Optional.empty();
  }

  private static Optional<AccessRestriction> ofClientCa(ListenerAccess old, ListenerAccess next) {
    return old.clientCaSecret() == null || old.clientCaSecret().equals(next.clientCaSecret())
        ? Optional.empty()
        : Optional.of(
            new AccessRestriction(
                title(old) + "no longer trusts the Secret " + old.clientCaSecret(),
                String.valueOf(next.clientCaSecret()),
                "Give them other certificates first.",
                (client, seen) -> old.served(client) && client.foreignCertificate()));
  }

  /** Nobody can tell beforehand whether the clients' tokens pass under the new values. */
  private static Optional<AccessRestriction> ofProvider(ListenerAccess old, ListenerAccess next) {
    if (old.oauth() == null || next.oauth() == null) {
      return Optional.empty();
    }
    Map<String, String> before = OAuthListeners.fields(old.oauth());
    Map<String, String> after = OAuthListeners.fields(next.oauth());
    String changed =
        after.keySet().stream()
            .filter(field -> !Objects.equals(before.get(field), after.get(field)))
            .collect(Collectors.joining(" and "));
    return changed.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new AccessRestriction(
                title(old) + "gets another " + changed,
                after.toString(),
                MOVE_FIRST,
                (client, seen) -> old.served(client)));
  }

  private static Optional<AccessRestriction> ofSourceRanges(
      ListenerAccess old, ListenerAccess next) {
    List<String> before = old.sourceRanges();
    List<String> after = next.sourceRanges();
    if (after == null || (before != null && after.containsAll(before))) {
      return Optional.empty();
    }
    // Unless addresses are kept, a broker sees that of the Kubernetes node that forwarded.
    Predicate<String> wasAdmitted =
        address ->
            before == null || !old.keepsAddresses() || AddressRanges.contain(before, address);
    return Optional.of(
        new AccessRestriction(
            title(old) + "has its load balancers admit only the ipBlocks of allowFrom",
            String.join(",", after),
            "Add their addresses to allowFrom.",
            (client, seen) ->
                old.served(client)
                    && wasAdmitted.test(client.address())
                    && !(old.keepsAddresses() && AddressRanges.contain(after, client.address()))));
  }

  private static Optional<AccessRestriction> ofPeers(
      ListenerAccess old, ListenerAccess next, String namespace) {
    List<NetworkPolicyPeer> before = old.allowFrom();
    List<NetworkPolicyPeer> after = next.allowFrom();
    if (after == null || (before != null && after.containsAll(before))) {
      return Optional.empty();
    }
    return Optional.of(
        new AccessRestriction(
            title(old) + "admits fewer peers in its NetworkPolicy",
            JSON.valueToTree(after).toString(),
            "Admit them in the listener's allowFrom or, without spec.listeners, in spec.tenants.",
            (client, seen) ->
                old.served(client)
                    && (before == null || admit(before, client, seen, namespace, true))
                    && !admit(after, client, seen, namespace, false)));
  }

  /**
   * @param ifUnknown what a selector does with an address at which no pod is found
   */
  private static boolean admit(
      List<NetworkPolicyPeer> peers,
      SeenClient client,
      SeenClients seen,
      String namespace,
      boolean ifUnknown) {
    return peers.stream()
        .anyMatch(
            peer ->
                peer.getIpBlock() != null
                    ? AddressRanges.contain(
                        AddressRanges.withoutExceptions(peer.getIpBlock()), client.address())
                    : seen.pods()
                        .apply(client.address())
                        .map(pod -> pod.isSelectedBy(peer, namespace))
                        .orElse(ifUnknown));
  }

  private static AccessRestriction ofAllClients(
      ListenerAccess listener, String change, String remedy) {
    return new AccessRestriction(
        title(listener) + change, "", remedy, (client, seen) -> listener.served(client));
  }

  private static String title(ListenerAccess listener) {
    return "The listener " + listener.name() + " ";
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
