package dev.castellan.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.query.KafkaQuery;
import dev.castellan.operator.testing.MockApi;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every command shares: errors, colour, progress and completion. */
class FrameTest {
  @TempDir Path directory;

  @Test
  void aWrongCommandLineExitsOneNotTwo() {
    assertThat(Run.of("", "stauts").error()).contains("Did you mean status?");
    assertThat(Run.of("", "describe").error())
        .contains("TOPIC", "kubectl castellan describe --help");
    assertThat(Run.of("", "unused", "--for", "1M").error()).contains("minutes or months");
    assertThat(Run.of("", "plan").error()).contains("-f FILE or --delete TOPIC");
  }

  @Test
  void aRefusalAndThenADeadServerAreOneLineEach() throws IOException {
    byte[] body =
        "{\"apiVersion\": \"v1\", \"kind\": \"Status\", \"code\": 403, \"message\": \"User me cannot list kafkaclusters\"}"
            .getBytes(StandardCharsets.UTF_8);
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(403, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
    Laptop laptop = Laptop.of(directory, "http://127.0.0.1:" + server.getAddress().getPort());
    try {
      assertThat(laptop.run("status").error())
          .contains("No permission: User me cannot list kafkaclusters");
      assertThat(laptop.run("status --context typo").error()).contains("no context typo");
    } finally {
      server.stop(0);
    }
    assertThat(laptop.run("status").error())
        .contains("Cannot reach Kubernetes at http://127.0.0.1:");
    assertThat(new Laptop(directory.resolve("absent")).run("status").error())
        .contains("Cannot read the kubeconfig");
  }

  @Test
  void withNoOperatorStatusShowsWhatTheResourceSays() throws IOException {
    try (MockApi api = new MockApi()) {
      Laptop laptop = Laptop.of(directory, api.client().getMasterUrl().toString());
      assertThat(laptop.run("status").error())
          .contains("No KafkaCluster was found in the namespace kafka");
      api.apply(KafkaCluster.class, "metadata: {name: main, namespace: kafka}\nspec: {pools: []}");

      Run watched = Run.on(true, "", laptop.words("status --timeout 2s"));

      assertThat(watched.out(3))
          .contains("Cluster kafka/main", "The operator did not answer within 2s");
      assertThat(watched.err()).contains("] Waiting for the operator");
      assertThat(laptop.run("deleted --timeout 1s").error()).contains("did not answer");
      assertThat(api.client().resources(KafkaQuery.class).inNamespace("kafka").list().getItems())
          .isEmpty();
    }
  }

  @Test
  void coloursOnlyOnATerminalAndNeverPassesOnAnEscape() {
    String yaml = "apiVersion: castellan.dev/v1\nkind: KafkaTopic\nmetadata: {name: \"a\\e[2J\"}\n";

    assertThat(Run.of(yaml, "lint", "-f", "-").out(1)).contains("a?[2J").doesNotContain("\u001b");
    assertThat(Run.on(true, yaml, "lint", "-f", "-").out(1))
        .contains("\u001b[31m")
        .doesNotContain("\u001b[2J");
  }

  @Test
  void completesForKubectlAndForTheShell() {
    assertThat(Run.of("", "__complete", "re").out(0).lines())
        .containsExactly("rebalance", "release", "report", "restart", "restore", ":4");
    assertThat(Run.of("", "__complete", "rebalance", "--d").out(0).lines())
        .containsExactly("--dry-run", ":4");
    assertThat(Run.of("", "__complete", "status", "-o", "").out(0).lines())
        .containsExactly("json", "yaml", ":4");
    assertThat(Run.of("", "__complete", "lint", "-f", "").out(0).lines()).containsExactly(":0");
    assertThat(Run.of("", "completion").out(0))
        .contains("complete -F _complete_kubectl-castellan", "--from-strimzi");
  }
}
