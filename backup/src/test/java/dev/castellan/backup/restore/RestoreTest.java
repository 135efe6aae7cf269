package dev.castellan.backup.restore;

import static dev.castellan.backup.restore.TestArchive.BEGAN;
import static dev.castellan.backup.restore.TestArchive.Written.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.castellan.backup.archive.ArchivedRecord;
import dev.castellan.backup.pod.Threads;
import dev.castellan.backup.restore.TestArchive.Written;
import dev.castellan.backup.store.ObjectStore;
import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.broker.testing.Polling;
import dev.castellan.core.restore.OffsetTranslator;
import dev.castellan.core.restore.RestoreException;
import dev.castellan.core.restore.RestoreProgress;
import dev.castellan.core.restore.RestoreProgress.Group;
import dev.castellan.core.restore.RestoreProgress.Phase;
import dev.castellan.core.restore.RestoreRequest;
import dev.castellan.core.restore.RestoreTopicSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicIdPartition;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The restore's process against real Kafka and MinIO. The tests act as the operator. */
class RestoreTest {
  private static final long T = BEGAN.toEpochMilli();
  private static EmbeddedKafka kafka;

  private final String id = UUID.randomUUID().toString();
  private final List<Restore> processes = new ArrayList<>();
  private TestArchive archive;
  private Instant until;
  private String point;

  @BeforeAll
  static void start() {
    kafka =
        EmbeddedKafka.builder()
            .withoutGuard()
            .setting("group.initial.rebalance.delay.ms", "0")
            .setting("offsets.topic.num.partitions", "1")
            .setting("log.message.timestamp.type", "LogAppendTime")
            .setting("log.cleanup.policy", "compact")
            .start();
  }

  @AfterAll
  static void stop() {
    kafka.close();
  }

  @AfterEach
  void stopProcesses() {
    processes.forEach(Restore::close);
  }

  @Test
  void everyRecordComesBackAsItWas() {
    archive = new TestArchive("odd", 3);
    byte[] large = new byte[3 << 20];
    new Random(1).nextBytes(large);
    List<Written> records =
        List.of(
            new Written(0, 0, T, null, null),
            new Written(0, 1, 0, new byte[0], new byte[0]),
            new Written(0, 5, Long.MAX_VALUE, bytes("k"), null, new RecordHeader("h", null)),
            new Written(
                0,
                6,
                -1,
                null,
                bytes("v"),
                new RecordHeader("ü", new byte[0]),
                new RecordHeader("ü", bytes("again"))),
            new Written(2, 9, T - 1, bytes("large"), large),
            text(2, 10, T - 2, "after"));
    archive.gap(2, 0, 9);
    archive.write(records);
    archive.checkpoint(BEGAN.plusSeconds(10));

    RestoreProgress done = complete(prepared());

    assertHolds(records, 3);
    assertThat(done.records()).isEqualTo(6);
    assertThat(done.percent()).isEqualTo(100);
    assertThat(done.restoredUntil()).isEqualTo(BEGAN.plusSeconds(10));
    assertThat(done.gaps()).containsExactly(new RestoreProgress.Gap("odd", 2, 0, 9));
    assertThat(done.topics().get(0).settings()).isEqualTo(Map.of("retention.ms", "1000"));
  }

  @Test
  void eachGroupGoesOnAtItsRecordUnlessItHasMembers() throws Exception {
    archive = new TestArchive("groups", 1);
    archive.write(List.of(text(0, 2, T, "a"), text(0, 3, T, "b"), text(0, 7, T, "c")));
    Map.of("start", 0, "on-record", 3, "in-hole", 5, "end", 8, "beyond", 20, "live", 7)
        .forEach((group, offset) -> archive.commit(group, 0, offset));
    archive.checkpoint(BEGAN.plusSeconds(10));
    create("elsewhere", 1);
    Consumer<String, String> member = Clients.of(kafka).with("group.id", "live").consumer();
    member.subscribe(List.of("elsewhere"));

    try (Polling polling = new Polling(member)) {
      Clients.of(kafka).write("elsewhere", "x");
      soon().until(() -> !polling.values().isEmpty());
      assertThat(complete(prepared()).groups())
          .hasSize(6)
          .filteredOn(group -> group.refusal() != null)
          .containsExactly(new Group("live", 1, "It has live members, so it was not moved."));
    }

    assertThat(committed("live")).isNull();
    assertThat(committed("in-hole")).isEqualTo(new OffsetAndMetadata(2, "at 5"));
    assertThat(List.of("start", "on-record", "end", "beyond"))
        .map(group -> committed(group).offset())
        .containsExactly(0L, 1L, 3L, 3L);
  }

