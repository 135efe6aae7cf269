package dev.castellan.e2e.plugin;

import static dev.castellan.e2e.plugin.Shop.expect;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class TopTest {
  private final TestCluster cluster = Shop.cluster();

  @Test
  void findsTheHotPartitionOfAnUnmanagedTopic() {
    Wait.result(cluster.admin().createTopics(List.of(new NewTopic("hot", 4, (short) 2))).all());
    try (var producer = cluster.producer(Map.of())) {
      Wait.until("top to show the traffic")
          .untilAsserted(
              () -> {
                Wait.result(
                    producer.send(new ProducerRecord<>("hot", 2, "key", "x".repeat(900_000))));
                assertThat(expect(0, "", "top --limit 1"))
                    .containsPattern("kafka/main +hot +[\\d.]+[KM]iB/s +0B/s +\\S+ +in,size")
                    .doesNotContain("Not known");
              });
      assertThat(expect(0, "", "top hot --by size"))
          .contains("Skew: partition 2 has 100% of the size, where 25% would be even.");
    } finally {
      Wait.result(cluster.admin().deleteTopics(List.of("hot")).all());
    }
  }
}
