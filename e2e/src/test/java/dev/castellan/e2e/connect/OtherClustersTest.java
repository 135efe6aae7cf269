package dev.castellan.e2e.connect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Labels;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Workers on the kinds of cluster that the shared one is not. */
@Order(5)
class OtherClustersTest {
  @Test
  void fiveLinesRunOnADefaultClusterAndTakeTheirTopicsBackAfterADeletion() throws IOException {
    String manifest = Files.readString(Path.of("manifests/connect/connect.yaml"));
    assertThat(manifest.lines().filter(line -> !line.startsWith("#"))).hasSizeLessThanOrEqualTo(5);
    try (TestCluster cluster = TestCluster.start("five-lines", TestCluster.nodes(1))) {
      String namespace = cluster.namespace();
      Kubernetes.apply(namespace, manifest);
      Kubernetes.awaitReady(KafkaConnect.class, namespace, "etl");
      Uuid offsets = cluster.describe("etl-connect-offsets").topicId();

      Kubernetes.kubectl("delete", "kafkaconnect", "etl", "-n", namespace);
      assertThat(Kubernetes.get(Pod.class, namespace, "etl-connect-0")).isNull();
      Wait.until("its objects to go")
          .untilAsserted(
              () ->
                  assertThat(
                          Kubernetes.kubectl(
                              "get",
                              "kafkatopics,secrets,services,configmaps,pdb,networkpolicies",
                              "-n",
                              namespace,
                              "-l",
                              Labels.CONNECT,
                              "-o",
                              "name"))
                      .isEmpty());

      // Without workers, to save their start.
      Kubernetes.apply(namespace, TestCluster.manifest("KafkaConnect", "etl", "replicas: 0"));
      Kubernetes.awaitReady(KafkaConnect.class, namespace, "etl");
      assertThat(
              Kubernetes.get(KafkaTopic.class, namespace, "etl-connect-offsets").status().topicId())
          .isEqualTo(offsets.toString());
    }
  }

  @Test
  void workersLogInToAnExternalClusterWithTheSecretThatTheyAreGiven() throws IOException {
    ConnectFixture.start();
    String namespace = "elsewhere";
    Kubernetes.namespace(namespace, Map.of());
    Map<String, String> login = ConnectFixture.login();
    Kubernetes.CLIENT
        .resource(
            new SecretBuilder()
                .withNewMetadata()
                .withNamespace(namespace)
                .withName("login")
                .endMetadata()
                .withStringData(login)
                .build())
        .create();
    try (TestCluster external = new TestCluster(namespace, "old")) {
      external.apply(
          "external: {bootstrapServers: '%s', clientSecret: login}"
              .formatted(login.get("bootstrap.servers")));
      Kubernetes.apply(
          namespace,
          TestCluster.manifest(
              "KafkaConnect",
              "far",
              "clientSecret: login\npodTemplate: " + ConnectFixture.QUICK_POD));
      assertThat(
              Kubernetes.awaitReady(KafkaConnect.class, namespace, "far").status().readyReplicas())
          .isEqualTo(1);
      assertThat(Wait.result(ConnectFixture.admin().listTopics().names()))
          .contains("far-connect-offsets");
    }
  }
}