  @Test
  void untilTrustsCheckpointsBeforeTimestamps() {
    archive = new TestArchive("until", 1);
    Written early = text(0, 0, T + 999_000, "written in time, stamped late");
    Written inTime = text(0, 2, T + 15_000, "in time");
    archive.write(List.of(early));
    archive.commit("reader", 0, 1);
    archive.checkpoint(BEGAN.plusSeconds(10));
    archive.write(List.of(text(0, 1, T + 15_001, "too late"), inTime));
    archive.commit("reader", 0, 3);
    archive.checkpoint(BEGAN.plusSeconds(20));
    archive.write(List.of(text(0, 3, T, "written late, stamped early")));
    archive.checkpoint(BEGAN.plusSeconds(30));
    until = BEGAN.plusSeconds(15);

    assertThat(complete(prepared()).restoredUntil()).isEqualTo(until);

    assertHolds(List.of(early, inTime), 1);
    assertThat(committed("reader").offset()).isEqualTo(1);

    ObjectStore store = archive.archives.store();
    String checkpoints = "v1/lost/checkpoints/";
    List<String> latestFirst = new ArrayList<>();
    store.list(checkpoints, "").forEach(one -> latestFirst.add(checkpoints + one.name()));
    store.delete(latestFirst.get(2));
    assertThat(stalled(process()).error()).contains(latestFirst.get(2) + " is missing");
  }

  @Test
  void aTimeBeforeTheBackupGoesByTimestampsAndSaysThatGroupsAreUnknown() {
    archive = new TestArchive("earlier", 1);
    Written old = text(0, 0, T - 9_000, "old");
    archive.write(List.of(old, text(0, 1, T - 1_000, "newer")));
    archive.commit("unplaced", 0, 2);
    archive.checkpoint(BEGAN.plusSeconds(10));
    until = BEGAN.minusSeconds(5);

    assertThat(complete(prepared()).groups()).singleElement().matches(one -> one.refusal() != null);

    assertHolds(List.of(old), 1);
    assertThat(committed("unplaced")).isNull();
  }

  @Test
  void aBrokersRestartLosesAndRepeatsNothing() {
    archive = new TestArchive("restarted", 2);
    List<Written> records = new ArrayList<>(many(0, 6_000));
    archive.write(records);
    List<Written> rest = many(6_000, 7_000);
    String key = archive.write(rest);
    records.addAll(rest);
    archive.checkpoint(BEGAN.plusSeconds(10));
    ObjectStore store = archive.archives.store();
    byte[] good = store.get(key).orElseThrow();
    // This holds the restore up halfway.
    store.put(key, Arrays.copyOf(good, good.length - 1));
    Restore process = prepared();
    poll(process, progress -> progress.records() > 0);

    kafka.stop(0);
    store.put(key, good);
    kafka.start(0);

    assertThat(complete(process).records()).isEqualTo(7_000);
    assertHolds(records, 2);
  }

