package dev.castellan.broker.tls;

import dev.castellan.core.thread.DaemonThreads;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.network.ConnectionMode;
import org.apache.kafka.common.security.ssl.SslFactory;
import org.slf4j.LoggerFactory;

/** The key and trust of a node's internal listeners, for use outside of Kafka's sockets. */
public final class InternalTls {
  /** Later prefixes win. */
  private static final List<String> PREFIXES =
      List.of("", "listener.name.controller.", "listener.name.internal.");

  private InternalTls() {}

  /** The files that a node's settings name. */
  public static TlsFiles files(Map<String, ?> settings) {
    return TlsFiles.of(ssl(settings));
  }

  /**
   * Runs a handshake in memory, in the background. A JVM's first handshake is slow enough on a busy
   * machine to run into the quorum's time limits, so it is best made while Kafka still loads.
   */
  public static void warmUp(Map<String, ?> settings) {
    DaemonThreads.daemons("tls-warm-up").newThread(() -> handshake(settings)).start();
  }

  private static void handshake(Map<String, ?> settings) {
    try (SslFactory checksItself = new SslFactory(ConnectionMode.SERVER, "required", true)) {
      checksItself.configure(ssl(settings));
    } catch (KafkaException failure) {
      // If it matters, Kafka fails on it too, and says more.
      LoggerFactory.getLogger(InternalTls.class).debug("Could not warm TLS up", failure);
    }
  }

  private static Map<String, Object> ssl(Map<String, ?> settings) {
    Map<String, Object> merged = new HashMap<>();
    for (String prefix : PREFIXES) {
      settings.forEach(
          (key, value) -> {
            if (key.startsWith(prefix + "ssl.")) {
              merged.put(key.substring(prefix.length()), value);
            }
          });
    }
    Map<String, Object> ssl = new ConfigDef().withClientSslSupport().parse(merged);
    if (ssl.get(SslConfigs.SSL_TRUSTSTORE_LOCATION_CONFIG) == null
        && ssl.get(SslConfigs.SSL_TRUSTSTORE_CERTIFICATES_CONFIG) == null) {
      // The JDK would fall back on the public authorities.
      throw new ConfigException("The guard needs listener.name.internal.ssl.truststore.location.");
    }
    return ssl;
  }
}
