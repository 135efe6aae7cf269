package dev.castellan.operator.kafka.lag;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.lag.NextRecord;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class NextRecordFinderTest {
  @Test
  void reachesMoreBrokersThanItAsksAtOnceAndCreatesNoTopic() throws Exception {
    try (EmbeddedKafka kafka =
        EmbeddedKafka.builder()
            .withoutGuard()
            .setting("auto.create.topics.enable", "true")
            .start()) {
      Clients.of(kafka).write("present", "0", "1", "2", "3", "4", "5", "6", "7");
      Node real = kafka.clientAdmin().describeCluster().nodes().get().iterator().next();
      Map<LogPosition, NextRecord> found = new HashMap<>();
      NextRecordFinder finder = new NextRecordFinder(found);
      for (int id = 0; id < 8; id++) {
        Node broker = new Node(id, real.host(), real.port());
        finder.add(new LogPosition("a", new TopicPartition("deleted", 0), id), broker, 8);
        finder.add(new LogPosition("b", new TopicPartition("present", 0), id), broker, 8);
      }

      finder.search(Map.of(), ReadDeadline.in(Duration.ofSeconds(30)));

      assertThat(found.values())
          .extracting(NextRecord::offset)
          .containsExactlyInAnyOrder(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L);
      // Kafka creates topics in order, so one that the fetch had asked for would be there by then.
      Clients.of(kafka).write("later", "0");
      assertThat(kafka.clientAdmin().listTopics().names().get())
          .containsExactlyInAnyOrder("present", "later");
    }
  }
}