  @Test
  void aDamagedOrMissingObjectIsNamedAndTheNextProcessGoesOn() {
    archive = new TestArchive("resumed", 2);
    List<Written> records = new ArrayList<>(many(0, 6_000));
    archive.write(records);
    List<Written> rest = many(6_000, 7_000);
    String key = archive.write(rest);
    records.addAll(rest);
    archive.commit("resuming", 0, 6_500);
    archive.checkpoint(BEGAN.plusSeconds(10));
    ObjectStore store = archive.archives.store();
    byte[] good = store.get(key).orElseThrow();
    byte[] bad = good.clone();
    bad[bad.length - 9] ^= 1;

    store.delete(key);
    assertThat(stalled(process()).error()).contains(key + " is missing");
    store.put(key, bad);
    Restore first = prepared();
    RestoreProgress stuck = poll(first, progress -> progress.stalled() && progress.records() > 0);
    first.close();
    store.put(key, good);
    // The stored point keeps later records out.
    archive.write(many(7_000, 7_010));
    archive.checkpoint(BEGAN.plusSeconds(20));

    assertThat(stuck.error()).contains(key + " is damaged");
    assertThat(stuck.percent()).isBetween(1, 99);
    assertThat(complete(process()).records()).isEqualTo(7_000);
    assertHolds(records, 2);
    assertThat(committed("resuming").offset()).isEqualTo(3_250);
  }

  @Test
  void twoProcessesAtOnceWriteEachRecordOnce() {
    archive = new TestArchive("twice", 2);
    List<Written> records = many(0, 12_000);
    archive.write(records);
    archive.checkpoint(BEGAN.plusSeconds(10));

    Restore one = prepared();
    Restore other = process();
    other.handle(request());
    complete(one);
    complete(other);

    assertHolds(records, 2);
  }

  @Test
  void batchesThatArriveAgainAreNotAppendedAndAnotherClientsRecordIsFound() throws Exception {
    archive = new TestArchive("late", 1);
    create("late", 1);
    try (TargetCluster target = new TargetCluster(connection())) {
      var topics = target.describe(List.of("late")).values();
      List<ProduceBatch> batches = new ArrayList<>();
      PartitionWriter writer =
          new PartitionWriter(
              new TopicIdPartition(topics.iterator().next().topicId(), 0, "late"),
              new BatchEncoder(Long.MAX_VALUE),
              new TargetOffsetRange(0, 0),
              0,
              new OffsetTranslator(List.of()),
              batches::add);
      for (int i = 0; i < 9; i++) {
        writer.add(new ArchivedRecord(0, i, T + i, null, null, List.of()), 64);
        writer.flush();
      }
      // Kafka knows the last five as duplicates, and refuses the others as out of order.
      for (int round = 0; round < 2; round++) {
        try (BatchSender sender = new BatchSender(target, topics, new ProgressTracker())) {
          batches.subList(0, 8).forEach(sender::add);
          sender.finish();
        }
      }
      assertThat(read(0)).hasSize(8);

      Clients.of(kafka).write("late", "other");
      try (BatchSender sender = new BatchSender(target, topics, new ProgressTracker())) {
        sender.add(batches.get(8));
        assertThatThrownBy(sender::finish)
            .isInstanceOf(RestoreException.class)
            .hasMessageContaining("holds records that this restore did not write");
      }
    }
  }

