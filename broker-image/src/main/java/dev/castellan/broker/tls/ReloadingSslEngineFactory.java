package dev.castellan.broker.tls;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.auth.SslEngineFactory;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Kafka's own TLS, except that each new connection uses the key and trust files as they are now.
 *
 * <p>Kafka can reload them too, but only when told to through the Admin API, which stops working
 * exactly when a certificate has expired, and it refuses a certificate that has lost a name.
 */
public final class ReloadingSslEngineFactory implements SslEngineFactory {
  private static final Logger LOG = LoggerFactory.getLogger(ReloadingSslEngineFactory.class);

  private Map<String, ?> configs = Map.of();
  private List<String> loadedVersions = List.of();
  private DefaultSslEngineFactory loaded = new DefaultSslEngineFactory();

  @Override
  public synchronized void configure(Map<String, ?> configs) {
    this.configs = configs;
    loadedVersions = fileVersions();
    loaded.configure(configs);
  }

  @Override
  public SSLEngine createClientSslEngine(String host, int port, String endpointIdentification) {
    return current().createClientSslEngine(host, port, endpointIdentification);
  }

  @Override
  public SSLEngine createServerSslEngine(String host, int port) {
    SSLEngine engine = current().createServerSslEngine(host, port);
    SSLParameters parameters = engine.getSSLParameters();
    // A peer that must show a certificate, such as the operator, may pick the suite that is
    // cheapest for it, unless the user has listed them in an order of their own.
    if (parameters.getNeedClientAuth()
        && !(configs.get(SslConfigs.SSL_CIPHER_SUITES_CONFIG) instanceof List<?> listed
            && !listed.isEmpty())) {
      parameters.setUseCipherSuitesOrder(false);
      engine.setSSLParameters(parameters);
    }
    return engine;
  }

  @Override
  public synchronized boolean shouldBeRebuilt(Map<String, Object> nextConfigs) {
    return !nextConfigs.equals(configs);
  }

  @Override
  public Set<String> reconfigurableConfigs() {
    return SslConfigs.RECONFIGURABLE_CONFIGS;
  }

  @Override
  public KeyStore keystore() {
    return current().keystore();
  }

  @Override
  public KeyStore truststore() {
    return current().truststore();
  }

  @Override
  public synchronized void close() {
    loaded.close();
  }

  private synchronized DefaultSslEngineFactory current() {
    List<String> versions = fileVersions();
    if (!versions.equals(loadedVersions)) {
      loadedVersions = versions;
      Object keyFile = configs.get(SslConfigs.SSL_KEYSTORE_LOCATION_CONFIG);
      try {
        DefaultSslEngineFactory next = new DefaultSslEngineFactory();
        next.configure(configs);
        loaded = next;
        LOG.info("Reloaded {}", keyFile);
      } catch (KafkaException unreadable) {
        LOG.warn(
            "Cannot reload {}; the certificates loaded before stay in use", keyFile, unreadable);
      }
    }
    return loaded;
  }

  private List<String> fileVersions() {
    return Stream.of(
            SslConfigs.SSL_KEYSTORE_LOCATION_CONFIG, SslConfigs.SSL_TRUSTSTORE_LOCATION_CONFIG)
        .map(configs::get)
        .filter(Objects::nonNull)
        .map(file -> version(Path.of(file.toString())))
        .toList();
  }

  private static String version(Path file) {
    try {
      BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
      return attributes.fileKey() + " " + attributes.lastModifiedTime() + " " + attributes.size();
    } catch (IOException missing) {
      return "missing";
    }
  }
}
