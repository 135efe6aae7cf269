package dev.castellan.e2e.lifecycle;

import static dev.castellan.e2e.lifecycle.Quickstart.CLUSTER;
import static dev.castellan.e2e.lifecycle.Quickstart.NAMESPACE;
import static dev.castellan.e2e.lifecycle.Quickstart.POD;
import static dev.castellan.e2e.lifecycle.Quickstart.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Order(1)
class FirstRunTest {
  @Test
  @Order(1)
  void aWriteWithNoRetriesSucceedsTheMomentTheTopicIsReady() throws Exception {
    Instant applied = Instant.now();
    Quickstart.apply();
    Kubernetes.CLIENT
        .resources(KafkaTopic.class)
        .inNamespace(NAMESPACE)
        .withName(TOPIC)
        .waitUntilCondition(
            topic -> Kubernetes.ready(topic).filter(Condition::holds).isPresent(),
            3,
            TimeUnit.MINUTES);
    try (var producer =
        CLUSTER.producer(Map.of("acks", "all", "retries", 0, "enable.idempotence", false))) {
      IntStream.range(0, 3)
          .mapToObj(
              partition ->
                  producer.send(new ProducerRecord<>(TOPIC, partition, null, "first-" + partition)))
          .toList()
          .forEach(Wait::result);
    }
    KafkaClusterStatus status = CLUSTER.awaitReady().status();
    System.out.println(
        "Apply to Ready: " + Duration.between(applied, Instant.now()).toSeconds() + " s");
    assertThat(status.nodes()).hasSize(3).allMatch(node -> node.ready() && node.voter());
    assertThat(status.clusterId())
        .isEqualTo(Wait.result(CLUSTER.admin().describeCluster().clusterId()));
    assertThat(status.version()).isEqualTo("4.4.0");
  }

  @Test
  @Order(2)
  void statusAgreesWithKafkaTopicsSh() {
    Quickstart.ensure();
    Wait.until("status to agree")
        .untilAsserted(
            () -> {
              String described =
                  CLUSTER.tool(POD, "kafka-topics.sh", "--describe", "--topic", TOPIC).require();
              KafkaTopicStatus status = Quickstart.status(TOPIC);
              assertThat(described)
                  .contains(
                      "TopicId: " + status.topicId(),
                      "PartitionCount: 3",
                      "ReplicationFactor: 3",
                      "min.insync.replicas=2",
                      "retention.ms=2592000000");
              assertThat(status.config())
                  .isEqualTo(Map.of("min.insync.replicas", "2", "retention.ms", "2592000000"));
              assertThat(status.partitionStates())
                  .hasSize(3)
                  .allSatisfy(
                      partition -> {
                        String line =
                            described
                                .lines()
                                .filter(
                                    text ->
                                        text.contains("Partition: " + partition.partition() + "\t"))
                                .findFirst()
                                .orElseThrow();
                        assertThat(ids(line, "Leader")).containsExactly(partition.leader());
                        assertThat(ids(line, "Replicas")).isEqualTo(partition.replicas());
                        assertThat(ids(line, "Isr"))
                            .hasSize(3)
                            .containsExactlyInAnyOrderElementsOf(partition.isr());
                      });
            });
    assertThat(Kubernetes.kubectl("get", "ckt", "-n", NAMESPACE))
        .containsPattern("order.paid +main +3 +3 +0 +True +InSync");
    Kubernetes.awaitEvent(NAMESPACE, TOPIC, "Created");
  }

  private static List<Integer> ids(String line, String label) {
    return Stream.of(line.split(label + ": ")[1].split("\t")[0].split(","))
        .map(Integer::valueOf)
        .toList();
  }

  @Test
  @Order(3)
  void kcatReadsTheRecords() {
    assertThat(
            Command.run("kcat", "-b", CLUSTER.bootstrap(), "-t", TOPIC, "-C", "-e", "-q").lines())
        .containsExactlyInAnyOrder("first-0", "first-1", "first-2");
  }

  @ParameterizedTest
  @Order(4)
  @ValueSource(strings = {"gzip", "snappy", "lz4", "zstd"})
  void theBrokerCompressesWith(String codec) {
    CLUSTER.topic(codec, "config: {compression.type: " + codec + "}");
    CLUSTER.write(codec, "squeezed");
    assertThat(CLUSTER.read(codec)).containsExactly("squeezed");
    String segment =
        CLUSTER
            .exec(
                POD,
                "",
                "sh",
                "-c",
                "kafka-dump-log.sh --files var/lib/kafka/data/" + codec + "-0/*.log")
            .require();
    assertThat(segment).containsIgnoringCase("compresscodec: " + codec);
  }

  @Test
  @Order(5)
  void everyToolOnThePathStarts() {
    String help =
        CLUSTER
            .exec(
                POD,
                "",
                "sh",
                "-c",
                "cd opt/kafka/bin; for tool in *; do [ $tool = kafka-run-class.sh ] || $tool --help; done 2>&1")
            .out();
    assertThat(help)
        .contains("--bootstrap-server", "--reassignment-json-file")
        .doesNotContain("ClassNotFound", "NoClassDefFound", "Main method not found", "sh: ");
  }

  @Test
  @Order(6)
  void theInternalPortsTakeNoClientWithoutACertificate() {
    for (int port : List.of(ClusterNames.CONTROLLER_PORT, ClusterNames.INTERNAL_PORT)) {
      String address = new ClusterNames(NAMESPACE, "main").podHost(POD) + ":" + port;
      Command refused =
          Command.attempt(
              "",
              "kcat",
              "-b",
              address,
              "-L",
              "-m",
              "2",
              "-X",
              "security.protocol=ssl",
              "-X",
              "enable.ssl.certificate.verification=false");
      assertThat(refused.exitCode()).isNotZero();
      assertThat(refused.err()).containsPattern("bad certificate|certificate required");
    }
  }
}
