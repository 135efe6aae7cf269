package dev.castellan.backup.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.castellan.backup.store.ObjectStore;
import dev.castellan.backup.store.ParallelRequests;
import dev.castellan.backup.store.StoreException;
import dev.castellan.backup.store.StoredObject;
import dev.castellan.backup.testing.Minio;
import dev.castellan.core.backup.ArchivedPartition;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.CatalogEntry;
import dev.castellan.core.backup.Checkpoint;
import dev.castellan.core.backup.ClusterSummary;
import dev.castellan.core.backup.Gap;
import dev.castellan.core.backup.OffsetRange;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The stored format, in a real S3 server. */
class ArchiveTest {
  private static final Instant NOW = Instant.parse("2030-01-01T12:00:00Z");

  private final ObjectStore store = Minio.shared().newStore();
  private final ClusterArchive cluster = new Archives(store).cluster("cluster");
  private final TopicArchive archive = cluster.topic("id");

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void readsEachOffsetOnceFromObjectsThatOverlapInAnyOrder() {
    Random random = new Random(7);
    for (int copy = 0; copy < 2; copy++) {
      for (long from = 0; from < 100; ) {
        long to = Math.min(100, from + 1 + random.nextInt(30));
        write(from, to, null, NOW.plusSeconds(random.nextInt(1_000)));
        from = to;
      }
    }
    for (int round = 0; round < 5; round++) {
      List<OffsetRange> wanted =
          List.of(
              new OffsetRange(0, random.nextInt(50), 50 + random.nextInt(51)),
              new OffsetRange(1, 0, 100));
      List<ArchivedRecord> read = new ArrayList<>();
      archive.read(archive.plan(topic("id", 100, null), wanted), read::add);
      for (OffsetRange range : wanted) {
        assertThat(
                read.stream()
                    .filter(record -> record.partition() == range.partition())
                    .map(ArchivedRecord::offset))
            .containsExactlyElementsOf(LongStream.range(range.from(), range.to()).boxed().toList());
      }
    }
  }

  @Test
  void namesAnObjectThatIsMissingOrDamaged() {
    String first = write(0, 10, null, NOW);
    String middle = write(10, 20, first, NOW.minusSeconds(60));
    String last = write(20, 30, middle, NOW);
    assertThat(archive.objects(""))
        .extracting(StoredObject::name)
        .containsExactly(first, middle, last);
    ArchivedTopic topic = topic("id", 30, last);
    Runnable readAll =
        () -> archive.read(archive.plan(topic, List.of(new OffsetRange(0, 0, 30))), record -> {});

    for (String name : List.of(first, middle, last)) {
      String key = "v1/cluster/topics/id/" + name;
      byte[] good = store.get(key).orElseThrow();
      store.delete(key);
      assertThatThrownBy(readAll::run).hasMessageContaining(store.url(key) + " is missing");
      byte[] another = archive.object(name.equals(first) ? last : first).bytes();
      for (byte[] bad :
          List.of(
              new byte[0],
              Arrays.copyOf(good, good.length - 1),
              flipped(good, 20),
              flipped(good, good.length - 1),
              another)) {
        store.put(key, bad);
        assertThatThrownBy(readAll::run).hasMessageContaining(store.url(key) + " is damaged");
      }
      store.put(key, good);
    }
    readAll.run();
  }

  @Test
  void readsAHeaderOfManyPartitions() {
    try (DataObjectWriter.Compressor compressor = new DataObjectWriter.Compressor()) {
      DataObjectWriter writer = new DataObjectWriter("id", "orders", compressor);
      Random random = new Random(1);
      IntStream.range(0, 5_000)
          .forEach(
              partition -> writer.cover(partition, 0, random.nextLong(1, Long.MAX_VALUE), null));
      DataObject object = writer.finish(NOW);
      archive.write(object);
      assertThat(archive.header(object.header().name())).isEqualTo(object.header());
    }
  }

