package dev.castellan.operator.kafka.lag;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.lag.TopicRetention;
import java.time.Instant;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetentionCheckTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "past the old records,    same,  5,   10, true",
    "among them,              same,  4,    0, false",
    "an old answer,           same,  9,   11, false",
    "retention was raised,    same,  5, -500, true",
    "a new topic of the name, other, 5,    0, false"
  })
  void anEarlierAnswerServesOnlyWhileItHolds(
      String name, String topicId, long offset, long cutoffMoved, boolean clears) {
    var partition = new TopicPartition("orders", 0);
    Instant cutoff = Instant.ofEpochSecond(1_000);
    var answer = new RetentionCheck.OffsetForTime(new LogPosition("same", partition, 5), cutoff);

    assertThat(
            answer.clears(
                new LogPosition(topicId, partition, offset),
                cutoff.plusMillis(cutoffMoved),
                new TopicRetention(true, 1_000, -1, false)))
        .isEqualTo(clears);
  }
}
