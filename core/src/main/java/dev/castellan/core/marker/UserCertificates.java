package dev.castellan.core.marker;

import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collection;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The certificates of one credential of a user: the first, and every renewal of it. */
public sealed interface UserCertificates {
  /** With the id after it, a URI among a certificate's alternative names. */
  String URI_PREFIX = "urn:castellan:credential:";

  /**
   * @param id and notBefore are the certificate's
   */
  boolean include(@Nullable String id, Instant notBefore);

  /** Those that carry this id. */
  record WithId(String id) implements UserCertificates {
    @Override
    public boolean include(@Nullable String other, Instant notBefore) {
      return id.equals(other);
    }
  }

  /**
   * A credential from release 0.1.0, whose certificates carry no id. Those from before {@code
   * earliest} were issued to an earlier user of the name.
   */
  record WithoutId(Instant earliest) implements UserCertificates {
    @Override
    public boolean include(@Nullable String id, Instant notBefore) {
      return id == null && !notBefore.isBefore(earliest);
    }
  }

  static @Nullable String idOf(X509Certificate certificate) {
    try {
      return Stream.ofNullable(certificate.getSubjectAlternativeNames())
          .flatMap(Collection::stream)
          .map(name -> String.valueOf(name.get(1)))
          .filter(name -> name.startsWith(URI_PREFIX))
          .map(name -> name.substring(URI_PREFIX.length()))
          .findFirst()
          .orElse(null);
    } catch (CertificateParsingException unreadable) {
      return null;
    }
  }
}
