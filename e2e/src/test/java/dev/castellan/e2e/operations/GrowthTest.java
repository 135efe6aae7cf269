package dev.castellan.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Condition;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Traffic;
import dev.castellan.e2e.harness.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** One node becomes three and then two, with default settings. */
@Order(4)
class GrowthTest {
  private static final String NAMESPACE = "growth";
  private static final String ORDERS = "orders";
  private static final String TRAFFIC = "traffic";
  private static final List<String> INTERNAL = List.of("__consumer_offsets", "__transaction_state");

  private final List<Exception> failedCommits = new CopyOnWriteArrayList<>();
  private final AtomicLong commits = new AtomicLong();
  private TestCluster cluster;
  private int written;

  @Test
  void groupsAndTransactionsOutliveTheFirstNodeAndTheWayBack() {
    ScheduledExecutorService committer = Executors.newSingleThreadScheduledExecutor();
    try (TestCluster started = TestCluster.start(NAMESPACE, TestCluster.nodes(1))) {
      cluster = started;
      cluster.topic(ORDERS, "partitions: 3");
      cluster.topic(TRAFFIC, "partitions: 1");
      assertGroupReadsATransaction();
      assertThat(condition("HighlyAvailable").holds()).isFalse();
      assertThat(condition("HighlyAvailable").message()).contains(INTERNAL).contains("1 voter");

      try (Traffic traffic = new Traffic(cluster, TRAFFIC)) {
        committer.scheduleWithFixedDelay(this::commit, 0, 250, TimeUnit.MILLISECONDS);
        resize(3, "2");
        Wait.until("high availability").until(() -> condition("HighlyAvailable").holds());
        assertThat(restarts()).containsExactly("main-nodes-0");
        traffic.assertNothingLost();
        assertThat(traffic.errors()).isEmpty();
      }
      cluster.topic(ORDERS, "{partitions: 3, replicationFactor: 3}");
      withoutTheFirstNode();

      cluster.topic(ORDERS, "{partitions: 3, replicationFactor: 2}");
      resize(2, "1");
      assertThat(cluster.pods()).hasSize(2);
      assertThat(condition("HighlyAvailable").reason()).isEqualTo("TooFewVoters");
      assertGroupReadsATransaction();
      assertThat(cluster.read(ORDERS)).hasSize(written);
      assertThat(commits).hasPositiveValue();
      assertThat(failedCommits).isEmpty();
    } finally {
      committer.shutdownNow();
    }
  }

  private void resize(int nodes, String minIsr) {
    cluster.apply(TestCluster.nodes(nodes));
    Wait.until(nodes + " nodes")
        .atMost(Duration.ofMinutes(8))
        .until(
            cluster::resource,
            now ->
                now.getMetadata().getGeneration().equals(now.status().observedGeneration())
                    && Condition.holding(now.status().conditions(), Condition.READY).isPresent());
    String fresh = "made-on-" + nodes;
    Wait.result(
        cluster
            .admin()
            .createTopics(List.of(new NewTopic(fresh, Optional.empty(), Optional.empty())))
            .all());
    for (String topic : List.of(INTERNAL.get(0), INTERNAL.get(1), fresh)) {
      Wait.until(topic + " to suit the brokers")
          .atMost(Duration.ofSeconds(30))
          .untilAsserted(
              () -> {
                assertThat(cluster.describe(topic).partitions())
                    .allMatch(p -> p.replicas().size() == nodes);
                assertThat(cluster.config(ConfigResource.Type.TOPIC, topic))
                    .containsEntry("min.insync.replicas", minIsr);
              });
    }
    Wait.result(cluster.admin().deleteTopics(List.of(fresh)).all());
  }

  private void withoutTheFirstNode() {
    String node = Kubernetes.CLIENT.nodes().list().getItems().get(0).getMetadata().getName();
    // The pod's successor cannot be scheduled while the only Node in its volume's zone is cordoned.
    Kubernetes.kubectl("cordon", node);
    try {
      Kubernetes.kubectl("delete", "pod", "-n", NAMESPACE, "main-nodes-0");
      assertGroupReadsATransaction();
      Wait.until("status to tell")
          .untilAsserted(
              () -> {
                assertThat(condition("HighlyAvailable").reason()).isEqualTo("NodesBehind");
                assertThat(condition(Condition.READY).message())
                    .contains("no leader", TRAFFIC + "-0");
              });
    } finally {
      Kubernetes.kubectl("uncordon", node);
    }
    cluster.awaitReady();
  }

  /** The group goes on from its last commit, so it must get the new records and no others. */
  private void assertGroupReadsATransaction() {
    List<String> values =
        IntStream.range(written, written + 100).mapToObj(Integer::toString).toList();
    written += values.size();
    try (var producer = cluster.producer(Map.of("transactional.id", "shop"))) {
      producer.initTransactions();
      producer.beginTransaction();
      values.forEach(value -> producer.send(new ProducerRecord<>(ORDERS, value, value)));
      producer.commitTransaction();
    }
    List<String> read = new ArrayList<>();
    try (var consumer =
        cluster.consumer(
            Map.of(
                "group.id",
                "billing",
                "auto.offset.reset",
                "earliest",
                "isolation.level",
                "read_committed"))) {
      consumer.subscribe(List.of(ORDERS));
      Wait.until("the group to read")
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(200)).forEach(record -> read.add(record.value()));
                return read.containsAll(values);
              });
      consumer.commitSync();
    }
    assertThat(read).containsExactlyInAnyOrderElementsOf(values);
  }

  private void commit() {
    try {
      Wait.result(
          cluster
              .admin()
              .alterConsumerGroupOffsets(
                  "committer",
                  Map.of(new TopicPartition(ORDERS, 0), new OffsetAndMetadata(commits.get())))
              .all());
      commits.incrementAndGet();
    } catch (RuntimeException failure) {
      failedCommits.add(failure);
    }
  }

  private List<String> restarts() {
    return Kubernetes.CLIENT.v1().events().inNamespace(NAMESPACE).list().getItems().stream()
        .map(event -> String.valueOf(event.getMessage()))
        .filter(message -> message.startsWith("Restarting pod "))
        .map(message -> message.split("[ ;]", -1)[2])
        .toList();
  }

  private Condition condition(String type) {
    return Condition.find(cluster.resource().status().conditions(), type).orElseThrow();
  }
}
