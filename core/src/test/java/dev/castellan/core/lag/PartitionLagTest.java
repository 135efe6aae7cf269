package dev.castellan.core.lag;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.topic.TopicConfig;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionLagTest {
  /** What was seen is "record N", "nothing before N", or left empty. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // committed, start, end, oldBelow, seen at committed, seen next, policy: lag, lost, expiring
    "old records,                 2, 0, 9, 5, record 2, record 2, delete, 7, 0, 3",
    "old records that were read,  5, 0, 9, 5, record 5, record 5, delete, 4, 0, 0",
    "old records not looked at,   2, 0, 9, 9,         ,         , delete, 7, 0, 7",
    "one old record,              8, 0, 9, 9, record 8, record 8, delete, 1, 0, 1",
    "one offset not looked at,    8, 0, 9, 9,         ,         , delete, 1, 0, 0",
    "only markers,                6, 0, 9, 9, nothing before 9, nothing before 9, delete, 0, 0, 0",
    "a gap and then a record,     2, 0, 9, 5, record 7, record 7, delete, 7, 0, 0",
    "removed records,             2, 5, 9, 0,         , record 5, delete, 7, 3, 0",
    "all removed,                 2, 9, 9, 0,         ,         , delete, 7, 7, 0",
    "one removed record,          8, 9, 9, 0, record 8,         , delete, 1, 1, 0",
    "one removed offset,          8, 9, 9, 0,         ,         , delete, 0, 0, 0",
    "removed markers,             6, 9, 9, 0, nothing before 9, , delete, 0, 0, 0",
    "compacted away,              2, 5, 9, 0,         , record 5, compact, 7, 0, 0",
    "compacted and removed,       2, 5, 9, 0,         , record 5, 'compact,delete', 7, 3, 0"
  })
  void countsWhatIsUnreadLostAndExpiring(
      String name,
      long committed,
      long start,
      long end,
      long oldBelow,
      String atCommitted,
      String next,
      String policy,
      long records,
      long lost,
      long expiring) {
    var log = new PartitionLog(start, end, retention(policy, "1000", "-1"), oldBelow, 0);

    PartitionLag lag = PartitionLag.of("t", 0, committed, log, seen(atCommitted), seen(next), true);

    assertThat(lag.records()).as("lag").isEqualTo(records);
    assertThat(lag.lost()).as("lost").isEqualTo(lost);
    assertThat(lag.expiring() == null ? 0 : lag.expiring().records()).isEqualTo(expiring);
  }

  @Test
  void whereNoMarkerCanBeASingleOffsetIsARecord() {
    TopicRetention retention = retention("delete", "1000", "-1");
    var removed = new PartitionLog(9, 9, retention, 0, 0);
    var old = new PartitionLog(0, 9, retention, 9, 0);

    assertThat(PartitionLag.of("t", 0, 8, removed, null, null, false).lost()).isEqualTo(1);
    assertThat(PartitionLag.of("t", 0, 8, old, null, null, false).expiring().records()).isOne();
  }

  @Test
  void recordsExpireFromFourFifthsOfALimitThatApplies() {
    Instant now = Instant.ofEpochMilli(1_000_000);

    assertThat(retention("delete", "1000", "-1").expiringBefore(now))
        .isEqualTo(now.minusMillis(800));
    assertThat(retention("delete", "-1", "-1").expiringBefore(now)).isNull();
    assertThat(retention("delete", "" + Long.MAX_VALUE, "-1").expiringBefore(now)).isNull();
    assertThat(retention("compact", "1000", "1000").expiringBefore(now)).isNull();
    assertThat(retention("delete", "-1", "1000").expiringBelow(500, 100, 1_000)).isEqualTo(420);
    assertThat(retention("delete", "-1", "" + Long.MAX_VALUE).expiringBelow(500, 100, 50)).isZero();
    assertThat(retention("compact", "-1", "1000").expiringBelow(500, 100, 1_000)).isZero();
  }

  private static TopicRetention retention(String policy, String millis, String bytes) {
    return TopicRetention.of(
        new TopicConfig(
            Map.of("cleanup.policy", policy),
            Map.of("retention.ms", millis, "retention.bytes", bytes)));
  }

  private static NextRecord seen(String text) {
    if (text == null) {
      return null;
    }
    long offset = Long.parseLong(text.substring(text.lastIndexOf(' ') + 1));
    return text.startsWith("record") ? NextRecord.at(offset, 1) : NextRecord.noneBefore(offset);
  }
}
