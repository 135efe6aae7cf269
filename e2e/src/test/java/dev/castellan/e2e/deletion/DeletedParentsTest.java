package dev.castellan.e2e.deletion;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/**
 * Namespaces, the CRD, the cluster and the operator are deleted in turn. The cluster's rules would
 * let any real deletion through at once.
 */
@Order(7)
class DeletedParentsTest {
  private static final String NAMESPACE = "ground";
  private static final String SPEC =
      TestCluster.nodes(1)
          + """
          topics: {inUseWindow: 0s, gracePeriod: 0s}
          tenants:
            - {namespaceSelector: {matchLabels: {tenant: team}}}
            - {namespaceSelector: {matchLabels: {tenant: preview}}, ephemeral: true}
          """;

  private static TestCluster cluster;
  private static String id;

  @BeforeAll
  static void start() {
    DeletionFixture.close();
    cluster = TestCluster.start(NAMESPACE, SPEC);
    id = cluster.topic("precious", "partitions: 1").status().topicId();
    cluster.write("precious", "1", "2", "3");
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  @Order(1)
  void aTenantsNamespaceLeavesItsTopicsUnlessItIsEphemeral() {
    List<String> tenants = List.of("team", "preview");
    tenants.forEach(name -> Kubernetes.namespace(name, Map.of("tenant", name)));
    Castellan.install("--set", "watchNamespaces={ground,team,preview}");
    for (String name : tenants) {
      Kubernetes.apply(
          name,
          TestCluster.manifest(
              "KafkaTopic", name + ".t", "cluster: {name: main, namespace: ground}"));
      Kubernetes.awaitReady(KafkaTopic.class, name, name + ".t");
      cluster.write(name + ".t", "one");
    }

    Kubernetes.kubectl("delete", "namespace", "team", "preview", "--timeout=3m");

    Wait.until("the preview's topic to go")
        .until(() -> !cluster.topicNames().contains("preview.t"));
    assertThat(cluster.read("team.t")).containsExactly("one");
  }

  @Test
  @Order(2)
  void deletingTheCrdDeletesNoTopic() {
    Kubernetes.kubectl("delete", "crd", "kafkatopics.castellan.dev", "--timeout=3m");
    assertRecordsKept();

    Castellan.install();
    assertAdoptedAgain();
  }

  @Test
  @Order(3)
  void aDeletedClusterComesBackWithEveryRecord() {
    Kubernetes.kubectl(
        "delete",
        "-n",
        NAMESPACE,
        "kafkacluster/main",
        "kafkatopic/precious",
        "--cascade=foreground",
        "--timeout=3m");
    Wait.until("the pods to go").until(() -> cluster.pods().isEmpty());

    cluster.apply(SPEC + "config: {delete.topic.enable: false}");
    cluster.awaitReady();

    assertAdoptedAgain();
  }

  @Test
  @Order(4)
  void withDeletionDisabledTheResourceSaysHowToGetOut() {
    cluster.topic("undeletable", "partitions: 1");

    Kubernetes.delete(KafkaTopic.class, NAMESPACE, "undeletable");
    assertThat(
            Kubernetes.awaitReason(KafkaTopic.class, NAMESPACE, "undeletable", "DeletionDisabled")
                .message())
        .contains("delete.topic.enable", "Retain");

    Kubernetes.patch(KafkaTopic.class, NAMESPACE, "undeletable", "spec: {deletionPolicy: Retain}");
    Kubernetes.awaitGone(KafkaTopic.class, NAMESPACE, "undeletable");
  }

  @Test
  @Order(5)
  void afterAnUninstallTheManualsCommandReleasesTheFinalizers() throws IOException {
    String command =
        Files.readAllLines(Path.of("docs/deletion.md")).stream()
            .filter(line -> line.contains("finalizers") && line.startsWith("kubectl"))
            .findFirst()
            .orElseThrow();
    Castellan.uninstall();
    Kubernetes.delete(KafkaTopic.class, NAMESPACE, "precious");
    assertThat(Kubernetes.get(KafkaTopic.class, NAMESPACE, "precious")).isNotNull();

    Command.run("sh", "-c", command.replace("-n kafka", "-n " + NAMESPACE));

    Kubernetes.awaitGone(KafkaTopic.class, NAMESPACE, "precious");
    assertRecordsKept();
  }

  private static void assertAdoptedAgain() {
    assertThat(cluster.topic("precious", "partitions: 1").status().topicId()).isEqualTo(id);
    assertRecordsKept();
  }

  private static void assertRecordsKept() {
    assertThat(cluster.read("precious")).containsExactly("1", "2", "3");
  }
}
