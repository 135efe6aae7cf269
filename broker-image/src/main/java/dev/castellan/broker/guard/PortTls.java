package dev.castellan.broker.guard;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLParameters;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;

/** The internal listener's key and trust, loaded by Kafka's own code, for the guard's port. */
final class PortTls {
  /** Later prefixes win. */
  private static final List<String> PREFIXES =
      List.of("", "listener.name.controller.", "listener.name.internal.");

  private final Map<String, Object> ssl;
  private List<Integer> loaded = List.of();

  PortTls(Map<String, ?> settings) {
    Map<String, Object> merged = new HashMap<>();
    for (String prefix : PREFIXES) {
      settings.forEach(
          (key, value) -> {
            if (key.startsWith(prefix + "ssl.")) {
              merged.put(key.substring(prefix.length()), value);
            }
          });
    }
    ssl = new ConfigDef().withClientSslSupport().parse(merged);
    if (ssl.get(SslConfigs.SSL_TRUSTSTORE_LOCATION_CONFIG) == null
        && ssl.get(SslConfigs.SSL_TRUSTSTORE_CERTIFICATES_CONFIG) == null) {
      // The JDK would fall back on the public authorities.
      throw new ConfigException("The guard needs listener.name.internal.ssl.truststore.location.");
    }
  }

  boolean filesChanged() throws IOException {
    return !fingerprints().equals(loaded);
  }

  HttpsConfigurator load() throws IOException {
    List<Integer> current = fingerprints();
    try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
      factory.configure(ssl);
      loaded = current;
      return new HttpsConfigurator(factory.sslContext()) {
        @Override
        public void configure(HttpsParameters connection) {
          SSLParameters parameters = getSSLContext().getDefaultSSLParameters();
          parameters.setNeedClientAuth(true);
          connection.setSSLParameters(parameters);
        }
      };
    }
  }

  private List<Integer> fingerprints() throws IOException {
    List<Integer> hashes = new ArrayList<>();
    for (String key :
        List.of(
            SslConfigs.SSL_KEYSTORE_LOCATION_CONFIG, SslConfigs.SSL_TRUSTSTORE_LOCATION_CONFIG)) {
      if (ssl.get(key) instanceof String file) {
        hashes.add(Arrays.hashCode(Files.readAllBytes(Path.of(file))));
      }
    }
    return hashes;
  }
}
