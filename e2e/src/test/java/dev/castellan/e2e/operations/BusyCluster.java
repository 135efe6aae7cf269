package dev.castellan.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Traffic;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;

/** A cluster under checked traffic, with a watch on the traffic's in-sync replicas. */
final class BusyCluster implements AutoCloseable {
  static final String TOPIC = "traffic";

  final TestCluster cluster;

  private final Traffic traffic;
  private final int minIsr;
  private final ScheduledExecutorService watch = Executors.newSingleThreadScheduledExecutor();
  private final Set<String> underMinIsr = ConcurrentHashMap.newKeySet();
  private final AtomicInteger looks = new AtomicInteger();

  BusyCluster(String namespace, String spec, int factor) {
    minIsr = Math.max(1, factor - 1);
    cluster = TestCluster.start(namespace, spec);
    cluster.topic(
        TOPIC,
        "{partitions: 4, replicationFactor: %d, config: {min.insync.replicas: %d}}"
            .formatted(factor, minIsr));
    traffic = new Traffic(cluster, TOPIC);
    watch.scheduleWithFixedDelay(this::look, 0, 300, TimeUnit.MILLISECONDS);
  }

  private void look() {
    cluster
        .admin()
        .describeTopics(List.of(TOPIC), new DescribeTopicsOptions().timeoutMs(2000))
        .allTopicNames()
        .thenApply(
            topics -> {
              topics.get(TOPIC).partitions().stream()
                  .filter(p -> p.isr().size() < minIsr)
                  .forEach(p -> underMinIsr.add(p.toString()));
              return looks.incrementAndGet();
            });
  }

  /**
   * Asserts that, since the last call, no record was lost and no partition fell under its minimum.
   */
  void assertUnharmed() {
    traffic.assertNothingLost();
    assertThat(traffic.errors()).isEmpty();
    assertThat(looks.getAndSet(0)).as("looks at the ISR").isPositive();
    List<String> seen = List.copyOf(underMinIsr);
    underMinIsr.clear();
    assertThat(seen).as("partitions under their minimum ISR").isEmpty();
  }

  /** For after a test has itself taken too many brokers away. */
  void forgiveOutage() {
    awaitInSync();
    traffic.awaitProgress();
    underMinIsr.clear();
  }

  void awaitInSync() {
    Wait.until("every replica to be in sync")
        .until(() -> partitions().stream().allMatch(p -> p.isr().size() == p.replicas().size()));
  }

  void awaitEvictable() {
    Wait.until("the budget to allow an eviction")
        .until(
            () ->
                Kubernetes.CLIENT
                        .resources(PodDisruptionBudget.class)
                        .inNamespace(cluster.namespace())
                        .list()
                        .getItems()
                        .get(0)
                        .getStatus()
                        .getDisruptionsAllowed()
                    == 1);
  }

  /** Waits until Ready has this reason and holds these words. */
  void awaitStatus(String reason, String... words) {
    Kubernetes.awaitCondition(
        KafkaCluster.class,
        cluster.namespace(),
        cluster.name(),
        ready ->
            ready.reason().equals(reason) && Stream.of(words).allMatch(ready.message()::contains));
  }

  void annotate(String annotation, String value) {
    Kubernetes.annotate(KafkaCluster.class, cluster.namespace(), cluster.name(), annotation, value);
  }

  Pod pod(String name) {
    return Kubernetes.get(Pod.class, cluster.namespace(), name);
  }

  /** By pod: a text that changes when the pod is replaced or its container restarts. */
  Map<String, String> lives() {
    return cluster.pods().stream()
        .collect(
            Collectors.toMap(
                pod -> pod.getMetadata().getName(),
                pod ->
                    pod.getMetadata().getUid()
                        + pod.getStatus().getContainerStatuses().stream()
                            .map(c -> c.getRestartCount())
                            .toList()));
  }

  /** Waits until each of these pods has another life than before, and is ready. */
  void awaitReplaced(Map<String, String> before) {
    Wait.until("new pods")
        .atMost(Duration.ofMinutes(5))
        .until(
            () ->
                before.keySet().stream()
                    .allMatch(
                        name ->
                            !lives().get(name).equals(before.get(name))
                                && Readiness.isPodReady(pod(name))));
  }

  /** Deletes a node's claim and pod, and waits until it votes or serves from an empty volume. */
  void loseVolume(String pod) {
    Map<String, String> before = Map.of(pod, lives().get(pod));
    Kubernetes.delete(PersistentVolumeClaim.class, cluster.namespace(), "data-" + pod);
    Kubernetes.delete(Pod.class, cluster.namespace(), pod);
    awaitReplaced(before);
  }

  /** Creates a topic that no KafkaTopic manages. */
  void unmanaged(NewTopic topic) {
    Wait.result(cluster.admin().createTopics(List.of(topic)).all());
  }

  /** Writes 100 kB records to one partition. */
  void fill(String topic, int partition, int records) {
    try (var producer = cluster.producer(Map.of())) {
      IntStream.range(0, records)
          .mapToObj(
              i -> producer.send(new ProducerRecord<>(topic, partition, null, "x".repeat(100_000))))
          .toList()
          .forEach(Wait::result);
    }
  }

  List<TopicPartitionInfo> partitions() {
    Set<String> names =
        Wait.result(cluster.admin().listTopics(new ListTopicsOptions().listInternal(true)).names());
    return Wait.result(cluster.admin().describeTopics(names).allTopicNames()).values().stream()
        .flatMap(topic -> topic.partitions().stream())
        .toList();
  }

  List<Integer> registeredBrokers() {
    return Wait.result(
            cluster
                .admin()
                .describeCluster(new DescribeClusterOptions().includeFencedBrokers(true))
                .nodes())
        .stream()
        .map(Node::id)
        .sorted()
        .toList();
  }

  QuorumInfo quorum() {
    return Wait.result(cluster.admin().describeMetadataQuorum().quorumInfo());
  }

  /** The voters' directories, by node id. */
  Map<Integer, Uuid> voters() {
    return quorum().voters().stream()
        .collect(
            Collectors.toMap(
                QuorumInfo.ReplicaState::replicaId, QuorumInfo.ReplicaState::replicaDirectoryId));
  }

  @Override
  public void close() {
    watch.shutdownNow();
    try (cluster) {
      traffic.close();
    }
  }
}
