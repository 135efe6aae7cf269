package dev.castellan.operator.pki;

import dev.castellan.core.marker.UserCertificates;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import org.bouncycastle.asn1.ASN1OctetString;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;
import org.jspecify.annotations.Nullable;

/** Makes X.509 certificates over P-256 keys. */
final class CertificateSigner {
  /** Certificates are valid from a little before they are made, since clocks differ. */
  private static final Duration CLOCK_SKEW = Duration.ofHours(1);

  private static final SecureRandom RANDOM = new SecureRandom();

  private record Party(X500Name name, PublicKey key) {
    static Party of(X509Certificate certificate) {
      return new Party(
          X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded()),
          certificate.getPublicKey());
    }
  }

  private CertificateSigner() {}

  /** A new CA. Its name is unique, so that no client confuses it with the one it replaces. */
  static CertificateAndKey root(String title, Instant now, Duration validity) {
    KeyPair pair = newKeys();
    Party self =
        new Party(
            name(title + " " + HexFormat.of().toHexDigits(RANDOM.nextInt())), pair.getPublic());
    return new CertificateAndKey(
        pair.getPrivate(),
        List.of(sign(self, pair.getPrivate(), self, null, now, now.plus(validity))));
  }

  /** Cross-signs a new CA's certificate with the old CA, for as long as the old one lasts. */
  static X509Certificate bridge(CertificateAndKey from, X509Certificate to, Instant now) {
    return sign(Party.of(from.certificate()), from.key(), Party.of(to), null, now, from.expires());
  }

  static CertificateAndKey leaf(
      CertificateAndKey ca, CertificateSubject subject, Instant now, Duration validity) {
    KeyPair pair = newKeys();
    Party holder = new Party(name(subject.commonName()), pair.getPublic());
    return new CertificateAndKey(
        pair.getPrivate(),
        List.of(
            sign(Party.of(ca.certificate()), ca.key(), holder, subject, now, now.plus(validity))));
  }

  static Instant issued(X509Certificate certificate) {
    return certificate.getNotBefore().toInstant().plus(CLOCK_SKEW);
  }

  /** Whether a certificate has the subject's name, and at least its hosts. */
  static boolean covers(X509Certificate certificate, CertificateSubject subject) {
    byte[] extension = certificate.getExtensionValue(Extension.subjectAlternativeName.getId());
    List<GeneralName> present =
        extension == null
            ? List.of()
            : List.of(
                GeneralNames.getInstance(ASN1OctetString.getInstance(extension).getOctets())
                    .getNames());
    return Party.of(certificate).name().equals(name(subject.commonName()))
        && present.containsAll(List.of(hosts(subject)));
  }

  /**
   * @param leaf null for a CA's certificate
   */
  private static X509Certificate sign(
      Party issuer,
      PrivateKey issuerKey,
      Party holder,
      @Nullable CertificateSubject leaf,
      Instant now,
      Instant expires) {
    try {
      X509v3CertificateBuilder builder =
          new JcaX509v3CertificateBuilder(
              issuer.name(),
              new BigInteger(127, RANDOM).add(BigInteger.ONE),
              Date.from(now.minus(CLOCK_SKEW)),
              Date.from(expires),
              holder.name(),
              holder.key());
      JcaX509ExtensionUtils identifiers = new JcaX509ExtensionUtils();
      builder.addExtension(
          Extension.subjectKeyIdentifier,
          false,
          identifiers.createSubjectKeyIdentifier(holder.key()));
      builder.addExtension(
          Extension.authorityKeyIdentifier,
          false,
          identifiers.createAuthorityKeyIdentifier(issuer.key()));
      builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(leaf == null));
      builder.addExtension(
          Extension.keyUsage,
          true,
          new KeyUsage(
              leaf == null ? KeyUsage.keyCertSign | KeyUsage.cRLSign : KeyUsage.digitalSignature));
      if (leaf != null) {
        builder.addExtension(
            Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes(leaf.use())));
        if (!leaf.hosts().isEmpty()) {
          builder.addExtension(
              Extension.subjectAlternativeName, false, new GeneralNames(hosts(leaf)));
        }
      }
      return new JcaX509CertificateConverter()
          .getCertificate(
              builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(issuerKey)));
    } catch (GeneralSecurityException | IOException | OperatorCreationException failure) {
      throw new IllegalStateException("Cannot sign a certificate for " + holder.name(), failure);
    }
  }

  private static KeyPurposeId[] purposes(CertificateSubject.Use use) {
    return switch (use) {
      case SERVER -> new KeyPurposeId[] {KeyPurposeId.id_kp_serverAuth};
      case CLIENT -> new KeyPurposeId[] {KeyPurposeId.id_kp_clientAuth};
      case BOTH ->
          new KeyPurposeId[] {KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth};
    };
  }

  private static GeneralName[] hosts(CertificateSubject subject) {
    return subject.hosts().stream()
        .sorted()
        .map(host -> new GeneralName(kind(host), host))
        .toArray(GeneralName[]::new);
  }

  private static int kind(String name) {
    if (name.startsWith(UserCertificates.URI_PREFIX)) {
      return GeneralName.uniformResourceIdentifier;
    }
    return IPAddress.isValid(name) ? GeneralName.iPAddress : GeneralName.dNSName;
  }

  /** The value is given already encoded, so that no character of it is read as syntax. */
  private static X500Name name(String commonName) {
    return new X500NameBuilder().addRDN(BCStyle.CN, new DERUTF8String(commonName)).build();
  }

  private static KeyPair newKeys() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"), RANDOM);
      return generator.generateKeyPair();
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException(
          "This Java runtime has no elliptic curves; it needs the module jdk.crypto.ec", missing);
    }
  }
}
