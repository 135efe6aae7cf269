package dev.castellan.e2e.plugin;

import static dev.castellan.e2e.plugin.Shop.expect;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ReplicaInfo;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class RebalanceTest {
  private static final int PARTITIONS = 4;

  private final TestCluster cluster = Shop.cluster();

  @Test
  void disksAndLeadersTrafficEndEvenUnderTrafficAndASecondRunMovesNothing() {
    List<Integer> brokers =
        Wait.result(cluster.admin().describeCluster().nodes()).stream()
            .map(node -> node.id())
            .sorted()
            .toList();
    Wait.result(
        cluster
            .admin()
            .createTopics(List.of(allOn("large", brokers.subList(0, 1)), allOn("busy", brokers)))
            .all());
    ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
    try (var producer = cluster.producer(Map.of())) {
      for (int record = 0; record < 10 * PARTITIONS; record++) {
        Wait.result(
            producer.send(
                new ProducerRecord<>("large", record % PARTITIONS, "key", "x".repeat(900_000))));
      }
      writer.scheduleAtFixedRate(
          () ->
              IntStream.range(0, PARTITIONS)
                  .forEach(
                      p ->
                          producer.send(
                              new ProducerRecord<>("busy", p, "key", "x".repeat(10_000)))),
          0,
          100,
          TimeUnit.MILLISECONDS);
      assertThat(sharesOfTheMean(brokers).get(0)).isGreaterThan(1.5);
      // For some seconds, the records above count as traffic too.
      Wait.until("the dry run to show the steady 400 kB/s")
          .untilAsserted(
              () ->
                  assertThat(expect(2, "", "rebalance --dry-run"))
                      .containsPattern(
                          "\n0 +[\\d.]+MiB -> [\\d.]+MiB +\\d+% -> \\d+% +[345]\\d\\d[.\\d]*KiB -> [12]\\d\\d[.\\d]*KiB")
                      .containsPattern(
                          "17\\.\\dMiB to copy.* At the throttle of 50MiB/s, that takes about 1s")
                      .containsPattern("busy +\\d +\\S+ +\\S+ +0B")
                      .doesNotContain("Not known"));

      expect(0, "", "rebalance --wait --timeout 2m");

      assertThat(expect(0, "", "rebalance --dry-run")).contains("No replica needs to move");
      assertThat(sharesOfTheMean(brokers)).allMatch(share -> share >= 0.9 && share <= 1.1);
      assertThat(cluster.describe("busy").partitions())
          .filteredOn(partition -> partition.leader().id() == brokers.get(0))
          .hasSize(PARTITIONS / 2);
      assertThat(cluster.read("large")).hasSize(10 * PARTITIONS);
    } finally {
      writer.shutdownNow();
      Wait.result(cluster.admin().deleteTopics(List.of("large", "busy")).all());
    }
  }

  private static NewTopic allOn(String name, List<Integer> replicas) {
    return new NewTopic(
        name,
        IntStream.range(0, PARTITIONS).boxed().collect(Collectors.toMap(p -> p, p -> replicas)));
  }

  private List<Double> sharesOfTheMean(List<Integer> brokers) {
    var disks = Wait.result(cluster.admin().describeLogDirs(brokers).allDescriptions());
    List<Long> bytes =
        brokers.stream()
            .map(
                broker ->
                    disks.get(broker).values().stream()
                        .flatMap(disk -> disk.replicaInfos().values().stream())
                        .mapToLong(ReplicaInfo::size)
                        .sum())
            .toList();
    double mean = bytes.stream().mapToLong(one -> one).average().orElseThrow();
    return bytes.stream().map(one -> one / mean).toList();
  }
}
