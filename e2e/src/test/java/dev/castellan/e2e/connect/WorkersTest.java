package dev.castellan.e2e.connect;

import static dev.castellan.e2e.connect.ConnectFixture.CONNECT;
import static dev.castellan.e2e.connect.ConnectFixture.NAMES;
import static dev.castellan.e2e.connect.ConnectFixture.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connect.KafkaConnectStatus;
import dev.castellan.crds.connect.KafkaConnectStatus.ConnectorPlugin;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shared KafkaConnect itself. It ends with one worker, which is enough for later classes. */
@Order(2)
class WorkersTest {
  @BeforeAll
  static void start() throws IOException {
    ConnectFixture.start();
  }

  @Test
  @Tag("slice")
  void statusListsTheInstalledClassesAndTheTenantsNames() {
    KafkaConnectStatus status = ConnectFixture.awaitReady().status();
    assertThat(status.connectorPlugins())
        .extracting(ConnectorPlugin::className)
        .contains(
            "io.debezium.connector.postgresql.PostgresConnector",
            "org.apache.kafka.connect.mirror.MirrorSourceConnector");
    assertThat(status.principal()).isEqualTo("shop.etl-connect");
    assertThat(Wait.result(ConnectFixture.admin().listGroups().all()))
        .anyMatch(group -> group.groupId().equals(status.groupId()));
  }

  @Test
  @Tag("slice")
  void noClientCanDeleteTheWorkersTopics() {
    for (String topic : List.of("configs", "offsets", "status")) {
      var deletion = ConnectFixture.admin().deleteTopics(List.of("shop.etl-connect-" + topic));
      assertThatThrownBy(() -> Wait.result(deletion.all()))
          .isInstanceOf(TopicAuthorizationException.class);
    }
  }

  @Test
  @Tag("slice")
  void theRestApiAnswersOnlyCertificatesOfItsOwnCa(@TempDir Path files) throws IOException {
    String host = NAMES.apiHost() + ":" + ConnectNames.REST_PORT;
    assertThat(listConnectors(host, credential(files, NAMESPACE, NAMES.workerSecret())))
        .contains("200 OK");
    assertThat(listConnectors(host)).doesNotContain("HTTP/1").containsIgnoringCase("alert");
    assertThat(
            listConnectors(
                host, credential(files, ConnectFixture.CLUSTER.namespace(), "main-operator-tls")))
        .doesNotContain("HTTP/1")
        .containsIgnoringCase("alert");
  }

  @Test
  @Order(Order.DEFAULT + 1)
  void aPluginThatCannotBeInstalledStopsTheRollAtTheFirstPodUntilTheSpecIsCorrected() {
    String untouched = uid(0);
    ConnectFixture.apply(2, PluginServer.entry("other", "postgres", "0".repeat(64)));
    assertThat(
            Kubernetes.awaitReason(KafkaConnect.class, NAMESPACE, CONNECT, "PluginUnavailable")
                .message())
        .contains(NAMES.pod(1), "spec.plugins[other]", "0".repeat(64));
    ConnectFixture.apply(2, PluginServer.entry("other", "absent", "0".repeat(64)));
    assertThat(
            Kubernetes.awaitReason(KafkaConnect.class, NAMESPACE, CONNECT, "PluginUnavailable")
                .message())
        .contains(NAMES.pod(1), "404");

    ConnectFixture.apply(2);
    assertThat(ConnectFixture.awaitReady().status().readyReplicas()).isEqualTo(2);
    assertThat(uid(0)).isEqualTo(untouched);
  }

  @Test
  @Order(Order.DEFAULT + 2)
  void aRestartTakesOneWorkerDownAtATimeAndKubectlScales() {
    List<String> before = List.of(uid(0), uid(1));
    List<Long> serving = new ArrayList<>();
    Kubernetes.annotate(KafkaConnect.class, NAMESPACE, CONNECT, Annotations.RESTART, "now");
    Wait.until("the roll")
        .until(
            () -> {
              List<Pod> pods = ConnectFixture.workers();
              serving.add(
                  pods.stream()
                      .filter(pod -> Readiness.isPodReady(pod) && !pod.isMarkedForDeletion())
                      .count());
              return serving.get(serving.size() - 1) == 2
                  && pods.stream().noneMatch(pod -> before.contains(pod.getMetadata().getUid()));
            });
    assertThat(serving).contains(1L).doesNotContain(0L);

    Kubernetes.kubectl("scale", "kafkaconnect", CONNECT, "-n", NAMESPACE, "--replicas=1");
    assertThat(ConnectFixture.awaitReady().status().replicas()).isEqualTo(1);
  }

  private static String uid(int ordinal) {
    return Kubernetes.get(Pod.class, NAMESPACE, NAMES.pod(ordinal)).getMetadata().getUid();
  }

  private static String[] credential(Path files, String namespace, String secret)
      throws IOException {
    String pem =
        ConnectFixture.secretText(namespace, secret, "tls.key")
            + ConnectFixture.secretText(namespace, secret, "tls.crt");
    return new String[] {"-cert", Files.writeString(files.resolve(secret), pem).toString()};
  }

  private static String listConnectors(String host, String... options) {
    return Command.attempt(
            "GET /connectors HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n",
            Stream.concat(
                    Stream.of("openssl", "s_client", "-quiet", "-connect", host),
                    Stream.of(options))
                .toArray(String[]::new))
        .all();
  }
}
