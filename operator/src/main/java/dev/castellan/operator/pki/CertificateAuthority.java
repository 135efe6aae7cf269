package dev.castellan.operator.pki;

import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A CA, with what is left of those it replaced.
 *
 * <p>A replaced CA signs its successor, and that bridge is sent along with every certificate. So a
 * peer that still knows only the old CA accepts the new certificates, and a replacement needs no
 * order among peers.
 *
 * @param bridges newest first, each signed by the CA before
 * @param former replaced CAs that are still trusted
 */
public record CertificateAuthority(
    CertificateAndKey signer, List<X509Certificate> bridges, List<X509Certificate> former) {
  /** Java refuses a client's chain of more than eight. */
  private static final int MAX_BRIDGES = 4;

  public static CertificateAuthority create(String title, Instant now, Duration validity) {
    return new CertificateAuthority(
        CertificateSigner.root(title, now, validity), List.of(), List.of());
  }

  /** A new CA in this one's place. */
  public CertificateAuthority replaced(String title, Instant now, Duration validity) {
    CertificateAndKey next = CertificateSigner.root(title, now, validity);
    List<X509Certificate> chain =
        Stream.concat(
                Stream.of(CertificateSigner.bridge(signer, next.certificate(), now)),
                bridges.stream())
            .limit(MAX_BRIDGES)
            .toList();
    return new CertificateAuthority(next, chain, trusted()).withoutExpired(now);
  }

  public CertificateAuthority withoutFormer() {
    return new CertificateAuthority(signer, bridges, List.of());
  }

  public CertificateAuthority withoutExpired(Instant now) {
    Predicate<X509Certificate> valid =
        certificate -> certificate.getNotAfter().toInstant().isAfter(now);
    return new CertificateAuthority(
        signer, bridges.stream().takeWhile(valid).toList(), former.stream().filter(valid).toList());
  }

  /** The CAs to trust, this one first. */
  public List<X509Certificate> trusted() {
    return Stream.concat(Stream.of(signer.certificate()), former.stream()).toList();
  }

  public Instant created() {
    return CertificateSigner.issued(signer.certificate());
  }

  public boolean isDue(Instant now) {
    return !now.isBefore(signer.due());
  }

  public boolean signed(X509Certificate certificate) {
    try {
      certificate.verify(signer.certificate().getPublicKey());
      return true;
    } catch (GeneralSecurityException foreign) {
      return false;
    }
  }

  /**
   * Whether the issuer's name is that of this CA or of one that it replaced, which differ only in
   * their last word. It tells Castellan's certificates from the user's, and proves nothing.
   */
  public boolean isOwnKind(X509Certificate certificate) {
    String own = signer.certificate().getSubjectX500Principal().getName();
    String issuer = certificate.getIssuerX500Principal().getName();
    return issuer.equals(own)
        || (own.contains(" ") && issuer.startsWith(own.substring(0, own.lastIndexOf(' ') + 1)));
  }

  public CertificateAndKey issue(CertificateSubject subject, Instant now, Duration validity) {
    return withBridges(CertificateSigner.leaf(signer, subject, now, validity));
  }

  /**
   * The credential as it is while it is this CA's, fits the subject and is not due; otherwise a new
   * one.
   */
  public CertificateAndKey keepOrIssue(
      Optional<CertificateAndKey> current,
      CertificateSubject subject,
      Instant now,
      Duration validity) {
    return keepOrIssue(current, subject, now, validity, held -> !now.isBefore(held.due()));
  }

  /** The same, where the caller says whether to renew one that is otherwise fit. */
  public CertificateAndKey keepOrIssue(
      Optional<CertificateAndKey> current,
      CertificateSubject subject,
      Instant now,
      Duration validity,
      Predicate<CertificateAndKey> renew) {
    return current
        .filter(
            held ->
                held.lifetime().equals(validity)
                    && CertificateSigner.covers(held.certificate(), subject)
                    && signed(held.certificate())
                    && !renew.test(held))
        .map(this::withBridges)
        .orElseGet(() -> issue(subject, now, validity));
  }

  private CertificateAndKey withBridges(CertificateAndKey leaf) {
    return new CertificateAndKey(
        leaf.key(), Stream.concat(Stream.of(leaf.certificate()), bridges.stream()).toList());
  }
}
