package dev.castellan.operator.workload;

import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

/** Keeps what one CA gives out in owned Secrets. */
public record CertificateSecretReconciler(OwnedResourceWriter objects, CertificateAuthority ca) {

  /** Keeps the certificates to trust in ca.crt, and nothing private. */
  public void ensureTrust(String name) {
    Secret current = objects.get(Secret.class, name);
    objects.writeSecret(
        current,
        objects.owner().metadata(name, current),
        Map.of(Secrets.CA_CRT, Pem.of(ca.trusted())));
  }

  /** Issues or renews a server's or client's tls.key and tls.crt, beside ca.crt. */
  public CertificateAndKey ensure(
      String name, CertificateSubject subject, Instant now, Duration validity) {
    Secret current = objects.get(Secret.class, name);
    CertificateAndKey certificate =
        ca.keepOrIssue(CertificateAndKey.read(Secrets.text(current)), subject, now, validity);
    Map<String, String> files = new TreeMap<>(certificate.files());
    files.put(Secrets.CA_CRT, Pem.of(ca.trusted()));
    objects.writeSecret(current, objects.owner().metadata(name, current), files);
    return certificate;
  }
}
