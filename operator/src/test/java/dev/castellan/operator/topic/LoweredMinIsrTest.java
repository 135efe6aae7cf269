package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.crds.Annotations;
import java.util.Collections;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A resource that is deleted while its replication factor rises leaves no lowered minimum behind.
 */
class LoweredMinIsrTest {
  private static final String MIN_ISR = "min.insync.replicas";
  private static final int RECORDS = 12;
  private static EmbeddedKafka kafka;

  @BeforeAll
  static void start() {
    kafka =
        EmbeddedKafka.builder()
            .nodes(2)
            .setting(MIN_ISR, "2")
            .setting("replica.fetch.max.bytes", "200000")
            .start();
  }

  @AfterAll
  static void stop() {
    kafka.close();
  }

  @ParameterizedTest
  @CsvSource({"kept, Retain, false", "closed, Delete, false", "external, Retain, true"})
  void theMinimumIsPutBackOnceTheReplicasHaveMoved(String name, String policy, boolean external)
      throws Exception {
    KafkaTools tools = KafkaTools.of(kafka);
    try (TopicRig rig = new TopicRig(kafka)) {
      String where =
          external
              ? "external: {bootstrapServers: \"%s\"}".formatted(kafka.bootstrapServers())
              : "logging: {}";
      rig.cluster("kafka", "main", where, "topics: {}", "reassignment: {throttle: 100KiB}");
      TopicResource topic =
          rig.topic(name).apply("replicationFactor: 1").annotate(Annotations.FORCE_DELETE, "true");
      topic.awaitReady();
      Clients.of(kafka)
          .write(name, Collections.nCopies(RECORDS, "x".repeat(150_000)).toArray(String[]::new));
      topic.apply("replicationFactor: 2, deletionPolicy: " + policy);
      eventually().until(() -> tools.replicas(name).get(0).size() == 2);
      assertThat(tools.overrides(name)).containsEntry(MIN_ISR, "1");

      topic.delete().awaitGone();

      eventually()
          .untilAsserted(
              () ->
                  assertThat(tools.overrides(name))
                      .doesNotContainKeys(MIN_ISR, "leader.replication.throttled.replicas"));
      assertThat(tools.describe(name).partitions().get(0).isr()).hasSize(2);
      assertThat(tools.records(name)).isEqualTo(RECORDS);
    }
  }
}
