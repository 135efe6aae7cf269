package dev.castellan.operator.pki;

import dev.castellan.core.workload.DeferredRestarts;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** A private key with its certificate, followed by those that lead to a CA. */
public record CertificateAndKey(PrivateKey key, List<X509Certificate> chain) {
  /** Trying a key costs a signature, and every pass reads the same ones. */
  private static final Map<X509Certificate, PrivateKey> TRIED =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** Empty unless both are readable and the key, RSA or EC, is the first certificate's. */
  public static Optional<CertificateAndKey> read(
      @Nullable String keyPem, @Nullable String chainPem) {
    List<X509Certificate> chain = Pem.certificates(chainPem);
    return Pem.key(keyPem)
        .filter(key -> !chain.isEmpty() && belongTogether(key, chain.get(0)))
        .map(key -> new CertificateAndKey(key, chain));
  }

  /** Reads the keys tls.key and tls.crt. */
  public static Optional<CertificateAndKey> read(Map<String, String> secret) {
    return read(secret.get(Secrets.TLS_KEY), secret.get(Secrets.TLS_CRT));
  }

  public X509Certificate certificate() {
    return chain.get(0);
  }

  public Instant expires() {
    return certificate().getNotAfter().toInstant();
  }

  /** When Castellan issued it, which is later than it is valid from. */
  public Instant issued() {
    return CertificateSigner.issued(certificate());
  }

  public Duration lifetime() {
    return Duration.between(issued(), expires());
  }

  /** When it is to be renewed: with a third of its life left. */
  public Instant due() {
    return expires().minus(lifetime().dividedBy(3));
  }

  /** Whether to renew it now, where that restarts pods. */
  public boolean isToBeRenewed(DeferredRestarts deferred) {
    return deferred.renews(due(), expires());
  }

  public boolean isFor(CertificateSubject subject) {
    return CertificateSigner.covers(certificate(), subject);
  }

  /** An HMAC under the private key, which tells nothing of the text to whoever lacks the key. */
  public String digest(String text) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key.getEncoded(), mac.getAlgorithm()));
      return HexFormat.of().formatHex(mac.doFinal(text.getBytes(StandardCharsets.UTF_8)));
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException("This Java runtime has no HmacSHA256", missing);
    }
  }

  /** Key and chain in one text, as Kafka's PEM key store wants them. */
  public String pem() {
    return Pem.of(key) + Pem.of(chain);
  }

  /** As the keys tls.key and tls.crt. */
  public Map<String, String> files() {
    return Map.of(Secrets.TLS_KEY, Pem.of(key), Secrets.TLS_CRT, Pem.of(chain));
  }

  /** TLS that presents this credential and trusts only the given CAs. */
  public SSLContext tls(List<X509Certificate> trusted) {
    try {
      char[] noPassword = {};
      KeyStore keys = KeyStore.getInstance("JKS");
      keys.load(null, null);
      keys.setKeyEntry("key", key, noPassword, chain.toArray(X509Certificate[]::new));
      KeyStore anchors = KeyStore.getInstance("JKS");
      anchors.load(null, null);
      for (X509Certificate certificate : trusted) {
        anchors.setCertificateEntry("ca" + anchors.size(), certificate);
      }
      KeyManagerFactory presenting =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      presenting.init(keys, noPassword);
      TrustManagerFactory trusting =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trusting.init(anchors);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(presenting.getKeyManagers(), trusting.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException | IOException failure) {
      throw new IllegalStateException("Cannot set up TLS for " + this, failure);
    }
  }

  @Override
  public String toString() {
    return certificate().getSubjectX500Principal().getName();
  }

  private static boolean belongTogether(PrivateKey key, X509Certificate certificate) {
    boolean together = key.equals(TRIED.get(certificate)) || pairs(key, certificate.getPublicKey());
    if (together) {
      TRIED.put(certificate, key);
    }
    return together;
  }

  private static boolean pairs(PrivateKey key, PublicKey certified) {
    try {
      Signature signature =
          Signature.getInstance(
              key.getAlgorithm().equals("RSA") ? "SHA256withRSA" : "SHA256withECDSA");
      signature.initSign(key);
      byte[] signed = signature.sign();
      signature.initVerify(certified);
      return signature.verify(signed);
    } catch (GeneralSecurityException otherKind) {
      return false;
    }
  }
}
