package dev.castellan.e2e.deletion;

import static dev.castellan.e2e.deletion.Stage.CLUSTER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Annotations;
import dev.castellan.e2e.harness.Traffic;
import dev.castellan.e2e.harness.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A topic in use is not deleted. {@link StaysDeletedTest} has the case of a restart. */
@Order(1)
@Tag("slice")
class InUseTest {
  @BeforeAll
  static void start() {
    Stage.ensure();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aGroupHoldsTheDeletionUntilItHasStoppedForTheWindow() throws Exception {
    Stage.filled("grouped", "one");
    Instant stillReading;
    try (Program group = kcat("-o", "beginning", "-G", "billing", "grouped")) {
      group.awaitOutput("one");
      Stage.delete("grouped");
      Stage.awaitReason("grouped", "InUse", "Group \"billing\"");
      stillReading = Instant.now();
      CLUSTER.write("grouped", "two");
      group.awaitOutput("two");
    }

    Stage.awaitReleased("grouped");
    assertThat(Instant.now()).isAfter(stillReading.plusSeconds(8));
    Stage.awaitDeleted("grouped");
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aProducerIsNamedWithItsPod() throws Exception {
    CLUSTER.topic("written", "partitions: 1");
    try (Program producer = Stage.javaProducer("written", "checkout")) {
      Wait.until("the producer to write")
          .until(
              () -> {
                producer.say("order");
                return endOffset("written") > 0;
              });
      Stage.delete("written");
      Wait.until("the producer to be named")
          .untilAsserted(
              () -> {
                producer.say("order");
                assertThat(Stage.message("written"))
                    .contains("\"checkout\"", "(pod " + Stage.CLIENT_POD + ")");
              });
    }
    Stage.awaitDeleted("written");
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aConsumerWithNoGroupHoldsItUntilItIsForced() throws Exception {
    Stage.filled("tailed", "one");
    try (Program tail = kcat("-X", "client.id=tail", "-C", "-t", "tailed")) {
      tail.awaitOutput("one");
      Stage.delete("tailed");
      Stage.awaitReason("tailed", "InUse", "Client \"tail\"");

      Stage.annotate("tailed", Annotations.FORCE_DELETE);
      Stage.awaitDeleted("tailed");
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void retainCallsAWaitingDeletionOff() {
    CLUSTER.topic("spared", "partitions: 1");
    try (Traffic traffic = new Traffic(CLUSTER, "spared")) {
      Stage.delete("spared");
      Stage.awaitReason("spared", "InUse", "Client \"traffic\"");

      Stage.setPolicy("spared", "Retain");
      Stage.awaitReleased("spared");

      traffic.assertNothingLost();
      assertThat(traffic.errors()).isEmpty();
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aLagExporterAndAnIgnoredRegexConsumerDoNotCount() throws Exception {
    Stage.filled("mirrored.a", "one");
    try (Program mirror =
        kcat(
            "-X",
            "auto.offset.reset=earliest",
            "-X",
            "client.id=copy",
            "-G",
            "mirror-1",
            "^mirrored\\..*")) {
      mirror.awaitOutput("one");
      Stage.delete("mirrored.a");

      Wait.until("the deletion, under a lag exporter's calls")
          .pollInterval(Duration.ofMillis(500))
          .until(
              () -> {
                Wait.result(CLUSTER.admin().listConsumerGroupOffsets("mirror-1").all());
                return !CLUSTER.topicNames().contains("mirrored.a") || endOffset("mirrored.a") < 0;
              });
      Stage.awaitDeleted("mirrored.a");
    }
  }

  private static long endOffset(String topic) {
    TopicPartition partition = new TopicPartition(topic, 0);
    var options = new ListOffsetsOptions().timeoutMs(3000);
    return Wait.result(
            CLUSTER
                .admin()
                .listOffsets(Map.of(partition, OffsetSpec.latest()), options)
                .partitionResult(partition))
        .offset();
  }

  private static Program kcat(String... arguments) {
    return new Program(
        Stream.concat(
                Stream.of("kcat", "-b", CLUSTER.bootstrap(), "-u", "-q"), Stream.of(arguments))
            .toArray(String[]::new));
  }
}
