package dev.castellan.operator.kafka.lag;

import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.ApiVersions;
import org.apache.kafka.clients.BootstrapConfiguration;
import org.apache.kafka.clients.ClientResponse;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.ManualMetadataUpdater;
import org.apache.kafka.clients.MetadataRecoveryStrategy;
import org.apache.kafka.clients.NetworkClient;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.network.Selectable;
import org.apache.kafka.common.network.Selector;
import org.apache.kafka.common.requests.FetchRequest;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.internals.LogContext;

/**
 * Sends Fetch requests, one at a time to each broker. A KafkaConsumer would decompress what it
 * gets, keep metrics for each partition, and take one size limit for all of them.
 */
final class FetchClient implements AutoCloseable {
  /** The last version that names topics. Kafka has had it since 2.7. */
  static final short VERSION = 12;

  static final int TIMEOUT_MS = 3_000;

  /** A broker sends the first batch whole, whatever was asked for. A larger one disconnects. */
  private static final int MAX_RESPONSE_BYTES = 12 << 20;

  private static final int POLL_MS = 20;

  private final Metrics metrics = new Metrics();
  private final NetworkClient client;

  FetchClient(Map<String, ?> securitySettings) {
    var log = new LogContext();
    var config = new AbstractConfig(AdminClientConfig.configDef(), securitySettings, false);
    client =
        new NetworkClient(
            new Selector(
                MAX_RESPONSE_BYTES,
                Selector.NO_IDLE_TIMEOUT_MS,
                metrics,
                Time.SYSTEM,
                "lag",
                Map.of(),
                false,
                ClientUtils.createChannelBuilder(config, Time.SYSTEM, log),
                log),
            new ManualMetadataUpdater(),
            "castellan-operator",
            1,
            0,
            0,
            Selectable.USE_DEFAULT_BUFFER_SIZE,
            Selectable.USE_DEFAULT_BUFFER_SIZE,
            TIMEOUT_MS,
            TIMEOUT_MS,
            TIMEOUT_MS,
            Time.SYSTEM,
            true,
            new ApiVersions(),
            log,
            MetadataRecoveryStrategy.NONE,
            BootstrapConfiguration.DISABLED,
            false);
  }

  /** Whether the broker can take a request now. Starts to connect if need be. */
  boolean ready(Node broker) {
    return client.ready(broker, Time.SYSTEM.milliseconds());
  }

  boolean isDisconnected(Node broker) {
    return client.connectionFailed(broker);
  }

  void send(Node broker, Map<TopicPartition, FetchRequest.PartitionData> partitions) {
    long now = Time.SYSTEM.milliseconds();
    var request =
        FetchRequest.Builder.forConsumer(VERSION, 0, 0, partitions)
            .isolationLevel(IsolationLevel.READ_COMMITTED);
    client.send(client.newClientRequest(broker.idString(), request, now, true), now);
  }

  /** The responses that arrive within a moment. A failed request gets one without a body. */
  List<ClientResponse> poll() {
    if (Thread.interrupted()) {
      throw new InterruptException(new InterruptedException());
    }
    return client.poll(POLL_MS, Time.SYSTEM.milliseconds());
  }

  @Override
  public void close() {
    client.close();
    metrics.close();
  }
}
