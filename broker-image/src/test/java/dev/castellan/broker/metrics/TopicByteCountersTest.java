package dev.castellan.broker.metrics;

import static dev.castellan.broker.metrics.TopicByteCounters.OTHERS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.metrics.TopicTrafficSampler.Sample;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TopicByteCountersTest {
  private static void write(TopicByteCounters counters, Map<String, Integer> bytes) {
    Map<String, Sample> samples = new HashMap<>();
    bytes.forEach((topic, in) -> samples.put(topic, new Sample(in, 0)));
    counters.add(samples, 2_000);
  }

  @Test
  void namesTheBusiestAndReplacesOneOnlyForAMuchBusierTopic() {
    TopicByteCounters counters = new TopicByteCounters(2);

    write(counters, Map.of("a", 900, "b", 100, "c", 50));
    assertThat(counters.bytesIn()).isEqualTo(Map.of("a", 900L, "b", 100L, OTHERS, 50L));

    write(counters, Map.of("a", 900, "b", 100, "c", 250));
    assertThat(counters.bytesIn()).isEqualTo(Map.of("a", 1800L, "b", 200L, OTHERS, 300L));

    write(counters, Map.of("a", 900, "b", 100, "c", 700));
    assertThat(counters.bytesIn()).isEqualTo(Map.of("a", 2700L, "c", 700L, OTHERS, 400L));

    counters.retainAll(Set.of("b", "c"));
    write(counters, Map.of("b", 100));
    assertThat(counters.bytesIn())
        .as("a is deleted")
        .isEqualTo(Map.of("b", 300L, "c", 700L, OTHERS, 400L));
  }

  @Test
  void whileNamesAreHiddenOnlyTheSumIsLeft() {
    TopicByteCounters counters = new TopicByteCounters(2);
    write(counters, Map.of("a", 900));

    counters.addWithoutNames(List.of(new Sample(10, 1), new Sample(20, 2)));
    assertThat(counters.bytesIn()).isEqualTo(Map.of(OTHERS, 30L));
    assertThat(counters.bytesOut()).isEqualTo(Map.of(OTHERS, 3L));

    write(counters, Map.of("a", 5));
    assertThat(counters.bytesIn()).isEqualTo(Map.of("a", 5L, OTHERS, 30L));
  }

  @Test
  void staysWithinTheCapAndCountsEveryByteOnceWithNoSeriesFalling() {
    Random random = new Random(21);
    TopicByteCounters counters = new TopicByteCounters(10);
    Map<String, Long> lastSeen = new HashMap<>();
    long written = 0;
    for (int round = 0; round < 200; round++) {
      Map<String, Integer> bytes = new HashMap<>();
      for (int topic = 0; topic < 100; topic++) {
        bytes.put("t" + topic, random.nextInt(topic == round / 2 ? 1_000 * (round + 1) : 100));
      }
      write(counters, bytes);
      written += bytes.values().stream().mapToLong(Integer::longValue).sum();

      Map<String, Long> now = counters.bytesIn();
      assertThat(now).hasSizeLessThanOrEqualTo(11);
      now.forEach(
          (topic, count) ->
              assertThat(count).isGreaterThanOrEqualTo(lastSeen.getOrDefault(topic, 0L)));
      lastSeen.putAll(now);
      assertThat(lastSeen.values().stream().mapToLong(Long::longValue).sum()).isEqualTo(written);
    }
    assertThat(lastSeen).as("topics were replaced").hasSizeGreaterThan(20);
  }
}
