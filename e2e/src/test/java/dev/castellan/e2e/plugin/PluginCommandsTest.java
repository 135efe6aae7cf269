package dev.castellan.e2e.plugin;

import static dev.castellan.e2e.plugin.Shop.NAMESPACE;
import static dev.castellan.e2e.plugin.Shop.expect;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Plugin;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Order(1)
class PluginCommandsTest {
  private final TestCluster cluster = Shop.cluster();

  @Test
  @Order(1)
  @Tag("slice")
  void statusDescribeWhoAndUnusedShowTheRunningCluster() {
    assertThat(expect(0, "", "status -A"))
        .contains("Cluster kafka/main (Kafka ", "): Ready", "main-more-0")
        .containsPattern("main-nodes-0 .* active controller");
    assertThat(expect(0, "", "describe order.paid"))
        .containsPattern("retention.ms +2592000000 \\(30d\\) +spec")
        .containsPattern("billing +Empty +0 +3");
    cluster.topic("audit", "partitions: 1");
    cluster
        .exec(
            "main-more-0",
            "a\n",
            "kafka-console-producer.sh",
            "--bootstrap-server",
            "main-bootstrap:9092",
            "--topic",
            "audit")
        .require();
    assertThat(expect(0, "", "who audit"))
        .containsPattern("write +console-producer .* kafka/main-more-0");
    assertThat(expect(0, "", "who order.paid"))
        .containsPattern("write +checkout")
        .containsPattern("read +billing-1");
    assertThat(expect(0, "", "unused --for 1s"))
        .containsPattern("order.paid +kafka/order.paid .* unused");
  }

  @Test
  @Tag("slice")
  void lintAndPlanGateAChange() {
    String shorter =
        TestCluster.manifest(
            "KafkaTopic", "order.paid", "partitions: 6\nconfig: {retention.ms: 7d}");

    assertThat(expect(0, "", "lint -f manifests/quickstart.yaml")).contains("0 errors");
    assertThat(expect(2, shorter, "plan -f -")).contains("DISCARDS DATA", "from 3 to 6");
    assertThat(expect(2, "", "plan --delete order.paid")).contains("up to 5 records", "billing");
    assertThat(cluster.describe("order.paid").partitions()).hasSize(3);
  }

  @Test
  void importedManifestsApplyAndChangeNothing() {
    Wait.result(
        cluster
            .admin()
            .createTopics(
                List.of(
                    new NewTopic("Billing_Invoices", 2, (short) 1)
                        .configs(
                            Map.of(
                                "retention.ms", "2592000000", "cleanup.policy", "compact,delete")),
                    new NewTopic("By_Hand", 1, (short) 2)
                        .configs(Map.of("retention.ms", "3600000"))))
            .all());
    cluster.write("By_Hand", "kept");
    var before = cluster.config(ConfigResource.Type.TOPIC, "By_Hand");

    Kubernetes.apply(
        NAMESPACE,
        expect(
            0,
            "",
            "import --from-strimzi --cluster main -f manifests/migration/strimzi-topics.yaml"));
    Kubernetes.awaitReady(KafkaTopic.class, NAMESPACE, "invoices");
    String imported = expect(0, "", "import");
    assertThat(imported).contains("By_Hand").doesNotContain("Billing_Invoices");
    assertThat(expect(0, imported, "plan -f -")).contains("1 to adopt unchanged");
    Kubernetes.apply(NAMESPACE, imported);
    Command.attempt(
            imported, "kubectl", "wait", "--for=condition=Ready", "--timeout=120s", "-f", "-")
        .require();

    assertThat(cluster.config(ConfigResource.Type.TOPIC, "By_Hand")).isEqualTo(before);
    assertThat(cluster.read("By_Hand")).containsExactly("kept");
  }

