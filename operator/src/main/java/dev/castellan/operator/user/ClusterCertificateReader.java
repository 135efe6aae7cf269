package dev.castellan.operator.user;

import dev.castellan.core.access.CertificateLifetimes;
import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.UserSecretData;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus.ListenerAddress;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.ClusterAuthorities;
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
 * What users' Secrets take from their cluster. Made for one reconcile, in which it reads each of
 * the cluster's Secrets at most once.
 */
final class ClusterCertificateReader {
  private final KubernetesClient client;
  private final KafkaCluster cluster;
  private final Map<String, Map<String, String>> secrets = new HashMap<>();
  private final Map<String, Optional<String>> cas = new HashMap<>();
  private @Nullable CertificateAuthority clientsCa;

  ClusterCertificateReader(KubernetesClient client, KafkaCluster cluster) {
    this.client = client;
    this.cluster = cluster;
  }

  /**
   * @throws ClusterUnavailableException while the listener has no address
   */
  UserSecretData files(ClientListener listener) {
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
    // The cluster's CA does not sign a certificate that the listener was given.
    String caSecret =
        address.caSecret() != null || listener.spec().certificateSecret() != null
            ? address.caSecret()
            : Secrets.publicCa(ClusterNames.of(cluster));
    return new UserSecretData(
        listener.protocol(),
        address.bootstrapServers(),
        caSecret == null ? null : certificates(caSecret));
  }

  /** What a user's status must say when its Secret has no CA for the listener. */
  Optional<String> missingCa(ClientListener listener) {
    return Optional.ofNullable(listener.spec().certificateSecret())
        .filter(name -> files(listener).ca() == null)
        .map(
            name ->
                "The Secret %s in namespace %s, with the certificate of the listener %s, has no ca.crt, so this user's Secret has none, and clients trust only public CAs. For a private CA, clients need ca.crt in the Secret %1$s: add it there."
                    .formatted(name, cluster.getMetadata().getNamespace(), listener.name()));
  }

  /** Only certificates are passed on, whatever else the key holds. */
  private @Nullable String certificates(String caSecret) {
    return cas.computeIfAbsent(
            caSecret,
            name ->
                Optional.of(Pem.of(Pem.certificates(secret(name).get(Secrets.CA_CRT))))
                    .filter(pem -> !pem.isEmpty()))
        .orElse(null);
  }

  CertificateAuthority clientsCa() {
    if (clientsCa == null) {
      clientsCa =
          ClusterAuthorities.read(secret(Secrets.authorities(ClusterNames.of(cluster))))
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
      return CertificateLifetimes.of(cluster.spec()).validity();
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
