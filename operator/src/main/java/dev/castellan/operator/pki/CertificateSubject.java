package dev.castellan.operator.pki;

import dev.castellan.core.marker.BackupClients;
import dev.castellan.core.marker.UserCertificates;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whom a certificate is for.
 *
 * @param hosts the DNS names and IP addresses that it serves
 */
public record CertificateSubject(String commonName, Use use, Set<String> hosts) {
  public static final CertificateSubject OPERATOR = client("castellan:operator");
  public static final CertificateSubject ADMIN = client("castellan:admin");
  public static final CertificateSubject BACKUP = client(BackupClients.WORKER);
  public static final CertificateSubject RESTORE = client(BackupClients.RESTORE);

  /** Which end of a connection may present it. */
  public enum Use {
    SERVER,
    CLIENT,
    BOTH
  }

  public static CertificateSubject client(String name) {
    return new CertificateSubject(name, Use.CLIENT, Set.of());
  }

  public static CertificateSubject node(Set<String> hosts) {
    return new CertificateSubject("castellan:node", Use.BOTH, hosts);
  }

  /** Never valid as a client, so it opens no internal listener although the cluster CA signs it. */
  public static CertificateSubject listener(String name, Set<String> hosts) {
    return new CertificateSubject("listener " + name, Use.SERVER, hosts);
  }

  /** The DNS names and IP addresses that a certificate serves. */
  public static Set<String> hostsOf(X509Certificate certificate) {
    try {
      return Stream.ofNullable(certificate.getSubjectAlternativeNames())
          .flatMap(Collection::stream)
          .map(name -> name.get(1))
          .filter(String.class::isInstance)
          .map(String.class::cast)
          .collect(Collectors.toSet());
    } catch (CertificateParsingException unreadable) {
      return Set.of();
    }
  }

  /**
   * A KafkaUser, whose credential's id goes among the alternative names.
   *
   * @param credentialId null for a credential from release 0.1.0
   */
  public static CertificateSubject user(String principal, @Nullable String credentialId) {
    return credentialId == null
        ? client(principal)
        : new CertificateSubject(
            principal, Use.CLIENT, Set.of(UserCertificates.URI_PREFIX + credentialId));
  }
}
