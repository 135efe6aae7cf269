package dev.castellan.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.math.BigInteger;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.apache.kafka.storage.internals.log.LogConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TopicSettingsTest {
  static Stream<Arguments> accepted() {
    return Stream.of(
        arguments("retention.ms", 604800000, "604800000"),
        arguments("retention.ms", " 604800000 ", "604800000"),
        arguments("retention.ms", "604_800_000", "604800000"),
        arguments("retention.ms", 31536000000L, "31536000000"),
        arguments("retention.ms", 2.592e+09, "2592000000"),
        arguments("retention.ms", "2.16e+07", "21600000"),
        arguments("retention.ms", 9.223372036854776e+18, "9223372036854775807"),
        arguments("retention.ms", "9.223372036854776e+18", "9223372036854775807"),
        arguments("retention.ms", "forever", "-1"),
        arguments("retention.ms", -1, "-1"),
        arguments("retention.ms", "7d", "604800000"),
        arguments("retention.ms", "2 weeks", "1209600000"),
        arguments("retention.ms", "1h30m", "5400000"),
        arguments("retention.ms", "1.5H", "5400000"),
        arguments("max.compaction.lag.ms", "forever", "9223372036854775807"),
        arguments("retention.bytes", "1GiB", "1073741824"),
        arguments("retention.bytes", "1.5Gi", "1610612736"),
        arguments("retention.bytes", "5k", "5000"),
        arguments("retention.bytes", "1M", "1000000"),
        arguments("segment.bytes", "100 MB", "100000000"),
        arguments("min.insync.replicas", 2.0, "2"),
        arguments("min.cleanable.dirty.ratio", 0, "0.0"),
        arguments("min.cleanable.dirty.ratio", ".25", "0.25"),
        arguments("cleanup.policy", List.of("compact", "delete"), "compact,delete"),
        arguments("cleanup.policy", "compact, delete", "compact,delete"),
        arguments("cleanup.policy", "[Compact,delete]", "compact,delete"),
        arguments("compression.type", "GZIP", "gzip"),
        arguments("message.timestamp.type", "logappendtime", "LogAppendTime"),
        arguments("preallocate", "False", "false"),
        arguments("preallocate", true, "true"));
  }

  @ParameterizedTest
  @MethodSource("accepted")
  void readsValuesAsPeopleTypeThem(String key, Object typed, String expected) {
    ParsedSettings parsed = parse(Map.of(key, typed));

    assertThat(parsed.problems()).isEmpty();
    assertThat(parsed.values()).isEqualTo(Map.of(key, expected));
    LogConfig.configDefCopy().parse(parsed.values());
  }

  static Stream<Arguments> refused() {
    return Stream.of(
        arguments(
            "retention.ms",
            "1M",
            "\"1M\" could mean minutes or months. Write 1m for minutes, or 30d"),
        arguments("retention.ms", "1y", "365d or 366d"),
        arguments("retention.ms", "1,500", "1500 or 1.500"),
        arguments("retention.bytes", "1g", "1GB (powers of 1000) or 1GiB"),
        arguments("retention.bytes", "500m", "500MB (powers of 1000) or 500MiB"),
        arguments("retention.bytes", "7d", "is not a size"),
        arguments("retention.ms", "1GiB", "is not a duration"),
        arguments("retention.ms", "-7d", "is not a duration"),
        arguments("retention.ms", "", "is not a duration"),
        arguments("retention.ms", 1.5, "not a whole number"),
        arguments("retention.ms", -2, "at least -1"),
        arguments("retention.ms", "1e999", "out of range"),
        arguments("retention.ms", "1e999999999", "is not a duration"),
        arguments("retention.ms", BigInteger.TEN.pow(20), "out of range"),
        arguments("retention.ms", List.of(1, 2), "takes one value"),
        arguments("retention.ms", null, "remove the key"),
        arguments("retention.ms", "7d\nsegment.ms=1", "\"7d?segment.ms=1\""),
        arguments("segment.ms", "forever", "no meaning"),
        arguments("segment.bytes", "2GiB", "at most 2147483647"),
        arguments("segment.bytes", "1KiB", "at least 1048576"),
        arguments("min.insync.replicas", "2k", "no unit"),
        arguments("min.cleanable.dirty.ratio", Double.NaN, "not a number"),
        arguments("cleanup.policy", "remove", "compact, delete"),
        arguments("preallocate", "maybe", "true or false"),
        arguments("retention", Map.of("ms", 1), "with dots"),
        arguments("retension.ms", 1, "Did you mean retention.ms?"),
        arguments("retentionMs", 1, "Did you mean retention.ms?"),
        arguments("retention.days", 1, "Did you mean retention.ms?"),
        arguments("log.retention.hours", 48, "broker setting. On a topic, use retention.ms"),
        arguments("message.max.bytes", 1, "use max.message.bytes"),
        arguments("num.partitions", 1, "spec.partitions"),
        arguments("message.format.version", "2.8", "removed in Kafka 4.0"),
        arguments("colour", "red", "Remove it"));
  }

  @ParameterizedTest
  @MethodSource("refused")
  void refusesWithTheFieldTheCauseAndTheWayOut(String key, Object typed, String expected) {
    ParsedSettings parsed = parse(Collections.singletonMap(key, typed));

    assertThat(parsed.values()).isEmpty();
    assertThat(parsed.problems())
        .singleElement()
        .asString()
        .startsWith("spec.config." + key)
        .contains(expected);
  }

  @Test
  void refusesSettingsThatContradictEachOther() {
    ParsedSettings parsed =
        parse(Map.of("min.compaction.lag.ms", "2d", "max.compaction.lag.ms", "1d"));

    assertThat(parsed.problems())
        .singleElement()
        .asString()
        .contains("min.compaction.lag.ms", "max.compaction.lag.ms");
  }

  @Test
  void passesOnKeysThatOnlyTheClusterKnowsButNeverBrokerKeys() {
    ParsedSettings parsed =
        TopicSettings.parse(
            Map.of(
                "message.format.version",
                "2.8",
                "vendor.hotset.ms",
                "1h",
                "log.retention.hours",
                1),
            key -> true);

    assertThat(parsed.values())
        .isEqualTo(Map.of("message.format.version", "2.8", "vendor.hotset.ms", "3600000"));
    assertThat(parsed.problems())
        .singleElement()
        .asString()
        .startsWith("spec.config.log.retention.hours is a broker setting.");
  }

  @Test
  void readsEveryDefaultOfKafkaAsItself() {
    for (String key : LogConfig.nonInternalConfigNames()) {
      ConfigKey known = TopicSettingKeys.KNOWN.get(key);
      String value = ConfigDef.convertToString(known.defaultValue, known.type);

      assertThat(parse(Map.of(key, value)).values()).isEqualTo(Map.of(key, value));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          min.cleanable.dirty.ratio | 0                   | 0.0                 | true
          cleanup.policy            | delete, compact     | compact,delete      | true
          cleanup.policy            | compact             | compact,delete      | false
          preallocate               | TRUE                | true                | true
          retention.ms              | 9223372036854775807 | 9223372036854775806 | false
          retention.ms              | 1                   |                     | false
          vendor.ratio              | 1                   | 1.0                 | true
          vendor.name               | a                   | b                   | false
          """)
  void comparesByKafkasType(String key, String a, String b, boolean same) {
    assertThat(TopicSettings.same(key, a, b)).isEqualTo(same);
  }

  private static ParsedSettings parse(Map<String, ?> config) {
    return TopicSettings.parse(config, key -> false);
  }
}
