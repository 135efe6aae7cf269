package dev.castellan.core.approval;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.topic.TopicConfig;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InheritedSettingsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      log.retention.ms=2592000000 | log.retention.hours=720 |
      log.retention.hours=-1      |                         | log.retention.ms goes from forever to 7d
      log.retention.hours=1       | log.retention.minutes=1 | log.retention.ms goes from 1h to 1m
                                  | log.retention.bytes=1024 | log.retention.bytes goes from no limit to 1KiB
      log.cleanup.policy=compact  |                         | log.cleanup.policy goes from compact to delete
      log.cleanup.policy=compact,delete | log.cleanup.policy=compact |
                                  | log.cleaner.delete.retention.ms=0 | log.cleaner.delete.retention.ms goes from 1d to 0s
                                  | unclean.leader.election.enable=true | unclean.leader.election.enable goes from false to true
                                  | offsets.retention.minutes=7 | offsets.retention.minutes goes from 7d to 7m
      log.message.timestamp.type=LogAppendTime | | log.message.timestamp.type goes from LogAppendTime to CreateTime
                                  | log.message.timestamp.type=LogAppendTime |
                                  | log.cleaner.max.compaction.lag.ms=60000 | log.cleaner.max.compaction.lag.ms goes from forever to 1m
                                  | log.cleaner.min.cleanable.ratio=0.1 | log.cleaner.min.cleanable.ratio goes from 0.5 to 0.1
                                  | log.segment.bytes=1048576 |
      """)
  void findsWhatKeepsLess(String before, String after, String expected) {
    List<String> risks =
        settings(before).risksOfGoingTo(settings(after)).stream()
            .map(
                risk ->
                    InheritedSettings.describe(risk, List.of(), RecordCount.UNKNOWN)
                        .split(", which")[0])
            .toList();

    assertThat(risks).isEqualTo(expected == null ? List.of() : List.of(expected));
  }

  @ParameterizedTest
  @CsvSource({
    "segment.ms=1, true",
    "retention.ms=1, false",
    "cleanup.policy=compact, false",
    "'cleanup.policy=compact,delete', true"
  })
  void onlyATopicThatInheritsAndUsesASettingIsEndangered(String override, boolean endangered) {
    InheritedSettings before = settings(null);
    InheritedSettings after = settings("log.retention.ms=7");

    assertThat(
            before.endangers(
                before.risksOfGoingTo(after).get(0),
                after,
                "orders",
                new TopicConfig(pair(override), Map.of())))
        .isEqualTo(endangered);
  }

  @Test
  void aKeyThatStoredFactsLackIsNotCompared() {
    InheritedSettings stored =
        new InheritedSettings(new TreeMap<>(Map.of("retention.ms", "604800000")));
    InheritedSettings next =
        InheritedSettings.of(
            Map.of(
                "log.cleaner.max.compaction.lag.ms",
                "5",
                "log.cleaner.min.cleanable.ratio",
                "0.1"));
    InheritedSettings brokers = settings("log.message.timestamp.type=LogAppendTime");

    assertThat(stored.with(brokers, key -> true).risksOfGoingTo(next)).isEmpty();
    assertThat(stored.risksOfGoingTo(settings("log.retention.ms=7")))
        .containsExactly(new RiskyChange("retention.ms", "604800000", "7"));
  }

  private static InheritedSettings settings(String setting) {
    return InheritedSettings.of(pair(setting));
  }

  private static Map<String, String> pair(String setting) {
    return setting == null ? Map.of() : Map.of(setting.split("=")[0], setting.split("=")[1]);
  }
}
