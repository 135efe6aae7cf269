package dev.castellan.e2e.deletion;

import static dev.castellan.e2e.deletion.DeletionFixture.CLUSTER;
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
    DeletionFixture.ensure();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aGroupHoldsTheDeletionUntilItHasStoppedForTheWindow() throws Exception {
    DeletionFixture.filled("grouped", "one");
    Instant stillReading;
    try (Program group = kcat("-o", "beginning", "-G", "billing", "grouped")) {
      group.awaitOutput("one");
      DeletionFixture.delete("grouped");
      DeletionFixture.awaitReason("grouped", "InUse", "Group \"billing\"");
      stillReading = Instant.now();
      CLUSTER.write("grouped", "two");
      group.awaitOutput("two");
    }

    DeletionFixture.awaitReleased("grouped");
    assertThat(Instant.now()).isAfter(stillReading.plusSeconds(8));
    DeletionFixture.awaitDeleted("grouped");
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aProducerIsNamedWithItsPod() throws Exception {
    CLUSTER.topic("written", "partitions: 1");
    try (Program producer = DeletionFixture.javaProducer("written", "checkout")) {
      Wait.until("the producer to write")
          .until(
              () -> {
                producer.say("order");
                return endOffset("written") > 0;
              });
      DeletionFixture.delete("written");
      Wait.until("the producer to be named")
          .untilAsserted(
              () -> {
                producer.say("order");
                assertThat(DeletionFixture.message("written"))
                    .contains("\"checkout\"", "(pod " + DeletionFixture.CLIENT_POD + ")");
              });
    }
    DeletionFixture.awaitDeleted("written");
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aConsumerWithNoGroupHoldsItUntilItIsForced() throws Exception {
    DeletionFixture.filled("tailed", "one");
    try (Program tail = kcat("-X", "client.id=tail", "-C", "-t", "tailed")) {
      tail.awaitOutput("one");
      DeletionFixture.delete("tailed");
      DeletionFixture.awaitReason("tailed", "InUse", "Client \"tail\"");

      DeletionFixture.annotate("tailed", Annotations.FORCE_DELETE);
      DeletionFixture.awaitDeleted("tailed");
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void retainCallsAWaitingDeletionOff() {
    CLUSTER.topic("spared", "partitions: 1");
    try (Traffic traffic = new Traffic(CLUSTER, "spared")) {
      DeletionFixture.delete("spared");
      DeletionFixture.awaitReason("spared", "InUse", "Client \"traffic\"");

      DeletionFixture.setPolicy("spared", "Retain");
      DeletionFixture.awaitReleased("spared");

      traffic.assertNothingLost();
      assertThat(traffic.errors()).isEmpty();
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aLagExporterAndAnIgnoredRegexConsumerDoNotCount() throws Exception {
    DeletionFixture.filled("mirrored.a", "one");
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
      DeletionFixture.delete("mirrored.a");

      Wait.until("the deletion, under a lag exporter's calls")
          .pollInterval(Duration.ofMillis(500))
          .until(
              () -> {
                Wait.result(CLUSTER.admin().listConsumerGroupOffsets("mirror-1").all());
                return !CLUSTER.topicNames().contains("mirrored.a") || endOffset("mirrored.a") < 0;
              });
      DeletionFixture.awaitDeleted("mirrored.a");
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
