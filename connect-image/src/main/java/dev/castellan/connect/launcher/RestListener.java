package dev.castellan.connect.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.Security;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.KeySpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The REST API's listener, which admits only certificates of the KafkaConnect's own CA.
 *
 * @param host the name under which other workers reach it
 */
record RestListener(InetSocketAddress address, String host, String chainPem, String caPem) {
  private static final String SSL = "listeners.https.ssl.";

  /** Writes the key stores, since Connect's REST server reads no PEM, and returns the settings. */
  Map<String, String> prepare(KeySpec key, Path directory)
      throws IOException, GeneralSecurityException {
    // Connect opens the stores for each request to another worker, and nobody guesses this
    // password.
    String password = UUID.randomUUID() + "-" + UUID.randomUUID();
    List.of("keyPbe", "certPbe", "mac")
        .forEach(use -> Security.setProperty("keystore.pkcs12." + use + "IterationCount", "1"));

    Certificate[] chain = certificates(chainPem);
    KeyStore identity = emptyStore();
    identity.setKeyEntry(
        "worker",
        KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm()).generatePrivate(key),
        password.toCharArray(),
        chain);
    KeyStore trust = emptyStore();
    for (Certificate authority : certificates(caPem)) {
      trust.setCertificateEntry("ca-" + trust.size(), authority);
    }

    Map<String, String> settings = new HashMap<>();
    for (var store : Map.of("keystore", identity, "truststore", trust).entrySet()) {
      Path file = directory.resolve(store.getKey() + ".p12");
      try (OutputStream out = Files.newOutputStream(file)) {
        store.getValue().store(out, password.toCharArray());
      }
      settings.put(SSL + store.getKey() + ".type", "PKCS12");
      settings.put(SSL + store.getKey() + ".location", file.toString());
      settings.put(SSL + store.getKey() + ".password", password);
    }
    settings.put(SSL + "client.auth", "required");
    settings.put(SSL + "endpoint.identification.algorithm", "https");
    settings.put("listeners", "https://" + address.getHostString() + ":" + address.getPort());
    settings.put("rest.advertised.listener", "https");
    settings.put("rest.advertised.host.name", host);
    return settings;
  }

  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    return store;
  }

  private static Certificate[] certificates(String pem) throws GeneralSecurityException {
    return CertificateFactory.getInstance("X.509")
        .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))
        .toArray(Certificate[]::new);
  }
}
