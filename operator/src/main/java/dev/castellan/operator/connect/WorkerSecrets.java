package dev.castellan.operator.connect;

import dev.castellan.core.connect.pod.WorkerPodLayout;
import dev.castellan.core.launch.PropertiesText;
import dev.castellan.core.marker.UserCertificates;
import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.config.SslConfigs;

/**
 * Keeps the REST API's CA, and the Secret from which the workers take their credentials. Nobody
 * else trusts that CA, so one that is due or damaged is simply replaced, and the workers roll.
 */
record WorkerSecrets(
    OwnedResourceWriter objects, ConnectNames names, Instant now, DeferredRestarts deferred) {
  private static final Duration VALIDITY = Duration.ofDays(365);
  private static final Duration CA_VALIDITY = Duration.ofDays(3650);
  private static final String KEY = SslConfigs.SSL_KEYSTORE_KEY_CONFIG;
  private static final String CHAIN = SslConfigs.SSL_KEYSTORE_CERTIFICATE_CHAIN_CONFIG;

  /** Returns a digest that changes with the Secret, and tells nothing of it. */
  String ensure(Map<String, String> clientSettings) {
    CertificateAuthority ca = ensureCa();
    Secret current = objects.get(Secret.class, names.workerSecret());
    var subject =
        new CertificateSubject(
            "castellan:worker",
            CertificateSubject.Use.BOTH,
            Set.of("*." + names.headlessHost(), names.apiHost()));
    CertificateAndKey certificate =
        ca.keepOrIssue(
            CertificateAndKey.read(Secrets.text(current)),
            subject,
            now,
            VALIDITY,
            held -> held.isToBeRenewed(deferred));
    Map<String, String> inUse =
        PropertiesText.read(
            Secrets.text(current).getOrDefault(WorkerPodLayout.CLIENT_PROPERTIES, ""));
    String client =
        PropertiesText.write(renewalWaits(inUse, clientSettings) ? inUse : clientSettings);
    Map<String, String> files = new TreeMap<>(certificate.files());
    files.put(Secrets.CA_CRT, Pem.of(ca.trusted()));
    files.put(WorkerPodLayout.CLIENT_PROPERTIES, client);
    objects.writeSecret(current, objects.owner().metadata(names.workerSecret(), current), files);
    return certificate.digest(client);
  }

  /**
   * Whether the login differs only by a renewal of its KafkaUser's certificate, which can wait. A
   * rotation revokes the old certificate, and shows in the new one's credential id.
   */
  private boolean renewalWaits(Map<String, String> inUse, Map<String, String> latest) {
    CertificateAndKey old = loginCertificate(inUse).orElse(null);
    CertificateAndKey next = loginCertificate(latest).orElse(null);
    if (old == null || next == null || old.equals(next) || now.isBefore(old.due())) {
      return false;
    }
    Map<String, String> renewed = new TreeMap<>(inUse);
    renewed.put(KEY, latest.get(KEY));
    renewed.put(CHAIN, latest.get(CHAIN));
    Set<String> names = CertificateSubject.hostsOf(old.certificate());
    return renewed.equals(latest)
        && names.stream().anyMatch(name -> name.startsWith(UserCertificates.URI_PREFIX))
        && names.equals(CertificateSubject.hostsOf(next.certificate()))
        && old.certificate()
            .getIssuerX500Principal()
            .equals(next.certificate().getIssuerX500Principal())
        && !old.isToBeRenewed(deferred);
  }

  private static Optional<CertificateAndKey> loginCertificate(Map<String, String> settings) {
    return CertificateAndKey.read(settings.get(KEY), settings.get(CHAIN));
  }

  private CertificateAuthority ensureCa() {
    Secret current = objects.get(Secret.class, names.caSecret());
    CertificateAuthority ca =
        CertificateAndKey.read(Secrets.text(current))
            .map(signer -> new CertificateAuthority(signer, List.of(), List.of()))
            .filter(held -> !held.signer().isToBeRenewed(deferred))
            .orElseGet(() -> CertificateAuthority.create("Castellan connect-ca", now, CA_VALIDITY));
    objects.writeSecret(
        current, objects.owner().metadata(names.caSecret(), current), ca.signer().files());
    return ca;
  }
}
