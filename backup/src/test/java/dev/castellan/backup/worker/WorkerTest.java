package dev.castellan.backup.worker;

import static dev.castellan.backup.worker.WorkerFixture.await;
import static dev.castellan.backup.worker.WorkerFixture.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.castellan.backup.archive.Archives;
import dev.castellan.backup.archive.TopicArchive;
import dev.castellan.backup.store.ObjectStore;
import dev.castellan.backup.testing.Minio;
import dev.castellan.backup.testing.StoreProxy.Mode;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.ArchivedTopic.Committed;
import dev.castellan.core.backup.CatalogEntry;
import dev.castellan.core.backup.WorkerApi;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.StoredMarker;
import dev.castellan.core.topic.TemporarySettings;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;

/** Copying, against real Kafka and a real S3 server. */
class WorkerTest extends WorkerTestBase {
  @Test
  void copiesEveryCommittedRecordAsItIs() throws Exception {
    backup.start(0);
    String id = backup.create("shapes", 3, Map.of());
    List<Header> headers =
        List.of(
            new RecordHeader("null", null),
            new RecordHeader("ü", new byte[0]),
            new RecordHeader("null", bytes("again")));
    byte[] large = new byte[1_040_000];
    new Random(1).nextBytes(large);
    try (Producer<byte[], byte[]> producer =
        backup.producer(Map.of("transactional.id", "shapes"))) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(
          new ProducerRecord<>("shapes", 0, Instant.now().toEpochMilli(), null, null, headers));
      producer.send(new ProducerRecord<>("shapes", 0, 1L, new byte[0], new byte[0]));
      producer.send(new ProducerRecord<>("shapes", 1, bytes("large"), large));
      producer.commitTransaction();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>("shapes", 2, null, bytes("aborted"))).get();
      producer.abortTransaction();
      backup.awaitBackup();

