package dev.castellan.core.approval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.topic.BrokerDefaults;
import dev.castellan.core.topic.TopicConfig;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecordLossTest {
  private static final Map<String, String> DEFAULTS =
      BrokerDefaults.of(
              Map.of(
                  "log.message.timestamp.type", "LogAppendTime",
                  "log.cleaner.min.cleanable.ratio", "0.5",
                  "log.cleaner.max.compaction.lag.ms", "60000"))
          .settings();

  @ParameterizedTest
  @CsvSource({
    "delete,  message.timestamp.type,    CreateTime,    true",
    "delete,  message.timestamp.type,    LogAppendTime, false",
    "compact, min.cleanable.dirty.ratio, 0.1,           true",
    "compact, min.cleanable.dirty.ratio, 0.50,          false",
    "delete,  min.cleanable.dirty.ratio, 0.1,           false",
    "compact, max.compaction.lag.ms,     59999,         true",
    "compact, max.compaction.lag.ms,     60001,         false",
    "delete,  max.compaction.lag.ms,     1,             false"
  })
  void aTopicsOwnValueIsComparedWithTheBrokers(
      String policy, String key, String value, boolean discards) {
    TopicConfig before = new TopicConfig(Map.of("cleanup.policy", policy), DEFAULTS);

    assertThat(RecordLoss.between(before, before.with(Map.of(key, value), Set.of(), DEFAULTS)))
        .hasSize(discards ? 1 : 0);
  }

  @Test
  void learningTheBrokersDefaultsIsNoChange() {
    TopicConfig read = new TopicConfig(Map.of("cleanup.policy", "compact"), Map.of());

    assertThat(RecordLoss.between(read, read.with(Map.of(), Set.of(), DEFAULTS))).isEmpty();
  }
}
