package dev.castellan.broker.tls;

import java.security.KeyStore;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.SSLEngine;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.auth.SslEngineFactory;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.jspecify.annotations.Nullable;

/**
 * Kafka's own TLS, except that each new connection uses the key and trust files as they are now.
 *
 * <p>Kafka can reload them too, but only when told to through the Admin API, which stops working
 * exactly when a certificate has expired, and it refuses a certificate that has lost a name.
 */
public final class ReloadingSslEngineFactory implements SslEngineFactory {
  private Map<String, ?> configs = Map.of();
  private @Nullable TlsFiles files;

  @Override
  public synchronized void configure(Map<String, ?> configs) {
    this.configs = configs;
    files = TlsFiles.of(configs);
  }

  @Override
  public SSLEngine createClientSslEngine(String host, int port, String endpointIdentification) {
    return current().createClientSslEngine(host, port, endpointIdentification);
  }

  @Override
  public SSLEngine createServerSslEngine(String host, int port) {
    return current().createServerSslEngine(host, port);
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

  /** The files are shared with other factories, and hold nothing open. */
  @Override
  public void close() {}

  private synchronized DefaultSslEngineFactory current() {
    return Objects.requireNonNull(files).current();
  }
}
