package dev.castellan.broker.guard;

import static dev.castellan.broker.guard.GuardedKafka.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.marker.Marker.Owner;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.tools.StreamsResetter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kafka Streams creates, trims and deletes topics of its own, between two that are managed. */
class KafkaStreamsTest {
  private static final String REPARTITION = "counter-words-repartition";
  private static final String CHANGELOG = "counter-counts-changelog";
  private static final List<String> COUNTS = List.of("a=1", "b=1", "a=2");

  @TempDir Path state;

  @Test
  void anApplicationRunsIsResetAndRunsAgain() throws Exception {
    try (EmbeddedKafka kafka = EmbeddedKafka.start()) {
      GuardedKafka guarded = new GuardedKafka(kafka);
      Clients clients = Clients.of(kafka);
      for (String topic : List.of("in", "out")) {
        guarded.mark(
            new Owner(topic, "shop", topic, guarded.create(topic), Set.of(), false, false));
      }
      clients.write("in", "a", "b", "a");

      try (KafkaStreams first = start(kafka, "first")) {
        assertThat(clients.read("out", 3)).isEqualTo(COUNTS);
        eventually().until(() -> guarded.records(REPARTITION) == 0);
        assertThat(guarded.records(CHANGELOG)).isEqualTo(3);
      }

      String reset = "--application-id counter --input-topics in --force --bootstrap-server ";
      assertThat(new StreamsResetter().execute((reset + kafka.bootstrapServers()).split(" ")))
          .isZero();
      eventually().until(() -> guarded.markers().tombstone(CHANGELOG) != null);
      eventually().until(() -> !guarded.topics().contains(CHANGELOG));

      try (KafkaStreams second = start(kafka, "second")) {
        assertThat(clients.read("out", 6).subList(3, 6)).isEqualTo(COUNTS);
      }
      assertThat(guarded.records("in")).isEqualTo(3);
      assertThat(guarded.refusals(0, null).refusals()).isEmpty();
      assertThat(guarded.changes(0, null).blocked()).isEmpty();
    }
  }

  private KafkaStreams start(EmbeddedKafka kafka, String directory) {
    StreamsBuilder builder = new StreamsBuilder();
    builder.<String, String>stream("in")
        .groupBy((key, word) -> word, Grouped.as("words"))
        .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")))
        .toStream()
        .mapValues((word, count) -> word + "=" + count)
        .to("out");
    Properties settings = new Properties();
    settings.put("application.id", "counter");
    settings.put("bootstrap.servers", kafka.bootstrapServers());
    settings.put("state.dir", state.resolve(directory).toString());
    settings.put("default.key.serde", Serdes.StringSerde.class);
    settings.put("default.value.serde", Serdes.StringSerde.class);
    settings.put("statestore.cache.max.bytes", 0);
    settings.put("commit.interval.ms", 100);
    settings.put("repartition.purge.interval.ms", 100);
    KafkaStreams streams = new KafkaStreams(builder.build(), settings);
    streams.start();
    return streams;
  }
}
