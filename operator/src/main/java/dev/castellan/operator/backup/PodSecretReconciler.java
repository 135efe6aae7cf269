package dev.castellan.operator.backup;

import dev.castellan.core.access.CertificateLifetimes;
import dev.castellan.core.access.ExternalSettings;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.backup.BackupJson;
import dev.castellan.core.backup.BackupPod;
import dev.castellan.core.backup.StoreLocation;
import dev.castellan.core.cluster.Digest;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.launch.PropertiesText;
import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.BackupAccess;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.kafka.client.SecretKafkaConnections;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.ClusterAuthorities;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.Secret;
import java.nio.charset.StandardCharsets;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.config.SslConfigs;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the one Secret from which a worker or a restore learns how to reach the store and Kafka.
 */
record PodSecretReconciler(
    OwnedResourceWriter objects,
    BackupWorkload workload,
    ClusterEndpoints endpoints,
    List<String> tokenUrls,
    Instant now,
    DeferredRestarts deferred) {

  /**
   * @param files those that the pod mounts
   * @param revision changes with them, and tells nothing about them
   * @param changed whether the Secret holds something else now
   * @param write makes it hold these
   */
  record Rendered(List<String> files, String revision, boolean changed, Runnable write) {}

  /**
   * @param field where the spec holds the access
   * @param more further files
   * @throws InvalidAccessException if a Secret that it draws on is missing or wrong
   */
  Rendered render(BackupAccess access, String field, Map<String, String> more) {
    Secret current = objects.get(Secret.class, workload.secret());
    Map<String, String> before = Secrets.text(current);
    ApiCertificates api = ApiCertificates.keepOrIssue(before, now, deferred);
    Map<String, String> mounted = new TreeMap<>(more);
    mounted.putAll(storeFiles(access, field));
    mounted.put(BackupPod.KAFKA, PropertiesText.write(kafkaSettings(before)));
    mounted.putAll(api.podFiles());
    Map<String, String> all = new TreeMap<>(mounted);
    all.putAll(api.operatorFiles());
    return new Rendered(
        List.copyOf(mounted.keySet()),
        Digest.of(api.server().digest(PropertiesText.write(mounted))),
        !all.equals(before),
        () ->
            objects.writeSecret(
                current, objects.owner().metadata(workload.secret(), current), all));
  }

  static String json(Object value) {
    return new String(BackupJson.write(value), StandardCharsets.UTF_8);
  }

  private Map<String, String> storeFiles(BackupAccess access, String field) {
    Map<String, String> files = new TreeMap<>();
    files.put(
        BackupPod.STORE,
        json(new StoreLocation(access.destination(), access.endpoint(), access.region())));
    String credentials = access.credentialsSecret();
    if (credentials != null) {
      Map<String, String> keys = objects.namedSecret(field + ".credentialsSecret", credentials);
      for (String key :
          List.of(BackupPod.ACCESS_KEY_ID, BackupPod.SECRET_ACCESS_KEY, BackupPod.SESSION_TOKEN)) {
        String value = keys.getOrDefault(key, "").strip();
        if (!value.isEmpty()) {
          files.put(key, value);
        } else if (!key.equals(BackupPod.SESSION_TOKEN)) {
          throw new InvalidAccessException(
              "The Secret %s of %s.credentialsSecret has no %s. Add that key."
                  .formatted(credentials, field, key));
        }
      }
    }
    String ca = access.caSecret();
    if (ca != null) {
      List<X509Certificate> trusted =
          Pem.certificates(objects.namedSecret(field + ".caSecret", ca).get(Secrets.CA_CRT));
      if (trusted.isEmpty()) {
        throw new InvalidAccessException(
            "The Secret %s of %s.caSecret has no certificate in ca.crt. Put the CA there, as PEM."
                .formatted(ca, field));
      }
      files.put(BackupPod.STORE_CA, Pem.of(trusted));
    }
    return files;
  }

  private Map<String, String> kafkaSettings(Map<String, String> before) {
    KafkaClusterSpec.External external = workload.cluster().spec().external();
    Map<String, String> settings =
        new TreeMap<>(
            external == null
                ? ExternalSettings.of(identity(before))
                : external(external.clientSecret()));
    settings.put(
        AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG,
        external == null ? endpoints.brokers(workload.cluster()) : external.bootstrapServers());
    return settings;
  }

  private Map<String, String> external(@Nullable String secret) {
    Map<String, String> given =
        secret == null ? Map.of() : objects.namedSecret("spec.external.clientSecret", secret);
    try {
      return SecretKafkaConnections.security(given, tokenUrls);
    } catch (InvalidAccessException refused) {
      throw new InvalidAccessException(
          "The Secret %s of spec.external.clientSecret cannot be used. %s"
              .formatted(secret, refused.getMessage()));
    }
  }

  /** A certificate for the internal listener, as tls.key and tls.crt beside ca.crt. */
  private Map<String, String> identity(Map<String, String> before) {
    String name = Secrets.authorities(ClusterNames.of(workload.cluster()));
    CertificateAuthority ca =
        ClusterAuthorities.read(
                Secrets.text(
                    objects
                        .client()
                        .secrets()
                        .inNamespace(workload.namespace())
                        .withName(name)
                        .get()))
            .orElseThrow(
                () ->
                    new SpecRefusedException(
                        Reason.CLUSTER_UNAVAILABLE,
                        "The Secret %s holds no CA for the backup's certificate yet."
                            .formatted(name)))
            .cluster();
    Map<String, String> held = PropertiesText.read(before.getOrDefault(BackupPod.KAFKA, ""));
    Optional<CertificateAndKey> current =
        CertificateAndKey.read(
            held.get(SslConfigs.SSL_KEYSTORE_KEY_CONFIG),
            held.get(SslConfigs.SSL_KEYSTORE_CERTIFICATE_CHAIN_CONFIG));
    Map<String, String> files =
        new TreeMap<>(
            ca.keepOrIssue(
                    current,
                    workload.identity(),
                    now,
                    validity(current),
                    one -> one.isToBeRenewed(deferred))
                .files());
    files.put(Secrets.CA_CRT, Pem.of(ca.trusted()));
    return files;
  }

  /** A mistake in spec.certificates must not stop renewals. */
  private Duration validity(Optional<CertificateAndKey> current) {
    try {
      return CertificateLifetimes.of(workload.cluster().spec()).validity();
    } catch (InvalidAccessException refused) {
      return current.orElseThrow(() -> refused).lifetime();
    }
  }
}
