package dev.castellan.bench;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;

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
    Api api = new Api();
    Team team = new Team(api, Rig.NAMESPACE, new Team.Target(pair.name(), 2));
    List<String> names = team.names(options.scaled(TopicRows.BATCH));
    long writes = api.othersWrites();
    team.create(names);
    Wait.until("each topic's finalizer, status and Event")
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> api.othersWrites() - writes >= 3L * names.size());

    CompletableFuture<?>[] shown = team.underReplicated(names);
    CompletableFuture<Instant> first =
        CompletableFuture.anyOf(shown).thenApply(any -> Instant.now());
    Pods.signal(Kubernetes.get(Pod.class, Rig.NAMESPACE, "pair-more-0"), "STOP");
    team.await(CompletableFuture.allOf(shown), names.size());
    Instant last = Instant.now();
    Instant fenced = fencedAt(pair);
    figures.add(
        "status_follows_seconds",
        Duration.between(fenced, last).toMillis() / 1000.0,
        10,
        "from Kafka's fencing of a broker, to the last of %d statuses; the first took %.1f s",
        names.size(),
        Duration.between(fenced, first.join()).toMillis() / 1000.0);

    HandWritten.removeAll();
    var topics = Kubernetes.CLIENT.resources(KafkaTopic.class).inNamespace(Rig.NAMESPACE);
    topics.delete();
    Wait.until("the topics to go").until(() -> topics.list().getItems().isEmpty());
  }

  /** From the controller's log, since a client that asked might be asking the silent broker. */
  private static Instant fencedAt(TestCluster pair) {
    String line =
        pair.log("pair-nodes-0")
            .lines()
            .filter(logged -> logged.contains("because its session has timed out"))
            .reduce((earlier, later) -> later)
            .orElseThrow();
    return Instant.parse(line.split(" ")[0].replace(',', '.') + "Z");
  }
}
