package dev.castellan.e2e.lifecycle;

import static dev.castellan.e2e.lifecycle.Quickstart.CLUSTER;
import static dev.castellan.e2e.lifecycle.Quickstart.NAMESPACE;
import static dev.castellan.e2e.lifecycle.Quickstart.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Order(7)
class InstallTest {
  private static final String CRD = "crd/kafkatopics.castellan.dev";
  private static final String ACCOUNT = "--as=system:serviceaccount:castellan:castellan";

  @BeforeAll
  static void start() {
    Quickstart.ensure();
  }

  @Test
  @Order(1)
  void anUpgradeUpgradesTheCrds(@TempDir Path chart) throws IOException {
    Command.run("cp", "-r", "helm/castellan/.", chart.toString());
    Path crd = chart.resolve("files/crds/kafkatopics.yaml");
    Files.writeString(crd, Files.readString(crd).replace("A Kafka topic,", "A newer topic,"));
    Command.run(
        "helm", "upgrade", "castellan", chart.toString(), "--namespace", Castellan.NAMESPACE);
    assertThat(Kubernetes.kubectl("get", CRD, "-o", "yaml")).contains("A newer topic,");
  }

  @Test
  @Order(2)
  void anUninstallDeletesNothingAndAnInstallForChosenNamespacesTakesOver() {
    String id = CLUSTER.topic("kept", "partitions: 1").status().topicId();
    CLUSTER.write("kept", "still here");
    Set<String> pods = Quickstart.podLives();
    Castellan.uninstall();
    assertThat(Quickstart.status("kept").topicId()).isEqualTo(id);
    assertThat(CLUSTER.read("kept")).containsExactly("still here");

    Castellan.install(
        "--set", "watchNamespaces={kafka}", "--set", "replicas=2", "--set", "logging.format=json");
    assertThat(CLUSTER.topic("kept", "partitions: 2").status().topicId()).isEqualTo(id);
    CLUSTER.awaitReady();
    assertThat(Quickstart.podLives()).isEqualTo(pods);
    assertThat(
            Command.attempt(
                    "", "kubectl", "auth", "can-i", "get", "secrets", "-n", "default", ACCOUNT)
                .out())
        .startsWith("no");
    assertThat(
            Command.attempt(
                    "", "kubectl", "auth", "can-i", "get", "secrets", "-n", NAMESPACE, ACCOUNT)
                .out())
        .startsWith("yes");
    assertThat(Castellan.log())
        .containsOnlyOnce("Leading")
        .contains("\"resource.name\":\"kept\"")
        .doesNotContainIgnoringCase("forbidden");
  }

  @Test
  @Order(3)
  void theStandbyTakesOver() {
    String holder =
        Kubernetes.kubectl(
            "get",
            "lease",
            "castellan",
            "-n",
            Castellan.NAMESPACE,
            "-o",
            "jsonpath={.spec.holderIdentity}");
    Kubernetes.kubectl("delete", "pod", "-n", Castellan.NAMESPACE, holder.split("_")[0]);
    assertThat(CLUSTER.topic("after-takeover", "partitions: 1").status().topicId()).isNotNull();
  }

  @Test
  @Order(4)
  void deletingTheQuickstartsFileKeepsTheRecords() {
    Quickstart.ensure();
    CLUSTER.write(TOPIC, "a", "b", "c");
    Kubernetes.kubectl("delete", "-f", "manifests/quickstart.yaml");
    Wait.until("the pods to go").until(() -> CLUSTER.pods().isEmpty());

    Quickstart.ensure();
    assertThat(CLUSTER.read(TOPIC)).containsExactlyInAnyOrder("a", "b", "c");
  }

  @Test
  @Order(5)
  void thePlainInstallRunsSeparateControllersAndBrokersWhichOutliveIt() throws IOException {
    CLUSTER.close();
    Castellan.uninstall();
    String install =
        Files.readString(Path.of("manifests/install.yaml"))
            .replace("localhost/castellan", Castellan.REGISTRY);
    Command.attempt(install, "kubectl", "apply", "-f", "manifests/crds.yaml", "-f", "-").require();
    Kubernetes.namespace("split", Map.of());
    Kubernetes.kubectl("apply", "-n", "split", "-f", "manifests/separate-pools.yaml");
    try (TestCluster split = new TestCluster("split", "split")) {
      assertThat(split.awaitReady().status().nodes())
          .extracting(node -> node.pod() + " " + node.roles() + " " + node.voter())
          .containsExactlyInAnyOrder(
              "split-controllers-0 [CONTROLLER] true", "split-brokers-0 [BROKER] false");
      assertThat(split.topic("defaults", "config: {}").status().partitions())
          .as("the example's num.partitions")
          .isEqualTo(2);
      assertThat(split.config(ConfigResource.Type.TOPIC, "defaults"))
          .containsEntry("retention.ms", "259200000");
      split.write("defaults", "record");

      Kubernetes.kubectl("delete", "-f", "manifests/install.yaml");
      assertThat(Castellan.pods()).isEmpty();
      assertThat(split.resource().isMarkedForDeletion()).isFalse();
      assertThat(split.read("defaults")).containsExactly("record");
    }
  }
}
