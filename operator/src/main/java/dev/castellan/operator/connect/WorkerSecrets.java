package dev.castellan.operator.connect;

import dev.castellan.core.connect.pod.WorkerPodLayout;
import dev.castellan.core.launch.PropertiesText;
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
import java.util.Set;
import java.util.TreeMap;

/**
 * Keeps the REST API's CA, and the Secret from which the workers take their credentials. Nobody
 * else trusts that CA, so one that is due or damaged is simply replaced, and the workers roll.
 */
record WorkerSecrets(OwnedResourceWriter objects, ConnectNames names, Instant now) {
  private static final Duration VALIDITY = Duration.ofDays(365);
  private static final Duration CA_VALIDITY = Duration.ofDays(3650);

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
        ca.keepOrIssue(CertificateAndKey.read(Secrets.text(current)), subject, now, VALIDITY);
    String client = PropertiesText.write(clientSettings);
    Map<String, String> files = new TreeMap<>(certificate.files());
    files.put(Secrets.CA_CRT, Pem.of(ca.trusted()));
    files.put(WorkerPodLayout.CLIENT_PROPERTIES, client);
    objects.writeSecret(current, objects.owner().metadata(names.workerSecret(), current), files);
    return certificate.digest(client);
  }

  private CertificateAuthority ensureCa() {
    Secret current = objects.get(Secret.class, names.caSecret());
    CertificateAuthority ca =
        CertificateAndKey.read(Secrets.text(current))
            .map(signer -> new CertificateAuthority(signer, List.of(), List.of()))
            .filter(held -> !held.isDue(now))
            .orElseGet(() -> CertificateAuthority.create("Castellan connect-ca", now, CA_VALIDITY));
    objects.writeSecret(
        current, objects.owner().metadata(names.caSecret(), current), ca.signer().files());
    return ca;
  }
}