  @Test
  void storesCheckpointsAsDifferencesAndKeepsWhatTheyNeed() {
    Checkpoint old = checkpoint(0, topic("a", 1, null));
    Checkpoint base = checkpoint(1, topic("a", 1, null), topic("b", 1, null), topic("c", 1, null));
    Checkpoint next = checkpoint(2, topic("a", 1, null), topic("b", 2, null));
    cluster.write(old, null);
    cluster.write(base, null);
    cluster.write(next, base);
    cluster.write(new ClusterSummary("kafka", "main", NOW, next.time(), NOW.plusSeconds(9)));
    assertThat(cluster.checkpointTimes(base.time())).containsExactly(base.time(), old.time());

    cluster.deleteCheckpointsBefore(next.time());
    assertThat(cluster.checkpointTimes()).containsExactly(next.time(), base.time());
    assertThat(cluster.latest()).contains(next.withUnchangedUntil(NOW.plusSeconds(9)));

    String key = "v1/cluster/checkpoints/8106500797999.json.zst";
    store.delete(key);
    assertThatThrownBy(cluster::latest).hasMessageContaining(store.url(key) + ", is missing");
    assertThat(new Archives(store).catalog(null).problems()).hasSize(1);
  }

  @Test
  void listsBeyondOnePage() {
    List<String> names = IntStream.range(100, 160).mapToObj(Integer::toString).toList();
    ParallelRequests.forEach(names, name -> store.put("many/" + name, new byte[0]));
    assertThat(store.list("many/", "101"))
        .extracting(StoredObject::name)
        .isEqualTo(names.subList(2, 60));
  }

  @Test
  void erasesTheEarlierVersionsToo() {
    try (ObjectStore versioned = Minio.shared().newVersionedStore()) {
      versioned.put("gone/a", new byte[1]);
      versioned.put("gone/a", new byte[2]);
      versioned.put("kept", new byte[3]);
      versioned.erase("gone/");
      assertThat(Minio.shared().versions(versioned)).containsExactly("kept");
    }
  }

  @Test
  void saysWhetherAFailureNeedsAPerson() {
    try (ObjectStore absent = Minio.store("s3://no-such-bucket", Minio.shared().port())) {
      assertThatThrownBy(() -> absent.get("key"))
          .isInstanceOfSatisfying(
              StoreException.class, failure -> assertThat(failure.refused()).isTrue())
          .hasMessageContaining("s3://no-such-bucket/key: the store answered 404 NoSuchBucket");
    }
  }

