package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.castellan.broker.testing.Clients;
import dev.castellan.core.topic.SettingChange;
import dev.castellan.core.topic.TemporarySettings;
import dev.castellan.operator.kafka.TopicWriter;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.RecordTooLargeException;

/** What {@link TemporarySettings#READ_ONLY} relies on, against a Kafka of two brokers. */
final class ReadOnlySettingsCheck {
  private static final String TOPIC = "read-only";
  private static final String OTHER = "read-only-neighbour";

  private ReadOnlySettingsCheck() {}

  static void run(String servers, Admin admin) throws Exception {
    Clients clients = new Clients(Map.of("bootstrap.servers", servers));
    admin
        .createTopics(List.of(new NewTopic(TOPIC, 1, (short) 2), new NewTopic(OTHER, 1, (short) 2)))
        .all()
        .get();
    try (Producer<String, String> producer = clients.with("transactional.id", TOPIC).producer()) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(TOPIC, "before")).get();

      var change = Map.of(TOPIC, SettingChange.setting(TemporarySettings.READ_ONLY));
      assertThat(new TopicWriter(admin).alter(change, false)).isEmpty();
      eventually().until(() -> catchThrowable(() -> writeSmallestRecord(clients)) != null);
      for (String codec : List.of("none", "gzip", "snappy", "lz4", "zstd")) {
        assertThatThrownBy(() -> writeSmallestRecord(clients.with("compression.type", codec)))
            .as(codec)
            .hasCauseInstanceOf(RecordTooLargeException.class);
      }

      producer.commitTransaction();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(OTHER, "after"));
      producer.commitTransaction();
    }
    Clients committed = clients.with("isolation.level", "read_committed");
    assertThat(committed.read(TOPIC, 1)).startsWith("before");
    assertThat(committed.read(OTHER, 1)).containsExactly("after");
  }

  private static void writeSmallestRecord(Clients clients) throws Exception {
    clients.write(TOPIC, (String) null);
  }
}
