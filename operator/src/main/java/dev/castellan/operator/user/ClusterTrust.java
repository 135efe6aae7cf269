package dev.castellan.operator.user;

import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.Lifetimes;
import dev.castellan.core.access.UserFiles;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus.ListenerAddress;
import dev.castellan.operator.kafka.connect.ClusterUnavailableException;
import dev.castellan.operator.pki.Authorities;
import dev.castellan.operator.pki.Authority;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What users' Secrets take from their cluster. Made for one pass, in which it reads each of the
 * cluster's Secrets at most once.
 */
final class ClusterTrust {
  private final KubernetesClient client;
  private final KafkaCluster cluster;
  private final Map<String, Map<String, String>> secrets = new HashMap<>();
  private final Map<String, Optional<String>> cas = new HashMap<>();
  private @Nullable Authority clientsCa;

  ClusterTrust(KubernetesClient client, KafkaCluster cluster) {
    this.client = client;
    this.cluster = cluster;
  }

  /**
   * @throws ClusterUnavailableException while the listener has no address
   */
  UserFiles files(ClientListener listener) {
    ListenerAddress address =
        Objects.requireNonNullElse(cluster.status().listeners(), List.<ListenerAddress>of())
            .stream()
            .filter(known -> known.name().equals(listener.name()))
            .findFirst()
            .orElse(null);
    if (address == null || address.bootstrapServers() == null) {
      throw new ClusterUnavailableException(
          "The cluster's listener " + listener.name() + " has no address yet.");
    }
    // Only certificates are passed on, whatever else the key holds.
    Optional<String> ca =
        cas.computeIfAbsent(
            Objects.requireNonNullElse(
                address.caSecret(), Secrets.publicCa(ClusterNames.of(cluster))),
            name ->
                Optional.of(Pem.of(Pem.certificates(secret(name).get(Secrets.CA_CRT))))
                    .filter(pem -> !pem.isEmpty()));
    return new UserFiles(listener, address.bootstrapServers(), ca.orElse(null));
  }

  Authority clientsCa() {
    if (clientsCa == null) {
      clientsCa =
          Authorities.read(secret(Secrets.authorities(ClusterNames.of(cluster))))
              .orElseThrow(
                  () ->
                      new ClusterUnavailableException(
                          "The cluster's CAs cannot be read; its status says why."))
              .clients();
    }
    return clientsCa;
  }

  Duration validity() {
    try {
      return Lifetimes.of(cluster.spec()).validity();
    } catch (InvalidAccessException invalid) {
      throw new ClusterUnavailableException("The cluster's " + invalid.getMessage());
    }
  }

  private Map<String, String> secret(String name) {
    return secrets.computeIfAbsent(name, this::read);
  }

  private Map<String, String> read(String name) {
    Secret secret =
        client.secrets().inNamespace(cluster.getMetadata().getNamespace()).withName(name).get();
    if (secret == null) {
      throw new ClusterUnavailableException("The cluster's Secret " + name + " does not exist.");
    }
    return Secrets.text(secret);
  }
}
