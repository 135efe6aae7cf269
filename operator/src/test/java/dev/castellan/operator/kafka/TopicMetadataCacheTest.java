package dev.castellan.operator.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.model.Partition;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.TopicConfig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a lagging broker, or a slow reading, cannot do to the snapshot. */
class TopicMetadataCacheTest {
  private static final TopicConfig SHORT = new TopicConfig(Map.of("retention.ms", "1"), Map.of());
  private static final TopicConfig LONG = new TopicConfig(Map.of("retention.ms", "2"), Map.of());

  private final TopicMetadataCache snapshot = new TopicMetadataCache();

  @Test
  void aCreatedTopicStaysUntilTheControllerSaysThatItWentAfterwards() {
    TopicReading slow = TopicReading.start();
    slow.gone().add("t");
    snapshot.created("t", new TopicWriter.Created("id", 2, 1, SHORT));

    assertThat(snapshot.merge(slow)).isEmpty();
    assertThat(snapshot.merge(TopicReading.start())).isEmpty();
    assertThat(TopicMetadataCache.awaitsBrokers(snapshot.topic("t"))).isTrue();

    TopicReading later = TopicReading.start();
    later.gone().add("t");
    assertThat(snapshot.merge(later)).containsExactly("t");
    assertThat(snapshot.topic("t")).isNull();
  }

  @Test
  void aDeletedTopicDoesNotComeBackButANewOneOfItsNameDoes() {
    snapshot.merge(reading("old", 1, SHORT));
    snapshot.deleted("t", "old");

    assertThat(snapshot.merge(reading("old", 1, SHORT))).isEmpty();
    assertThat(snapshot.merge(reading("new", 1, LONG))).containsExactly("t");
    assertThat(snapshot.merge(reading("old", 1, SHORT))).isEmpty();
    assertThat(snapshot.config("t")).isEqualTo(LONG);
  }

  @Test
  void partitionsNeverShrink() {
    snapshot.merge(reading("id", 1, SHORT));
    snapshot.grown(snapshot.topic("t"), 3);

    assertThat(snapshot.merge(reading("id", 1, SHORT))).isEmpty();
    assertThat(snapshot.merge(reading("id", 3, SHORT))).containsExactly("t");
    assertThat(TopicMetadataCache.awaitsBrokers(snapshot.topic("t"))).isFalse();
  }

  @Test
  void ourOwnSettingsOutweighBrokersForAMomentOnly() {
    snapshot.merge(reading("id", 1, SHORT));
    TopicReading lagging = reading("id", 1, SHORT);
    snapshot.altered("t", LONG);

    assertThat(snapshot.merge(lagging)).isEmpty();
    assertThat(
            snapshot.merge(
                new TopicReading(
                    System.nanoTime() + Duration.ofSeconds(5).toNanos(),
                    lagging.topics(),
                    lagging.configs(),
                    Set.of(),
                    Map.of())))
        .containsExactly("t");
  }

  private static TopicReading reading(String id, int partitions, TopicConfig config) {
    TopicReading reading = TopicReading.start();
    reading
        .topics()
        .put(
            "t",
            new TopicState(
                "t",
                id,
                IntStream.range(0, partitions)
                    .mapToObj(
                        i ->
                            new Partition(i, 0, List.of(0), List.of(0), null, List.of(), List.of()))
                    .toList()));
    reading.configs().put("t", config);
    return reading;
  }
}
