package dev.castellan.bench;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;

/** How soon a thousand statuses show that a broker has gone silent, as when its node dies. */
final class StatusRow {
  private static final String POOLS =
      """
      pools:
        - {name: nodes, roles: [controller, broker], replicas: 1, storage: {size: 1Gi}, podTemplate: %1$s}
        - {name: more, roles: [broker], replicas: 1, storage: {size: 1Gi}, podTemplate: %1$s}
      """
          .formatted(TestCluster.QUICK_POD);

  private StatusRow() {}

  static void run(Options options, Figures figures) {
    TestCluster pair = new TestCluster(Rig.NAMESPACE, "pair");
    pair.apply(POOLS);
    pair.awaitReady();
    Team team = new Team(new Api(), Rig.NAMESPACE, new Team.Target(pair.name(), 2));
    List<String> names = team.names(options.scaled(TopicRows.BATCH));
    team.create(names);
    pair.awaitReady();

    CompletableFuture<Void> shown = team.underReplicated(names);
    Kubernetes.signal(Kubernetes.get(Pod.class, Rig.NAMESPACE, "pair-more-0"), "SIGSTOP");
    awaitFencing(Kubernetes.get(Pod.class, Rig.NAMESPACE, "pair-nodes-0"));
    long start = System.nanoTime();
    team.await(shown, names.size());
    figures.add(
        "status_follows_seconds",
        Figures.secondsSince(start),
        10,
        "from Kafka's fencing of a broker, to the last of %d statuses",
        names.size());

    HandWritten.removeAll();
    var topics = Kubernetes.CLIENT.resources(KafkaTopic.class).inNamespace(Rig.NAMESPACE);
    topics.delete();
    Wait.until("the topics to go").until(() -> topics.list().getItems().isEmpty());
  }

  /** Each question is short, since the client may put it to the silent broker. */
  private static void awaitFencing(Pod survivor) {
    String address = survivor.getStatus().getPodIP() + ":9092";
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", address))) {
      var briefly = new DescribeClusterOptions().timeoutMs(200);
      Wait.until("the broker to be fenced")
          .pollInterval(Duration.ofMillis(50))
          .until(() -> Wait.result(admin.describeCluster(briefly).nodes()).size() == 1);
    }
  }
}
