package dev.castellan.operator.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.approval.RecordLoss;
import dev.castellan.core.approval.RiskyChange;
import dev.castellan.core.topic.TopicConfig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigSource;
import org.apache.kafka.clients.admin.ConfigEntry.ConfigType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicReaderTest {
  @ParameterizedTest
  @CsvSource({
    "message.timestamp.type, LogAppendTime, CreateTime, true",
    "remote.storage.enable, true, false, true",
    "min.cleanable.dirty.ratio, 0.9, 0.6, true",
    "max.compaction.lag.ms, 60000, 120000, false"
  })
  void aChangeIsJudgedAgainstTheValueThatTheTopicInherits(
      String key, String inherited, String wanted, boolean discards) {
    ConfigEntry entry =
        new ConfigEntry(
            key,
            inherited,
            ConfigSource.STATIC_BROKER_CONFIG,
            false,
            false,
            List.of(),
            ConfigType.STRING,
            null);
    TopicConfig before = TopicReader.config(new Config(List.of(entry)), new HashMap<>());

    TopicConfig after = before.with(Map.of(key, wanted), Set.of(), Map.of());

    assertThat(RecordLoss.between(before, after))
        .isEqualTo(discards ? List.of(new RiskyChange(key, inherited, wanted)) : List.of());
  }
}
