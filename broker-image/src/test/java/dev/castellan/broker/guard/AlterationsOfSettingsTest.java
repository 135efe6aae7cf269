package dev.castellan.broker.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.guard.DiscardingSettings.Current;
import dev.castellan.broker.guard.PendingAlterations.Alteration;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which alterations can discard records, and whose each is. */
class AlterationsOfSettingsTest {
  private static final Alteration OPERATOR = new Alteration(null, new CompletableFuture<>());
  private static final Alteration CLIENT =
      new Alteration(
          new ClientIdentity("tool", "User:ann", "127.0.0.1"), new CompletableFuture<>());

  private final DiscardingSettings discarding =
      new DiscardingSettings(Map.of("log.retention.hours", "1"));
  private final PendingAlterations pending = new PendingAlterations();

  @ParameterizedTest
  @CsvSource({
    // key, the topic's value, the new one, whether it can discard
    "retention.ms,                   ,         3599999,    true",
    "retention.ms,                   ,         3600000,    false",
    "retention.ms,                   5,        -1,         false",
    "retention.ms,                   -1,       9999999999, true",
    "retention.ms,                   5,        ,           false",
    "retention.ms,                   3600001,  ,           true",
    "retention.bytes,                ,         9999999999, true",
    "cleanup.policy,                 ,         delete,     false",
    "cleanup.policy,                 ,         compact,    true",
    "delete.retention.ms,            ,         1,          true",
    "min.compaction.lag.ms,          5,        ,           true",
    "max.compaction.lag.ms,          ,         5,          true",
    "min.cleanable.dirty.ratio,      ,         0.01,       true",
    "min.cleanable.dirty.ratio,      ,         0.9,        false",
    "local.retention.ms,             ,         5,          true",
    "remote.storage.enable,          true,     false,      true",
    "remote.log.delete.on.disable,   ,         true,       true",
    "unclean.leader.election.enable, true,     ,           false",
    "message.timestamp.type,    LogAppendTime, ,           true",
    "segment.ms,                     ,         5,          false"
  })
  void aTopicsNewValueIsComparedWithTheOneInEffect(
      String key, String from, String to, boolean discards) {
    Current now = new Current(from == null ? Map.of() : Map.of(key, from), Map.of());

    assertThat(discarding.ofTopic(Collections.singletonMap(key, to), now))
        .hasSize(discards ? 1 : 0);
  }

  @Test
  void theClustersValueHidesTheOneThatNodesStartedWith() {
    Current now = new Current(Map.of(), Map.of("log.retention.ms", "9000000"));

    assertThat(discarding.ofTopic(Map.of("retention.ms", "8000000"), now)).isNotEmpty();
    assertThat(discarding.ofBrokers(Collections.singletonMap("log.retention.ms", null), now))
        .isNotEmpty();
    assertThat(discarding.ofBrokers(Map.of("log.retention.ms", "9000001"), now)).isEmpty();
    assertThat(
            discarding.ofBrokers(
                Map.of("log.retention.ms", "9000001", "log.cleaner.threads", "2"), null))
        .containsExactly("log.retention.ms");
  }

  @Test
  void overlappingAlterationsOfBrokersStayInDoubtUntilBothAreValidated() {
    pending.addBrokers(new Object(), CLIENT);
    pending.addBrokers(new Object(), OPERATOR);
    assertThat(pending.takeBrokers()).containsExactlyInAnyOrder(CLIENT, OPERATOR);
    assertThat(pending.takeBrokers()).containsExactlyInAnyOrder(CLIENT, OPERATOR);

    pending.addBrokers(new Object(), OPERATOR);
    assertThat(pending.takeBrokers()).containsExactly(OPERATOR);
  }

  @Test
  void anAlterationThatIsNeverValidatedLendsNobodyItsCaller() {
    Object invalid = new Object();
    pending.addBrokers(invalid, OPERATOR);
    pending.addBrokers(new Object(), CLIENT);
    assertThat(pending.takeBrokers()).contains(CLIENT);

    pending.removeBrokers(invalid);
    assertThat(pending.takeBrokers()).containsExactly(CLIENT);
  }
}
