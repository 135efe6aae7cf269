package dev.castellan.broker.guard;

import dev.castellan.core.marker.Marker.ClientsCa;
import dev.castellan.core.marker.Marker.User;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.UserCertificates;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.cert.X509Certificate;
import java.security.spec.X509EncodedKeySpec;
import java.time.Instant;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** The certificate of one connection, which TLS has accepted, checked against the markers. */
final class ClientCertificate implements ClientCredential {
  private static final String CLIENTS_CA_NAME = "CN=Castellan clients-ca ";

  private final String principal;
  private final MarkerAcls markers;
  private final X509Certificate certificate;
  private final @Nullable String credentialId;
  private final Instant notBefore;
  private final boolean namesClientsCa;
  private volatile @Nullable ClientsCa checkedAgainst;
  private volatile boolean signedByClientsCa;

  ClientCertificate(String principal, X509Certificate certificate, MarkerAcls markers) {
    this.principal = principal;
    this.markers = markers;
    this.certificate = certificate;
    credentialId = UserCertificates.idOf(certificate);
    notBefore = certificate.getNotBefore().toInstant();
    namesClientsCa = certificate.getIssuerX500Principal().getName().startsWith(CLIENTS_CA_NAME);
  }

  /** Another cluster's clients CA has a similar name, so only the signature decides. */
  @Override
  public boolean isForeignCertificate() {
    if (signedByClientsCa) {
      return false;
    }
    ClientsCa ca = markers.current().clientsCa();
    if (ca == null || !namesClientsCa) {
      return !namesClientsCa;
    }
    if (!ca.equals(checkedAgainst)) {
      signedByClientsCa = ca.keys().stream().anyMatch(this::isSignedBy);
      checkedAgainst = ca;
    }
    return !signedByClientsCa;
  }

  @Override
  public boolean isRevoked() {
    MarkerSet current = markers.current();
    User user = current.user(principal);
    if (user != null && user.isRevoked()) {
      return true;
    }
    if (isForeignCertificate()) {
      return false;
    }
    if (user == null) {
      // Until the operator has recorded the users of release 0.1.0, any of them may be this one.
      return current.clientsCa() != null;
    }
    UserCertificates valid = user.certificates();
    return valid == null || !valid.include(credentialId, notBefore);
  }

  private boolean isSignedBy(String key) {
    try {
      certificate.verify(
          KeyFactory.getInstance("EC")
              .generatePublic(new X509EncodedKeySpec(Base64.getDecoder().decode(key))));
      return true;
    } catch (GeneralSecurityException another) {
      return false;
    }
  }
}
