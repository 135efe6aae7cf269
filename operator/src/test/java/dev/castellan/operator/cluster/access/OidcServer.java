package dev.castellan.operator.cluster.access;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.KeyUse;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.castellan.broker.testing.FreePorts;
import dev.castellan.operator.pki.CertificateAndKey;
import java.net.InetAddress;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import no.nav.security.mock.oauth2.MockOAuth2Server;
import no.nav.security.mock.oauth2.OAuth2Config;
import no.nav.security.mock.oauth2.http.MockWebServerWrapper;
import no.nav.security.mock.oauth2.http.Ssl;
import no.nav.security.mock.oauth2.http.SslKeystore;
import no.nav.security.mock.oauth2.token.KeyProvider;
import no.nav.security.mock.oauth2.token.OAuth2TokenProvider;

/** An OpenID provider on a fixed loopback port. Its tokens' audience is the scope asked for. */
final class OidcServer {
  private final int port = FreePorts.next();
  private CertificateAndKey certificate;
  private volatile RSAKey key;
  private volatile CompletableFuture<Void> answering = CompletableFuture.completedFuture(null);
  private MockOAuth2Server server;

  /**
   * @param certificate null for plain http
   */
  OidcServer(CertificateAndKey certificate) throws JOSEException {
    this.certificate = certificate;
    rotateKey("first");
  }

  String issuer() {
    return (certificate == null ? "http" : "https") + "://localhost:" + port + "/realm";
  }

  RSAKey key() {
    return key;
  }

  /** Publishes only a new key from now on. */
  void rotateKey(String id) throws JOSEException {
    key = new RSAKeyGenerator(2048).keyID(id).keyUse(KeyUse.SIGNATURE).generate();
  }

  /** Requests for the keys wait from now on, until {@link #resume}. */
  void pause() {
    answering = new CompletableFuture<>();
  }

  boolean hasWaitingRequest() {
    return answering.getNumberOfDependents() > 0;
  }

  void resume() {
    answering.complete(null);
  }

  /** From the next start on. */
  void serve(CertificateAndKey next) {
    certificate = next;
  }

  /** Those of a valid token. */
  JWTClaimsSet.Builder claims(String subject) {
    return new JWTClaimsSet.Builder()
        .issuer(issuer())
        .audience("kafka")
        .subject(subject)
        .issueTime(Date.from(Instant.now()))
        .expirationTime(Date.from(Instant.now().plusSeconds(600)));
  }

  String sign(JWTClaimsSet.Builder claims) throws JOSEException {
    var header = new JWSHeader.Builder(JWSAlgorithm.RS256).keyID(key.getKeyID()).build();
    SignedJWT token = new SignedJWT(header, claims.build());
    token.sign(new RSASSASigner(key));
    return token.serialize();
  }

  void start() throws Exception {
    KeyProvider keys =
        new KeyProvider(List.of()) {
          @Override
          public JWK signingKey(String issuerId) {
            answering.join();
            return key;
          }
        };
    var http = new MockWebServerWrapper(certificate == null ? null : tls());
    server =
        new MockOAuth2Server(
            new OAuth2Config(
                false, null, null, false, new OAuth2TokenProvider(keys), Set.of(), http));
    server.start(InetAddress.getLoopbackAddress(), port);
  }

  void stop() {
    if (server != null) {
      server.shutdown();
      server = null;
    }
  }

  private Ssl tls() throws Exception {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setKeyEntry(
        "server",
        certificate.key(),
        "test".toCharArray(),
        certificate.chain().toArray(Certificate[]::new));
    return new Ssl(new SslKeystore("test", store));
  }
}
