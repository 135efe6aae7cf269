package dev.castellan.broker.guard;

import static dev.castellan.broker.guard.GuardedKafka.eventually;

import dev.castellan.broker.testing.Clients;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.ClientUtils;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.network.NetworkSend;
import org.apache.kafka.common.network.Selector;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.common.utils.internals.LogContext;

/** One connection for any kind of request, as librdkafka has and Kafka's Java clients do not. */
final class BrokerConnection implements AutoCloseable {
  private static final String NODE = "0";

  private final Metrics metrics = new Metrics();
  private final Selector selector;
  private int correlationId;

  BrokerConnection(Clients client) throws IOException {
    LogContext log = new LogContext();
    var channels =
        ClientUtils.createChannelBuilder(
            new AdminClientConfig(client.settings()), Time.SYSTEM, log);
    selector =
        new Selector(Selector.NO_IDLE_TIMEOUT_MS, metrics, Time.SYSTEM, "test", channels, log);
    String server = String.valueOf(client.settings().get("bootstrap.servers"));
    selector.connect(
        NODE,
        new InetSocketAddress(Utils.getHost(server), Utils.getPort(server)),
        Selector.USE_DEFAULT_BUFFER_SIZE,
        Selector.USE_DEFAULT_BUFFER_SIZE);
    pollUntil(() -> selector.isChannelReady(NODE));
  }

  AbstractResponse send(AbstractRequest.Builder<?> builder) {
    AbstractRequest request = builder.build();
    var header = new RequestHeader(request.apiKey(), request.version(), "app", correlationId++);
    selector.send(new NetworkSend(NODE, request.toSend(header)));
    pollUntil(() -> !selector.completedReceives().isEmpty());
    return AbstractResponse.parseResponse(
        selector.completedReceives().iterator().next().payload(), header);
  }

  @Override
  public void close() {
    selector.close();
    metrics.close();
  }

  private void pollUntil(BooleanSupplier condition) {
    eventually()
        .until(
            () -> {
              selector.poll(100);
              return condition.getAsBoolean();
            });
  }
}
