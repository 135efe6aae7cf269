package dev.castellan.connect.launcher;

import java.math.BigInteger;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.HashMap;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A key and certificate for 127.0.0.1, as PEM. The certificate is its own CA. */
record SelfSigned(String key, String certificate) {
  static SelfSigned create() throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256);
    KeyPair pair = generator.generateKeyPair();
    X500Name name = new X500Name("CN=worker");
    Instant now = Instant.now();
    byte[] signed =
        new JcaX509v3CertificateBuilder(
                name,
                BigInteger.ONE,
                Date.from(now.minus(Duration.ofDays(1))),
                Date.from(now.plus(Duration.ofDays(1))),
                name,
                pair.getPublic())
            .addExtension(
                Extension.subjectAlternativeName,
                false,
                new GeneralNames(new GeneralName(GeneralName.iPAddress, "127.0.0.1")))
            .build(new JcaContentSignerBuilder("SHA256withECDSA").build(pair.getPrivate()))
            .getEncoded();
    return new SelfSigned(
        pem("PRIVATE KEY", pair.getPrivate().getEncoded()), pem("CERTIFICATE", signed));
  }

  /** For a client that shows this certificate to a server that has the other. */
  SSLContext clientOf(SelfSigned server) {
    Map<String, Object> settings = new HashMap<>();
    settings.put("ssl.keystore.type", "PEM");
    settings.put("ssl.keystore.key", key);
    settings.put("ssl.keystore.certificate.chain", certificate);
    settings.put("ssl.truststore.type", "PEM");
    settings.put("ssl.truststore.certificates", server.certificate());
    DefaultSslEngineFactory factory = new DefaultSslEngineFactory();
    factory.configure(new ConfigDef().withClientSslSupport().parse(settings));
    return factory.sslContext();
  }

  private static String pem(String type, byte[] content) {
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
        .formatted(type, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content));
  }
}