  @Test
  void aTopicWithOtherRecordsIsNeverWrittenButAnEmptiedOneIs() throws Exception {
    archive = new TestArchive("taken", 1);
    List<Written> records = List.of(text(0, 0, T, "a"), text(0, 1, T, "b"));
    archive.write(records);
    archive.commit("after-trim", 0, 1);
    archive.checkpoint(BEGAN.plusSeconds(10));
    Restore planning = process();
    String planned = poll(planning, progress -> progress.point() != null).point();
    create("taken", 1);
    Clients.of(kafka).write("taken", "other");

    Restore unplanned = process();
    assertThat(stalled(unplanned).error()).startsWith("taken already holds records");
    point = planned;
    assertThat(stalled(planning).error()).contains("Partition 0 of taken holds records that");
    planning.close();
    assertThat(read(0)).hasSize(1);

    TopicPartition partition = new TopicPartition("taken", 0);
    kafka.admin().deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(1))).all().get();
    complete(unplanned);
    assertHolds(records, 1);
    assertThat(committed("after-trim").offset()).isEqualTo(2);
  }

  @Test
  void nothingIsWrittenWhileRetentionRuns() throws Exception {
    archive = new TestArchive("unprepared", 1);
    archive.write(List.of(text(0, 0, T, "old")));
    archive.checkpoint(BEGAN.plusSeconds(10));
    Restore process = process();
    point = poll(process, progress -> progress.point() != null).point();
    kafka.admin().createTopics(List.of(new NewTopic("unprepared", 1, (short) 1))).all().get();

    poll(process, progress -> String.valueOf(progress.error()).contains("to be suspended"));

    assertThat(read(0)).isEmpty();
  }

  private static List<Written> many(int from, int to) {
    Random random = new Random(from);
    return IntStream.range(from, to)
        .mapToObj(
            i -> {
              byte[] value = new byte[1_000];
              random.nextBytes(value);
              return new Written(i % 2, i, T + i, bytes("k" + i), value);
            })
        .toList();
  }

  private static Map<String, String> connection() {
    return Map.of("bootstrap.servers", kafka.bootstrapServers());
  }

  private Restore process() {
    Restore process = new Restore(() -> archive.archives, connection());
    processes.add(process);
    return process;
  }

  /** A process that has planned, with its target created. */
  private Restore prepared() {
    Restore process = process();
    RestoreProgress planned = poll(process, progress -> progress.phase() == Phase.PLANNED);
    create(archive.topic, planned.topics().get(0).partitions());
    point = planned.point();
    return process;
  }

  private RestoreRequest request() {
    var topics = List.of(new RestoreRequest.Selector(archive.topic, null, null));
    return new RestoreRequest(
        id,
        "kafka/main",
        false,
        null,
        Instant.now(),
        topics,
        until,
        true,
        null,
        point,
        point != null);
  }

  private RestoreProgress complete(Restore process) {
    RestoreProgress done = poll(process, progress -> progress.phase() == Phase.COMPLETED);
    assertThat(done.error()).isNull();
    return done;
  }

  private RestoreProgress stalled(Restore process) {
    return poll(process, RestoreProgress::stalled);
  }

  private RestoreProgress poll(Restore process, Predicate<RestoreProgress> condition) {
    return soon().until(() -> process.handle(request()), condition);
  }

  private static ConditionFactory soon() {
    return await()
        .dontCatchUncaughtExceptions()
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofMillis(10));
  }

  private static void create(String topic, int partitions) {
    NewTopic wanted = new NewTopic(topic, partitions, (short) 1);
    Threads.await(
        kafka.admin().createTopics(List.of(wanted.configs(RestoreTopicSettings.DURING))).all());
    try (TargetCluster target = new TargetCluster(connection())) {
      soon()
          .ignoreExceptions()
          .until(() -> target.logs(target.describe(List.of(topic)).values()) != null);
    }
  }

  private OffsetAndMetadata committed(String group) {
    return Threads.await(
            kafka.admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
        .get(new TopicPartition(archive.topic, 0));
  }

  private void assertHolds(List<Written> records, int partitions) {
    for (int i = 0; i < partitions; i++) {
      int partition = i;
      assertThat(read(partition))
          .isEqualTo(
              records.stream()
                  .filter(one -> one.partition() == partition)
                  .map(Written::content)
                  .toList());
    }
  }

  private List<String> read(int number) {
    Map<String, Object> settings = new HashMap<>(connection());
    settings.put("fetch.max.wait.ms", 10);
    settings.put("max.poll.records", 10_000);
    List<TopicPartition> partition = List.of(new TopicPartition(archive.topic, number));
    List<String> records = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(partition);
      consumer.seekToBeginning(partition);
      long end = consumer.endOffsets(partition).get(partition.get(0));
      soon()
          .pollInSameThread()
          .until(
              () -> {
                for (var one : consumer.poll(Duration.ofMillis(20))) {
                  records.add(
                      TestArchive.content(one.timestamp(), one.key(), one.value(), one.headers()));
                }
                return consumer.position(partition.get(0)) >= end;
              });
    }
    return records;
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
