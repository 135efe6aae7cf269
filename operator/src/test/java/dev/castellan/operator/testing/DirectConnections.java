package dev.castellan.operator.testing;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.KafkaConnections;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;

/** Connects every cluster to one embedded Kafka, with no Secrets. */
public class DirectConnections implements KafkaConnections, AutoCloseable {
  private final EmbeddedKafka kafka;
  private final Admin controllers;
  private final HttpClient http = HttpClient.newHttpClient();

  public DirectConnections(EmbeddedKafka kafka) {
    this.kafka = kafka;
    controllers =
        Admin.create(
            Map.of(
                AdminClientConfig.BOOTSTRAP_CONTROLLERS_CONFIG,
                kafka.controllerBootstrapServers(),
                AdminClientConfig.METADATA_MAX_AGE_CONFIG,
                1000));
  }

  @Override
  public Admin admin(KafkaCluster cluster) {
    return kafka.admin();
  }

  @Override
  public Admin controllerAdmin(KafkaCluster cluster) {
    return controllers;
  }

  @Override
  public Map<String, ?> securitySettings(KafkaCluster cluster) {
    return Map.of();
  }

  @Override
  public HttpClient guardClient(KafkaCluster cluster) {
    return http;
  }

  @Override
  public URI guardUri(KafkaCluster cluster, String brokerHost, int nodeId) {
    return URI.create("http://127.0.0.1:" + kafka.guardPort(nodeId) + "/");
  }

  @Override
  public void close() {
    controllers.close(Duration.ZERO);
  }
}
