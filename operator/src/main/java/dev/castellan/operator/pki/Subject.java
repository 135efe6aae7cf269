package dev.castellan.operator.pki;

import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Whom a certificate is for.
 *
 * @param hosts the DNS names and IP addresses that it serves
 */
public record Subject(String commonName, Use use, Set<String> hosts) {
  public static final Subject OPERATOR = client("castellan:operator");

  /** Which end of a connection may present it. */
  public enum Use {
    SERVER,
    CLIENT,
    BOTH
  }

  public static Subject client(String name) {
    return new Subject(name, Use.CLIENT, Set.of());
  }

  public static Subject node(Set<String> hosts) {
    return new Subject("castellan:node", Use.BOTH, hosts);
  }

  /** Never valid as a client, so it opens no internal listener although the cluster CA signs it. */
  public static Subject listener(String name, Set<String> hosts) {
    return new Subject("listener " + name, Use.SERVER, hosts);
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
}
