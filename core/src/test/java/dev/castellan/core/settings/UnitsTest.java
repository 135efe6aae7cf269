package dev.castellan.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Random;
import org.apache.kafka.common.config.ConfigDef.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnitsTest {
  @Test
  void aFormattedDurationReadsBackAsItself() {
    Random random = new Random(7);
    for (int i = 0; i < 500; i++) {
      Duration duration = Duration.ofMillis(random.nextLong(1L << random.nextInt(50)));

      assertThat(Durations.parse(Durations.format(duration))).isEqualTo(duration);
    }
  }

  @Test
  void aDurationOutsideASettingNeedsAUnitUnlessItIsZero() {
    assertThat(Durations.parse("0")).isZero();
    assertThatThrownBy(() -> Durations.parse("300")).hasMessageContaining("300s or 300ms");
  }

  @ParameterizedTest
  @CsvSource({
    "log.retention.hours, 7d, 168",
    "offsets.retention.minutes, 1w, 10080",
    "replica.fetch.max.bytes, 2MiB, 2097152",
    "log.cleaner.dedupe.buffer.size, 128Mi, 134217728"
  })
  void aBrokerKeysNameGivesItsUnit(String key, String typed, String expected) {
    assertThat(SettingValues.canonical(key, Type.INT, typed)).isEqualTo(expected);
  }

  @Test
  void aDurationIsNeverRoundedToTheKeysUnit() {
    assertThatThrownBy(() -> SettingValues.canonical("log.retention.hours", Type.INT, "90m"))
        .hasMessageContaining("not a whole number of hours");
  }

  @ParameterizedTest
  @CsvSource({
    "retention.ms, 604800000, 604800000 (7d)",
    "retention.ms, -1, -1 (forever)",
    "retention.bytes, 1610612736, 1610612736 (1.5GiB)",
    "min.insync.replicas, 2, 2"
  })
  void describesAValueWithItsMeaning(String key, String value, String expected) {
    assertThat(SettingValues.describe(key, value)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "mirror-*, mirror-1, true",
    "mirror-*, mirror-, true",
    "mirror-*, a-mirror-1, false",
    "*-changelog, app-store-changelog, true",
    "a.b, aXb, false",
    "a?b, aXb, true",
    "*a*a*a*a*a*a*a*a*a*b, aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, false"
  })
  void aGlobMatchesTheWholeName(String glob, String name, boolean matches) {
    assertThat(Globs.matches(glob, name)).isEqualTo(matches);
  }
}
