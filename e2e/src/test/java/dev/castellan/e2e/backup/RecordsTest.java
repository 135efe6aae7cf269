package dev.castellan.e2e.backup;

import static dev.castellan.e2e.backup.BackupFixture.CLUSTER;
import static dev.castellan.e2e.backup.BackupFixture.NAMESPACE;
import static dev.castellan.e2e.backup.BackupFixture.bucket;
import static dev.castellan.e2e.backup.BackupFixture.commit;
import static dev.castellan.e2e.backup.BackupFixture.createUnmanaged;
import static dev.castellan.e2e.backup.BackupFixture.logStart;
import static dev.castellan.e2e.backup.BackupFixture.objects;
import static dev.castellan.e2e.backup.BackupFixture.whilePaused;
import static dev.castellan.e2e.backup.Producers.bytes;
import static dev.castellan.e2e.backup.Producers.noise;
import static dev.castellan.e2e.harness.StoredRecord.readAll;
import static dev.castellan.e2e.harness.StoredRecord.readAs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.restore.KafkaRestoreStatus;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Backups;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** One restore, under new names, of the records that backup tools are known to get wrong. */
@Order(2)
class RecordsTest {
  private static final int SIZE_LIMIT = 3 << 20;
  private static final long NOW = System.currentTimeMillis();
  private static final long LAST_WEEK = NOW - Duration.ofDays(7).toMillis();

  private static KafkaRestoreStatus restored;

  @BeforeAll
  static void backUpAndRestore() {
    BackupFixture.ensure();
    CLUSTER.topic("odd", "{partitions: 2, config: {retention.ms: -1}}");
    createUnmanaged("large", 1, Map.of("max.message.bytes", Integer.toString(SIZE_LIMIT)));
    createUnmanaged("appended", 1, Map.of("message.timestamp.type", "LogAppendTime"));
    createUnmanaged("old", 1, Map.of("retention.ms", "-1"));
    createUnmanaged("scratch.notes", 1, Map.of());
    CLUSTER.write("scratch.notes", "not worth keeping");
    List<Header> headers =
        List.of(
            new RecordHeader("null", null),
            new RecordHeader("empty", new byte[0]),
            new RecordHeader("twice", bytes("1")),
            new RecordHeader("twice", noise(0, 20)),
            new RecordHeader("größe", bytes("ü")));
    Producers.send(
        CLUSTER,
        List.of(
            new ProducerRecord<>("odd", 0, NOW, null, null, List.of()),
            new ProducerRecord<>("odd", 0, 0L, new byte[0], new byte[0]),
            new ProducerRecord<>("odd", 0, NOW + 1_800_000, bytes("early"), null, headers),
            new ProducerRecord<>("odd", 0, LAST_WEEK, null, noise(1, 20)),
            new ProducerRecord<>("large", noise(2, SIZE_LIMIT - 100)),
            new ProducerRecord<>("large", noise(3, SIZE_LIMIT - 100)),
            new ProducerRecord<>("appended", 0, LAST_WEEK, null, bytes("stamped by the broker")),
            new ProducerRecord<>("old", 0, LAST_WEEK, null, bytes("a week old"))));
    whilePaused(CLUSTER, RecordsTest::writeAndCompact);
    commit("cache", "compacted", 3);
    CLUSTER.topic("old.copy", "{partitions: 1, config: {retention.ms: 1h}}");

    restored =
        Backups.restore(
            NAMESPACE,
            "records",
            """
            topics:
              - {name: odd, as: odd.copy}
              - {name: large, as: large.copy}
              - {name: appended, as: appended.copy}
              - {name: old, as: old.copy}
              - {name: compacted, as: compacted.copy}
            """);
  }

  /** Leaves offsets 0 and 7 to 9 of ten. A record's age starts a new segment. */
  private static void writeAndCompact() {
    createUnmanaged(
        "compacted",
        1,
        Map.of(
            "cleanup.policy",
            "compact",
            "segment.ms",
            "1000",
            "min.cleanable.dirty.ratio",
            "0.01"));
    String keys = "abbbbbbbcd";
    for (int i = 0; i < keys.length(); i++) {
      byte[] key = bytes(keys.substring(i, i + 1));
      byte[] value = keys.charAt(i) == 'c' ? null : bytes("version " + i);
      Producers.send(
          CLUSTER,
          List.of(new ProducerRecord<>("compacted", 0, NOW - 60_000 + 2000 * i, key, value)));
    }
    Wait.until("compaction").until(() -> CLUSTER.read("compacted"), values -> values.size() == 4);
  }

  @Test
  void nullsHeadersAndTimestampsOutOfOrderComeBackAsTheyWere() {
    assertThat(readAll(CLUSTER, "odd").get(0)).hasSize(4);
    assertThat(readAll(CLUSTER, "odd.copy")).isEqualTo(readAll(CLUSTER, "odd"));
    assertThat(restored.records()).isEqualTo(4 + 2 + 1 + 1 + 4);
  }

  @Test
  void recordsNearTheSizeLimitComeBackAndSoDoesTheLimit() {
    assertThat(readAll(CLUSTER, "large.copy")).isEqualTo(readAll(CLUSTER, "large"));
    awaitSetting("large.copy", "max.message.bytes", Integer.toString(SIZE_LIMIT));
  }

  @Test
  void theBrokersTimestampsAreKept() {
    assertThat(readAll(CLUSTER, "appended.copy")).isEqualTo(readAll(CLUSTER, "appended"));
    awaitSetting("appended.copy", "message.timestamp.type", "LogAppendTime");
  }

  @Test
  void aGroupWhoseRecordWasCompactedAwayGoesOnAtTheNextOne() {
    assertThat(readAll(CLUSTER, "compacted.copy")).isEqualTo(readAll(CLUSTER, "compacted"));
    assertThat(readAs("cache", CLUSTER, "compacted").get(0)).hasSize(3);
    assertThat(readAs("cache", CLUSTER, "compacted.copy"))
        .isEqualTo(readAs("cache", CLUSTER, "compacted"));
    assertThat(restored.gaps()).isNullOrEmpty();
  }

  @Test
  void theTargetsRetentionLeavesOldRecordsAlone() {
    Kubernetes.awaitReady(KafkaTopic.class, NAMESPACE, "old.copy");
    createUnmanaged("scratch.old", 1, Map.of("retention.ms", "3600000"));
    Producers.send(
        CLUSTER,
        List.of(new ProducerRecord<>("scratch.old", 0, LAST_WEEK, null, bytes("a week old"))));
    Wait.until("retention to remove such a record elsewhere")
        .until(() -> logStart("scratch.old") == 1);

    assertThat(CLUSTER.read("old.copy")).containsExactly("a week old");
  }

  @Test
  void anExcludedTopicIsNotCopied() {
    assertThat(objects(bucket(), "odd")).isNotEmpty();
    assertThat(objects(bucket(), "scratch.notes")).isEmpty();
  }

  private static void awaitSetting(String topic, String key, String value) {
    Wait.until(key + " of " + topic)
        .untilAsserted(
            () ->
                assertThat(CLUSTER.config(ConfigResource.Type.TOPIC, topic))
                    .containsEntry(key, value));
  }
}
