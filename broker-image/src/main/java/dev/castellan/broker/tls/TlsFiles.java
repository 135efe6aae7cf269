package dev.castellan.broker.tls;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.SecurityConfig;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A key and trust files, loaded by Kafka's own code, and loaded again when they change. */
public final class TlsFiles {
  private static final Logger LOG = LoggerFactory.getLogger(TlsFiles.class);

  /**
   * Kafka asks once for each network thread and each of its own clients. Loading a key is slow on
   * purpose, and only connections that share a load can resume each other's sessions.
   */
  private static final Map<Map<String, ?>, TlsFiles> BY_SETTINGS = new ConcurrentHashMap<>();

  private final Map<String, ?> settings;
  private List<String> loadedVersions;
  private DefaultSslEngineFactory loaded;

  private TlsFiles(Map<String, ?> settings) {
    this.settings = settings;
    loadedVersions = versions(settings);
    loaded = load(settings);
  }

  /** Throws Kafka's exception if they have never been loaded, and cannot be now. */
  static TlsFiles of(Map<String, ?> configs) {
    Map<String, ?> settings = new HashMap<>(configs);
    settings
        .keySet()
        .removeIf(
            key ->
                !key.startsWith("ssl.") && !key.equals(SecurityConfig.SECURITY_PROVIDERS_CONFIG));
    return BY_SETTINGS.computeIfAbsent(settings, TlsFiles::new);
  }

  /** The same object until the files change. */
  public SSLContext context() {
    return current().sslContext();
  }

  synchronized DefaultSslEngineFactory current() {
    List<String> versions = versions(settings);
    if (!versions.equals(loadedVersions)) {
      loadedVersions = versions;
      Object keyFile = settings.get(SslConfigs.SSL_KEYSTORE_LOCATION_CONFIG);
      try {
        loaded = load(settings);
        LOG.info("Reloaded {}", keyFile);
      } catch (KafkaException unreadable) {
        LOG.warn(
            "Cannot reload {}; the certificates loaded before stay in use", keyFile, unreadable);
      }
    }
    return loaded;
  }

  private static DefaultSslEngineFactory load(Map<String, ?> settings) {
    DefaultSslEngineFactory factory = new DefaultSslEngineFactory();
    factory.configure(settings);
    return factory;
  }

  private static List<String> versions(Map<String, ?> settings) {
    return Stream.of(
            SslConfigs.SSL_KEYSTORE_LOCATION_CONFIG, SslConfigs.SSL_TRUSTSTORE_LOCATION_CONFIG)
        .map(settings::get)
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
