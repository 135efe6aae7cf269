package dev.castellan.operator;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

class InstallCheckTest {
  @Test
  void aMissingCrdIsNamedWithTheWayOut() {
    assertThatThrownBy(() -> checkWhileConnectorsAnswer(404))
        .hasMessageContainingAll("kafkaconnectors.castellan.dev is not installed", "crds.yaml");
  }

  @Test
  void aMissingRightIsNamedWithTheWayOut() {
    assertThatThrownBy(() -> checkWhileConnectorsAnswer(403))
        .hasMessageContainingAll("may not list kafkaconnectors.castellan.dev", "ClusterRole");
  }

  @Test
  void neitherAWholeInstallNorAnOutageStopsTheOperator() {
    assertThatCode(() -> checkWhileConnectorsAnswer(200)).doesNotThrowAnyException();
    assertThatCode(() -> checkWhileConnectorsAnswer(503)).doesNotThrowAnyException();
  }

  private static void checkWhileConnectorsAnswer(int status) throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            boolean connectors = exchange.getRequestURI().getPath().endsWith("/kafkaconnectors");
            exchange.sendResponseHeaders(connectors ? status : 200, 0);
            exchange.getResponseBody().write("{\"items\": []}".getBytes(StandardCharsets.UTF_8));
          }
        });
    server.start();
    Config config =
        new ConfigBuilder(Config.empty())
            .withMasterUrl("http://127.0.0.1:" + server.getAddress().getPort())
            .withRequestRetryBackoffLimit(0)
            .build();
    try (KubernetesClient client = new KubernetesClientBuilder().withConfig(config).build()) {
      InstallCheck.require(client);
    } finally {
      server.stop(0);
    }
  }
}
