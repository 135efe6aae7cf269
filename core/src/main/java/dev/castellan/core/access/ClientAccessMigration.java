package dev.castellan.core.access;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Listener.Authentication;
import dev.castellan.crds.cluster.Listener.Type;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceSpec;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyIngressRule;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Works out who can use a cluster of release 0.1, whose stored state does not say. The spec may
 * have been edited since, so it fills in only what the cluster's objects leave open.
 *
 * @param broker the settings of one broker
 * @param policy the cluster's NetworkPolicy
 * @param services the cluster's Services, by name
 */
public record ClientAccessMigration(
    KafkaCluster cluster,
    Map<String, String> broker,
    @Nullable NetworkPolicy policy,
    Map<String, Service> services) {
  private static final Pattern CLIENT_LISTENER = Pattern.compile("CLIENT_(\\w+)://:(\\d+)");

  public ClientAccess inForce() {
    return new ClientAccess(
        "false".equals(broker.get("allow.everyone.if.no.acl.found")),
        CLIENT_LISTENER
            .matcher(broker.getOrDefault("listeners", ""))
            .results()
            .map(
                found ->
                    listener(
                        found.group(1).toLowerCase(Locale.ROOT).replace('_', '-'),
                        Integer.parseInt(found.group(2))))
            .toList(),
        true,
        List.of());
  }

  private ListenerAccess listener(String name, int port) {
    String prefix = ListenerSettings.prefix(ClientListener.kafkaName(name));
    Authentication authentication = Authentication.NONE;
    if (broker.containsKey(prefix + "ssl.client.auth")) {
      authentication = Authentication.MTLS;
    } else if (broker.containsKey(prefix + "sasl.enabled.mechanisms")) {
      authentication = Authentication.SCRAM_SHA_512;
    }
    Optional<ListenerAccess> declared =
        ClientAccess.of(cluster.spec()).listeners().stream()
            .filter(listener -> listener.name().equals(name))
            .findFirst();
    Optional<ServiceSpec> service =
        Optional.ofNullable(
                services.get(cluster.getMetadata().getName() + "-" + name + "-bootstrap"))
            .map(Service::getSpec);
    return new ListenerAccess(
        name,
        port,
        service
            .map(spec -> "NodePort".equals(spec.getType()) ? Type.NODEPORT : Type.LOADBALANCER)
            .orElse(Type.INTERNAL),
        broker.containsKey(prefix + "ssl.keystore.location"),
        authentication,
        null,
        declared.map(ListenerAccess::certificateSecret).orElse(null),
        declared.map(ListenerAccess::hosts).orElse(List.of()),
        declared.map(ListenerAccess::clientCaSecret).orElse(null),
        peers(port),
        null,
        service.filter(spec -> "Local".equals(spec.getExternalTrafficPolicy())).isPresent(),
        null);
  }

  /** A port without a rule is closed, and a rule without peers admits everyone. */
  private @Nullable List<NetworkPolicyPeer> peers(int port) {
    if (policy == null) {
      return null;
    }
    Optional<List<NetworkPolicyPeer>> from =
        policy.getSpec().getIngress().stream()
            .filter(
                rule ->
                    rule.getPorts().stream()
                        .anyMatch(open -> new IntOrString(port).equals(open.getPort())))
            .map(NetworkPolicyIngressRule::getFrom)
            .findFirst();
    return from.filter(List::isEmpty).isPresent() ? null : from.orElse(List.of());
  }
}