  /** Archives outlive releases, so these bytes must stay readable. */
  @Test
  void readsVersion1() {
    String name = "1893499200000-0123456789abcdef";
    store.put(
        "v1/cluster/topics/id/" + name,
        Base64.getMimeDecoder()
            .decode(
                """
        Q1NUAQAAALkotS/9ZAcAXQUAwokfG3BHD9DRxE9NNFRlwg1ICMJkLuVpsrj8VPofXg9z1xhzyiW1
        5AuK2wSaaY0uuEN3qBIhObFc3diM2hKRZnR4EvtHM0rzraTfjAqG7QxbsfXW+3Fpx8CwGYoo8Zmn
        8+2scyDrYm8z6oNOacTnAEVjSyUnXL3H1nOpGTZNotJOEAA6E0oTYfi4FLuMKFClLIYdQQkC86KC
        Sxq/IdywaSDTLprVgCryANgBd03x0AAAADIAAAA0KLUv/SAyXQEABAIAAAUABNL/////AAAABXZh
        bHVlAAAAAXRyYWNl/////wMAYUYAtxWgDQ==
        """));
    store.put(
        "v1/cluster/checkpoints/8106500799999.json.zst",
        Zstd.compress(
            """
        {"time": "2030-01-01T12:00:00Z", "readUntil": "2030-01-01T12:00:01Z", "changedAfter": "2030-01-01T11:59:50Z",
         "exclude": [], "removed": [], "ofALaterRelease": 1,
         "topics": [{"id": "id", "name": "orders", "firstSeen": "2030-01-01T11:00:00Z", "stale": false,
           "settings": {"owner": "shop", "replicationFactor": 3, "overrides": {"retention.ms": "-1"}, "inherited": {}, "restoring": false, "closed": false},
           "partitions": [{"start": 0, "archived": 6, "lastObject": "%s", "logStart": 5, "end": 6}],
           "groups": {"billing": {"0": {"offset": 5, "metadata": "note"}}},
           "gaps": [{"partition": 0, "from": 0, "to": 5, "at": "2030-01-01T12:00:00Z"}], "records": 1, "bytes": 60}]}
        """
                .formatted(name)
                .getBytes(UTF_8)));
    store.put(
        "v1/cluster/cluster.json",
        """
        {"namespace": "kafka", "name": "main", "since": "2030-01-01T11:30:00Z", "checkpoint": "2030-01-01T12:00:00Z", "time": "2030-01-01T12:01:00Z"}
        """
            .getBytes(UTF_8));

    List<Gap> gaps = List.of(new Gap(0, 0, 5, NOW));
    assertThat(new Archives(store).catalog(null).topics())
        .containsExactly(
            new CatalogEntry(
                "cluster",
                "kafka/main",
                "orders",
                "id",
                "shop",
                1,
                NOW.minusSeconds(1_800),
                NOW.plusSeconds(60),
                null,
                1,
                60,
                gaps));
    ArchivedTopic topic = cluster.latest().orElseThrow().topics().get("id");
    assertThat(topic.settings())
        .isEqualTo(
            new ArchivedTopic.Settings(
                "shop", 3, Map.of("retention.ms", "-1"), Map.of(), false, false));
    assertThat(topic.partitions()).containsExactly(new ArchivedPartition(0, 6, name, 5, 6));
    assertThat(topic.groups())
        .isEqualTo(Map.of("billing", Map.of(0, new ArchivedTopic.Committed(5, "note"))));
    ReadPlan plan = archive.plan(topic, List.of(new OffsetRange(0, 0, 6)));
    List<ArchivedRecord> read = new ArrayList<>();
    archive.read(plan, read::add);
    assertThat(plan.gaps()).isEqualTo(gaps);
    assertThat(read)
        .containsExactly(
            new ArchivedRecord(
                0, 5, 1234, null, UTF_8.encode("value"), List.of(new RecordHeader("trace", null))));
  }

  private String write(long from, long to, String previous, Instant time) {
    try (DataObjectWriter.Compressor compressor = new DataObjectWriter.Compressor()) {
      DataObjectWriter writer = new DataObjectWriter("id", "orders", compressor);
      for (int partition = 0; partition < 2; partition++) {
        writer.cover(partition, from, to, previous);
        for (long offset = from; offset < to; offset++) {
          writer.add(partition, offset, offset, null, ByteBuffer.allocate(20_000), new Header[0]);
        }
      }
      DataObject object = writer.finish(time);
      archive.write(object);
      return object.header().name();
    }
  }

  private static ArchivedTopic topic(String id, long archived, String lastObject) {
    return new ArchivedTopic(
        id,
        "orders",
        ArchivedTopic.Settings.UNKNOWN,
        NOW,
        null,
        null,
        false,
        Collections.nCopies(2, new ArchivedPartition(0, archived, lastObject, 0, archived)),
        Map.of(),
        List.of(),
        0,
        0);
  }

  private static Checkpoint checkpoint(int second, ArchivedTopic... topics) {
    Instant time = NOW.plusSeconds(second);
    return new Checkpoint(
        time,
        time,
        null,
        NOW,
        time,
        List.of(),
        Stream.of(topics).collect(Collectors.toMap(ArchivedTopic::id, topic -> topic)));
  }

  private static byte[] flipped(byte[] bytes, int at) {
    byte[] copy = bytes.clone();
    copy[at] ^= 1;
    return copy;
  }
}
