package dev.castellan.operator.backup;

import dev.castellan.core.backup.BackupPod;
import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.Pem;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Both ends of one workload's API. Their CA signs nothing else and its key is not kept, so each end
 * knows that it talks to the other, at whatever address.
 */
record ApiCertificates(
    CertificateAndKey server, CertificateAndKey operator, List<X509Certificate> ca) {
  static final String SERVER_NAME = "castellan:backup-api";

  private static final String OPERATOR_KEY = "operator.key";
  private static final String OPERATOR_CERTIFICATE = "operator.crt";
  private static final Duration VALIDITY = Duration.ofDays(3650);
  private static final Duration RENEW_BEFORE = Duration.ofDays(365);

  /** Those in a Secret's files if they are whole and far from their end; otherwise new ones. */
  static ApiCertificates keepOrIssue(
      Map<String, String> files, Instant now, DeferredRestarts deferred) {
    return read(files)
        .filter(
            held ->
                !deferred.renews(
                    held.server().expires().minus(RENEW_BEFORE), held.server().expires()))
        .orElseGet(() -> issue(now));
  }

  static Optional<ApiCertificates> read(Map<String, String> files) {
    List<X509Certificate> ca = Pem.certificates(files.get(BackupPod.API_CA));
    return CertificateAndKey.read(
            files.get(BackupPod.API_KEY), files.get(BackupPod.API_CERTIFICATE))
        .filter(server -> !ca.isEmpty())
        .flatMap(
            server ->
                CertificateAndKey.read(files.get(OPERATOR_KEY), files.get(OPERATOR_CERTIFICATE))
                    .map(operator -> new ApiCertificates(server, operator, ca)));
  }

  private static ApiCertificates issue(Instant now) {
    CertificateAuthority ca = CertificateAuthority.create("Castellan backup-api-ca", now, VALIDITY);
    var server = new CertificateSubject(SERVER_NAME, CertificateSubject.Use.SERVER, Set.of());
    return new ApiCertificates(
        ca.issue(server, now, VALIDITY),
        ca.issue(CertificateSubject.OPERATOR, now, VALIDITY),
        ca.trusted());
  }

  Map<String, String> podFiles() {
    return Map.of(
        BackupPod.API_KEY,
        Pem.of(server.key()),
        BackupPod.API_CERTIFICATE,
        Pem.of(server.chain()),
        BackupPod.API_CA,
        Pem.of(ca));
  }

  Map<String, String> operatorFiles() {
    return Map.of(
        OPERATOR_KEY, Pem.of(operator.key()), OPERATOR_CERTIFICATE, Pem.of(operator.chain()));
  }
}