  @Test
  void aDeletedTopicIsRestoredAndThenPurged() {
    cluster.topic("undo", "partitions: 1");
    cluster.write("undo", "precious");
    Kubernetes.kubectl("delete", "ckt", "undo", "-n", NAMESPACE);

    assertThat(expect(0, "", "deleted")).containsPattern("undo +kafka/undo");
    expect(0, "", "restore undo");
    assertThat(cluster.read("undo")).containsExactly("precious");

    Kubernetes.kubectl("delete", "ckt", "undo", "-n", NAMESPACE);
    expect(0, "", "purge undo --yes");
    Wait.until("the topic to go").until(() -> !cluster.topicNames().contains("undo"));

    List<NewTopic> again = List.of(new NewTopic("undo", 1, (short) 1));
    assertThatThrownBy(() -> Wait.result(cluster.admin().createTopics(again).all()))
        .isInstanceOf(TopicAuthorizationException.class);
    expect(0, "", "release undo");
    Wait.result(cluster.admin().createTopics(again).all());
    Wait.result(cluster.admin().deleteTopics(List.of("undo")).all());
  }

  @Test
  @Tag("slice")
  void aTenantNeedsOnlyThePluginsRoleInItsOwnNamespace(@TempDir Path directory) throws IOException {
    Kubernetes.namespace("shop", Map.of("kafka", "main"));
    Kubernetes.apply(
        "shop",
        TestCluster.manifest(
            "KafkaTopic", "shop.carts", "cluster: {name: main, namespace: kafka}"));
    Kubernetes.awaitReady(KafkaTopic.class, "shop", "shop.carts");
    Kubernetes.kubectl("create", "serviceaccount", "me", "-n", "shop");
    Kubernetes.kubectl(
        "create",
        "rolebinding",
        "me",
        "-n",
        "shop",
        "--clusterrole=castellan.castellan.plugin",
        "--serviceaccount=shop:me");
    String file =
        "--kubeconfig="
            + Files.writeString(
                directory.resolve("config"),
                Kubernetes.kubectl("config", "view", "--raw", "--flatten"));
    Kubernetes.kubectl(
        file,
        "config",
        "set-credentials",
        "me",
        "--token=" + Kubernetes.kubectl("create", "token", "me", "-n", "shop").strip());
    String server = Kubernetes.kubectl("config", "view", "-o", "jsonpath={.clusters[0].name}");
    Kubernetes.kubectl(
        file,
        "config",
        "set-context",
        "me",
        "--cluster=" + server,
        "--user=me",
        "--namespace=shop");
    String asMe = " --context me " + file;

    assertThat(Plugin.run("", "describe shop.carts" + asMe).require()).contains("shop/shop.carts");
    assertThat(Plugin.run("", "describe order.paid" + asMe).all())
        .hasLineCount(1)
        .contains("has no topic");
    assertThat(Plugin.run("", "describe order.paid -n kafka" + asMe).all())
        .hasLineCount(1)
        .startsWith("error: No permission");
    assertThat(Plugin.run("", "restart" + asMe).all())
        .hasLineCount(1)
        .startsWith("error: No permission");
    assertThat(Kubernetes.kubectl("get", "kafkaqueries", "-A", "-o", "name")).isEmpty();
  }

  @Test
  void rebalanceMovesWhatItsDryRunShowed() {
    Map<Integer, List<Integer>> lopsided =
        IntStream.range(0, 6)
            .boxed()
            .collect(Collectors.toMap(partition -> partition, partition -> List.of(0)));
    Wait.result(cluster.admin().createTopics(List.of(new NewTopic("__lopsided", lopsided))).all());
    cluster.write("__lopsided", "a", "b", "c");

    assertThat(expect(2, "", "rebalance --dry-run")).contains("__lopsided");
    expect(0, "", "rebalance --wait --timeout 3m");

    assertThat(expect(0, "", "rebalance --dry-run")).contains("No replica needs to move");
    assertThat(cluster.read("__lopsided")).containsExactlyInAnyOrder("a", "b", "c");
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void restartReturnsWhenEveryPodIsNew() {
    List<String> before = cluster.pods().stream().map(pod -> pod.getMetadata().getUid()).toList();

    expect(0, "", "restart --wait --timeout 4m");

    assertThat(cluster.pods())
        .hasSize(2)
        .noneMatch(pod -> before.contains(pod.getMetadata().getUid()));
  }
}
