package dev.castellan.backup.pod;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.castellan.backup.store.ObjectStore;
import dev.castellan.core.backup.BackupJson;
import dev.castellan.core.backup.BackupPod;
import dev.castellan.core.backup.StoreLocation;
import dev.castellan.core.launch.PropertiesText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/** The files that {@link BackupPod} names. */
public record PodFiles(Path directory) {
  public <T> T json(String file, Class<T> type) {
    return BackupJson.read(text(file).getBytes(UTF_8), type);
  }

  /** The settings with which any of Kafka's clients connects. */
  public Map<String, String> kafka() {
    return PropertiesText.read(text(BackupPod.KAFKA));
  }

  public ObjectStore store() {
    return new ObjectStore(
        json(BackupPod.STORE, StoreLocation.class),
        credentials(),
        has(BackupPod.STORE_CA) ? storeTrust() : null);
  }

  /** The API's key and the CA of its callers. Kafka's code reads the PEM. */
  public SSLContext apiTls() {
    Map<String, String> pem =
        Map.of(
            SslConfigs.SSL_KEYSTORE_TYPE_CONFIG, "PEM",
            SslConfigs.SSL_KEYSTORE_KEY_CONFIG, text(BackupPod.API_KEY),
            SslConfigs.SSL_KEYSTORE_CERTIFICATE_CHAIN_CONFIG, text(BackupPod.API_CERTIFICATE),
            SslConfigs.SSL_TRUSTSTORE_TYPE_CONFIG, "PEM",
            SslConfigs.SSL_TRUSTSTORE_CERTIFICATES_CONFIG, text(BackupPod.API_CA));
    try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
      factory.configure(new ConfigDef().withClientSslSupport().parse(pem));
      return factory.sslContext();
    }
  }

  private AwsCredentialsProvider credentials() {
    if (!has(BackupPod.ACCESS_KEY_ID)) {
      return DefaultCredentialsProvider.builder().build();
    }
    String id = text(BackupPod.ACCESS_KEY_ID).strip();
    String key = text(BackupPod.SECRET_ACCESS_KEY).strip();
    return StaticCredentialsProvider.create(
        has(BackupPod.SESSION_TOKEN)
            ? AwsSessionCredentials.create(id, key, text(BackupPod.SESSION_TOKEN).strip())
            : AwsBasicCredentials.create(id, key));
  }

  private TrustManagerFactory storeTrust() {
    try (InputStream pem = Files.newInputStream(directory.resolve(BackupPod.STORE_CA))) {
      KeyStore anchors = KeyStore.getInstance("PKCS12");
      anchors.load(null, null);
      for (Certificate ca : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
        anchors.setCertificateEntry("ca" + anchors.size(), ca);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(anchors);
      return trust;
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalArgumentException("caSecret holds no PEM certificate. Correct it.", e);
    }
  }

  private boolean has(String file) {
    return Files.exists(directory.resolve(file));
  }

  private String text(String file) {
    try {
      return Files.readString(directory.resolve(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