      producer.beginTransaction();
      producer.send(new ProducerRecord<>("shapes", 0, null, bytes("open"))).get();
      Instant written = Instant.now();
      String other = backup.create("other", 1, Map.of());
      backup.write("other", "not held up");
      await().until(() -> backup.topic(other) != null && backup.topic(other).records() == 1);
      await().until(() -> backup.state().behind().contains("shapes"));
      assertThat(backup.state().recoverableUntil()).isBefore(written);
      assertThat(backup.records(id)).hasSize(3);
      producer.commitTransaction();
    }
    kafka.admin().createPartitions(Map.of("shapes", NewPartitions.increaseTo(4))).all().get();
    await().ignoreExceptions().until(() -> backup.end("shapes", 3) == 0);
    backup.producer.send(new ProducerRecord<>("shapes", 3, null, bytes("added"))).get();
    backup.awaitBackup();

    assertThat(backup.records(id)).hasSize(5).isEqualTo(backup.inKafka("shapes"));
    assertThat(backup.records(id).get(0).headers()).isEqualTo(headers);
    assertThat(backup.state().gaps()).isEmpty();
  }

  @Test
  void takesCompactionForNoGapAndUnpacksMoreThanOnePollMayHold() throws Exception {
    String id =
        backup.create(
            "compacted",
            1,
            Map.of(
                "cleanup.policy", "compact", "segment.ms", "1", "min.cleanable.dirty.ratio", "0"));
    await()
        .until(
            () -> {
              backup.write("compacted", "value");
              return backup.inKafka("compacted").get(0).offset() > 0;
            });
    String packed = backup.create("packed", 1, Map.of());
    try (Producer<byte[], byte[]> producer = backup.producer(Map.of("compression.type", "zstd"))) {
      for (int i = 0; i < 25; i++) {
        producer.send(
            new ProducerRecord<>(
                "packed",
                0,
                bytes("key"),
                bytes(Character.toString('a' + i).repeat(1_000_000)),
                List.of(new RecordHeader("n", bytes("" + i)))));
      }
    }
    backup.start(0);
    backup.awaitBackup();

    assertThat(backup.records(id))
        .containsAll(backup.inKafka("compacted"))
        .hasSizeLessThan((int) backup.end("compacted", 0));
    assertThat(backup.records(packed)).hasSize(25).isEqualTo(backup.inKafka("packed"));
    assertThat(backup.state().gaps()).isEmpty();
  }

  @Test
  void recordsSettingsOwnersAndGroupsAndAsksNothingForIdlePartitions() throws Exception {
    Map<String, String> closed = new HashMap<>(TemporarySettings.KEEP_EVERYTHING);
    closed.put("segment.bytes", "2000000");
    String id = backup.create("orders", 8, closed);
    backup.create("excluded.logs", 1, Map.of());
    backup.write("excluded.logs", "noise");
    mark(
        new Marker.Closed(
            "orders", id, "shop", "orders", Instant.now(), Instant.now().plusSeconds(3_600)));
    mark(new Marker.Owner("orders", "shop", "orders", id, Set.of(), false, false));
    mark(
        new Marker.SuspendedRetention(
            "orders", id, Map.of("retention.ms", "60000"), null, Instant.now()));
    for (int partition = 0; partition < 8; partition++) {
      backup.producer.send(new ProducerRecord<>("orders", partition, null, bytes("order")));
    }
    backup.producer.flush();
    kafka
        .admin()
        .alterConsumerGroupOffsets(
            "billing", Map.of(new TopicPartition("orders", 5), new OffsetAndMetadata(1, "note")))
        .all()
        .get();
    backup.start(0);
    backup.awaitBackup();

    ArchivedTopic topic = backup.topic(id);
    assertThat(topic.settings().owner()).isEqualTo("shop");
    assertThat(topic.settings().closed()).isTrue();
    assertThat(topic.settings().overrides())
        .isEqualTo(Map.of("retention.ms", "60000", "segment.bytes", "2000000"));
    assertThat(topic.groups()).isEqualTo(Map.of("billing", Map.of(5, new Committed(1, "note"))));
    assertThat(backup.archive.topic(id).objects("")).hasSizeLessThan(8);
    assertThat(backup.archive.topicIds()).containsExactly(id);
    assertThat(new Archives(backup.store).catalog(null).topics())
        .extracting(CatalogEntry::topic, CatalogEntry::partitions, CatalogEntry::records)
        .containsExactly(tuple("orders", 8, 8L));

    backup.awaitBackup();
    backup.proxy.requests().clear();
    backup.awaitBackup();
    backup.awaitBackup();
    assertThat(backup.proxy.requests())
        .isNotEmpty()
        .noneMatch(request -> request.contains(id) || request.matches("PUT .*checkpoints.*"));
    Instant promised = backup.state().recoverableUntil();
    assertThat(backup.archive.latest().orElseThrow().recoverableUntil().orElseThrow())
        .isAfterOrEqualTo(promised);
  }

  @Test
  void copiesEachRecordOnceThroughRebalancesAndAFailingStore() throws Exception {
    String id = backup.create("busy", 6, Map.of());
    AtomicInteger sent = new AtomicInteger();
    Runnable traffic =
        () ->
            IntStream.range(0, 6)
                .forEach(
                    p ->
                        backup.producer.send(
                            new ProducerRecord<>(
                                "busy", p, null, bytes("r" + sent.getAndIncrement()))));
    backup.start(0);
    backup.awaitBackup();
    backup.start(1);
    await()
        .ignoreExceptions()
        .until(
            () -> {
              traffic.run();
              return partitionsPerWorker().equals(List.of(3, 3));
            });
    for (Mode fault : List.of(Mode.LOSING_ANSWERS, Mode.SLOW, Mode.DOWN, Mode.FAILING)) {
      backup.proxy.set(fault);
      await()
          .until(
              () -> {
                traffic.run();
                return backup.proxy.faults() >= 2;
              });
    }
    Instant failing = Instant.now();
    await().until(() -> backup.state().problems().toString().contains("the store answered 503"));
    assertThat(backup.state().recoverableUntil()).isBefore(failing);
    backup.proxy.set(Mode.WORKING);
    traffic.run();
    backup.stop(0);
    traffic.run();
    backup.start(0);
    backup.stop(1);
    traffic.run();
    backup.producer.flush();
    backup.awaitBackup();

    assertThat(backup.records(id)).hasSize(sent.get()).isEqualTo(backup.inKafka("busy"));
    await().until(() -> backup.state().problems().isEmpty());
  }

  @Test
  void goesOnFromWhatTheStoreHoldsWhateverTheGroupSays() throws Exception {
    String id = backup.create("moved", 1, Map.of());
    backup.write("moved", "a", "b");
    backup.start(0);
    backup.awaitBackup();
    backup.stop(0);
    backup.write("moved", "c");
    Map<TopicPartition, OffsetAndMetadata> skipping =
        Map.of(new TopicPartition("moved", 0), new OffsetAndMetadata(3));
    await()
        .ignoreExceptions()
        .until(
            () ->
                kafka
                        .admin()
                        .alterConsumerGroupOffsets(backup.settings().group(), skipping)
                        .all()
                        .get()
                    == null);
    backup.start(0);
    backup.awaitBackup();
    assertThat(backup.values(id)).containsExactly("a", "b", "c");
    assertThat(
            backup.archive.topic(id).objects("").stream()
                .mapToLong(o -> backup.archive.topic(id).header(o.name()).records())
                .sum())
        .isEqualTo(3);

    backup.proxy.set(Mode.DOWN);
    await().until(() -> backup.state().problems().toString().contains("cluster.json"));
    backup.store.erase("");
    backup.proxy.set(Mode.WORKING);
    backup.awaitBackup();
    assertThat(backup.values(id)).as("in an emptied bucket").containsExactly("a", "b", "c");

    backup.stop(0);
    try (ObjectStore other = Minio.shared().newStore()) {
      backup.start(0, other);
      backup.awaitBackup();
      assertThat(new Archives(other).catalog("moved").topics())
          .extracting(CatalogEntry::records)
          .containsExactly(3L);
      backup.stop(0);
    }
  }

  @Test
  void reportsWhatKafkaRemovedBeforeItWasCopied() {
    String id = backup.create("short", 1, Map.of());
    backup.write("short", "before the backup", "a");
    backup.trim("short", 1);
    backup.start(0);
    backup.awaitBackup();
    assertThat(backup.state().gaps()).isEmpty();
    backup.stop(0);
    backup.write("short", "lost", "lost", "b");
    backup.trim("short", 4);
    backup.start(0);
    backup.awaitBackup();

    assertThat(backup.values(id)).containsExactly("a", "b");
    assertThat(backup.state().gaps())
        .extracting(WorkerApi.TopicGap::topic, one -> one.gap().from(), one -> one.gap().to())
        .containsExactly(tuple("short", 2L, 4L));
  }

  @Test
  void keepsADeletedTopicApartFromItsSuccessor() throws Exception {
    String old = backup.create("again", 1, Map.of());
    backup.write("again", "old");
    kafka
        .admin()
        .alterConsumerGroupOffsets(
            "reader", Map.of(new TopicPartition("again", 0), new OffsetAndMetadata(1)))
        .all()
        .get();
    backup.start(0);
    backup.awaitBackup();
    backup.delete("again");
    String id = backup.create("again", 1, Map.of());
    try (Producer<byte[], byte[]> producer = backup.producer(Map.of())) {
      Stream.of("x", "y", "z")
          .forEach(value -> producer.send(new ProducerRecord<>("again", bytes(value))));
    }
    backup.awaitBackup();

    assertThat(backup.values(id)).containsExactly("x", "y", "z");
    assertThat(backup.values(old)).containsExactly("old");
    await().until(() -> backup.topic(old).deletedAt() != null);
    assertThat(backup.topic(old).groups()).containsKey("reader");
  }

  @Test
  void keepsWhatKafkaLostAndStartsAnotherArchive() throws Exception {
    String id = backup.create("lossy", 1, Map.of());
    backup.write("lossy", "a", "b", "c");
    backup.start(0);
    backup.awaitBackup();
    kafka.stop(0);
    Utils.delete(kafka.dataDir(0).resolve("lossy-0").toFile());
    kafka.start(0);
    await().ignoreExceptions().until(() -> backup.end("lossy", 0) == 0);
    try (Producer<byte[], byte[]> producer = backup.producer(Map.of())) {
      Stream.of("w", "x", "y", "z")
          .forEach(value -> producer.send(new ProducerRecord<>("lossy", bytes(value))));
    }
    await().until(() -> backup.topic(id + ".1") != null);
    backup.awaitBackup();

    assertThat(backup.values(id)).containsExactly("a", "b", "c");
    assertThat(backup.values(id + ".1")).containsExactly("w", "x", "y", "z");
  }

  @Test
  void saysWhatAnExternalClusterRefusesAndCopiesTheRest() throws Exception {
    backup.managed = false;
    String secret = backup.create("secret", 1, Map.of());
    String open = backup.create("open", 1, Map.of());
    backup.write("secret", "a");
    backup.write("open", "b");
    create(denial("secret", AclOperation.READ));
    Worker worker = backup.start(0);
    worker.state(
        new WorkerApi.StateRequest(new WorkerApi.ExternalTopics(Map.of("open", "shop"), Set.of())));
    await()
        .until(
            () ->
                backup.state().problems().toString().contains("read [secret]")
                    && backup.state().behind().equals(List.of("secret")));
    assertThat(backup.state().recoverableUntil()).isNull();
    assertThat(backup.values(open)).containsExactly("b");

    kafka.admin().deleteAcls(List.of(denial("secret", AclOperation.READ).toFilter())).all().get();
    backup.awaitBackup();
    assertThat(backup.values(secret)).containsExactly("a");
    assertThat(backup.topic(open).settings().owner()).isEqualTo("shop");

    create(denial("secret", AclOperation.ALL));
    await()
        .until(
            () ->
                backup.state().problems().toString().contains("no longer lists secret")
                    && backup.topic(secret).stale());
    assertThat(backup.topic(secret).deletedAt()).isNull();
  }

  @Test
  void recordsTheSettingsBeneathAnExternalClustersSuspendedRetention() {
    backup.managed = false;
    String id = backup.create("restored", 1, TemporarySettings.KEEP_EVERYTHING);
    Map<String, String> own = Map.of("retention.ms", "60000");
    StoredMarker stored =
        StoredMarker.of(new Marker.SuspendedRetention("restored", id, own, null, Instant.now()), 1);
    var marker = new WorkerApi.MarkerText(stored.resourceName(), stored.principal());
    Worker worker = backup.start(0);
    backup.awaitBackup();
    assertThat(backup.topic(id).settings().overrides()).isEmpty();

    worker.state(
        new WorkerApi.StateRequest(new WorkerApi.ExternalTopics(Map.of(), Set.of(marker))));
    backup.awaitBackup();
    assertThat(backup.topic(id).settings().overrides()).isEqualTo(own);

    backup.stop(0);
    backup.start(0);
    backup.awaitBackup();
    assertThat(backup.topic(id).settings().overrides())
        .as("until the operator calls the new worker")
        .isEqualTo(own);
  }

  @Test
  void neverRecordsTheSettingsThatMakeAnExternalTopicReadOnly() {
    backup.managed = false;
    String id = backup.create("leaving", 1, TemporarySettings.READ_ONLY);
    Worker worker = backup.start(0);
    worker.state(new WorkerApi.StateRequest(new WorkerApi.ExternalTopics(Map.of(), Set.of())));
    backup.awaitBackup();
    assertThat(backup.topic(id).settings().overrides()).as("before the marker is known").isEmpty();

    Map<String, String> own = Map.of("max.message.bytes", "4096");
    StoredMarker stored = StoredMarker.of(new Marker.ReadOnly("leaving", id, own), 1);
    var marker = new WorkerApi.MarkerText(stored.resourceName(), stored.principal());
    worker.state(
        new WorkerApi.StateRequest(new WorkerApi.ExternalTopics(Map.of(), Set.of(marker))));
    backup.awaitBackup();
    assertThat(backup.topic(id).settings().overrides()).isEqualTo(own);
  }

  @Test
  void uploadsTheEndOfABacklogWithoutWaitingForTheInterval() {
    backup.maxLag = Duration.ofHours(1);
    String id = backup.create("backlog", 2, Map.of());
    Random random = new Random(1);
    for (int i = 0; i < 24; i++) {
      byte[] value = new byte[500_000];
      random.nextBytes(value);
      backup.producer.send(new ProducerRecord<>("backlog", i % 2, null, value));
    }
    backup.producer.flush();
    backup.start(0);

    TopicArchive archive = backup.archive.topic(id);
    await()
        .until(
            () ->
                archive.objects("").stream()
                        .mapToLong(o -> archive.header(o.name()).records())
                        .sum()
                    == 24);
  }

  @Test
  void readsNoMoreThanItsBuffersHoldWhileTheStoreIsSlow() throws Exception {
    backup.bufferBytes = 100;
    String id = backup.create("held", 1, Map.of());
    backup.start(0);
    backup.proxy.set(Mode.SLOW);
    backup.write("held", "a");
    await().until(() -> backup.proxy.faults() > 0);
    backup.write("held", "b");
    await().until(() -> backup.state().lag() == 2);
    Instant seen = backup.archive.summary().orElseThrow().time();
    await().until(() -> backup.archive.summary().orElseThrow().time().isAfter(seen));

    assertThat(
            backup.proxy.requests().stream().filter(r -> r.matches("PUT .*/topics/.*")).distinct())
        .hasSize(1);
    assertThat(partitionsPerWorker()).containsExactly(1);
    backup.proxy.set(Mode.WORKING);
    backup.awaitBackup();
    assertThat(backup.values(id)).containsExactly("a", "b");
  }

  private static void mark(Marker marker) throws Exception {
    StoredMarker stored = StoredMarker.of(marker, 1);
    AclBinding acl =
        new AclBinding(
            new ResourcePattern(
                ResourceType.DELEGATION_TOKEN, stored.resourceName(), PatternType.LITERAL),
            new AccessControlEntry(
                stored.principal(), "*", AclOperation.DESCRIBE, AclPermissionType.DENY));
    create(acl);
  }

  private static void create(AclBinding acl) throws Exception {
    kafka.admin().createAcls(List.of(acl)).all().get();
    await().until(() -> !kafka.admin().describeAcls(acl.toFilter()).values().get().isEmpty());
  }

  private static AclBinding denial(String topic, AclOperation operation) {
    return new AclBinding(
        new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
        new AccessControlEntry("User:ANONYMOUS", "*", operation, AclPermissionType.DENY));
  }

  private List<Integer> partitionsPerWorker() throws Exception {
    String group = backup.settings().group();
    return kafka
        .admin()
        .describeConsumerGroups(List.of(group))
        .all()
        .get()
        .get(group)
        .members()
        .stream()
        .map(member -> member.assignment().topicPartitions().size())
        .toList();
  }
}
