package dev.castellan.bench;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.ElectionType;

/** How soon a thousand statuses show that a broker has gone silent, as when its node dies. */
final class StatusRow {
  private static final String POOLS =
      """
      pools:
        - {name: nodes, roles: [controller, broker], replicas: 1, storage: {size: 1Gi}, podTemplate: %1$s}
        - {name: more, roles: [broker], replicas: 1, storage: {size: 1Gi}, podTemplate: %1$s}
      """
          .formatted(TestCluster.QUICK_POD);

  /** Seconds from the fencing. */
  private record Delays(double first, double last) {}

  private StatusRow() {}

  static void run(Options options, Figures figures) {
    TestCluster pair = new TestCluster(Rig.NAMESPACE, "pair");
    pair.apply(POOLS);
    pair.awaitReady();
    ApiServerClient api = new ApiServerClient();
    Team team = new Team(api, Rig.NAMESPACE, new Team.Target(pair.name(), 2));
    List<String> names = team.names(options.scaled(TopicRows.BATCH));
    long writes = api.othersWrites();
    team.create(names);
    Wait.until("each topic's finalizer, status and Event")
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> api.othersWrites() - writes >= 3L * names.size());

    List<Double> lasts = new ArrayList<>();
    List<Double> firsts = new ArrayList<>();
    for (int round = 0; round < options.rounds(); round++) {
      Delays delays = silenceABroker(pair, team, names);
      Figures.say("       first status %.1f s, last %.1f s", delays.first(), delays.last());
      firsts.add(delays.first());
      lasts.add(delays.last());
    }
    figures.add(
        "status_follows_seconds",
        Collections.max(lasts),
        10,
        "from Kafka's fencing of a broker, to the last of %d statuses: worst of %d, median %.1f s; the first took %.1f s at worst",
        names.size(),
        lasts.size(),
        Figures.median(lasts),
        Collections.max(firsts));

    pair.admin().close();
    HandWritten.removeAll();
    Kubernetes.CLIENT.resources(KafkaTopic.class).inNamespace(Rig.NAMESPACE).delete();
    Wait.until("the topics to go").until(() -> topics().isEmpty());
  }

  private static Delays silenceABroker(TestCluster pair, Team team, List<String> names) {
    Pod broker = Kubernetes.get(Pod.class, Rig.NAMESPACE, "pair-more-0");
    CompletableFuture<?>[] shown = team.underReplicated(names);
    CompletableFuture<Instant> first =
        CompletableFuture.anyOf(shown).thenApply(any -> Instant.now());
    Pods.signal(broker, "STOP");
    team.await(CompletableFuture.allOf(shown), names.size());
    Instant last = Instant.now();
    Instant fenced = fencedAt(pair);

    Pods.signal(broker, "CONT");
    Wait.until("every status to show the broker again")
        .pollInterval(Duration.ofSeconds(2))
        .until(
            () ->
                topics().stream()
                    .allMatch(topic -> topic.status().underReplicatedPartitions() == 0));
    Wait.result(pair.admin().electLeaders(ElectionType.PREFERRED, null).partitions());
    Wait.until("every status to show its preferred leader")
        .pollInterval(Duration.ofSeconds(2))
        .until(
            () ->
                topics().stream()
                    .flatMap(topic -> topic.status().partitionStates().stream())
                    .allMatch(partition -> partition.replicas().get(0).equals(partition.leader())));
    pair.awaitReady();
    return new Delays(
        Duration.between(fenced, first.join()).toMillis() / 1000.0,
        Duration.between(fenced, last).toMillis() / 1000.0);
  }

  private static List<KafkaTopic> topics() {
    return Kubernetes.CLIENT
        .resources(KafkaTopic.class)
        .inNamespace(Rig.NAMESPACE)
        .list()
        .getItems();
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
