package dev.castellan.backup.worker;

import static dev.castellan.backup.worker.WorkerFixture.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.backup.archive.DataObjectWriter;
import dev.castellan.backup.store.StoredObject;
import dev.castellan.backup.testing.StoreProxy.Mode;
import dev.castellan.core.backup.ClusterSummary;
import dev.castellan.core.backup.WorkerApi;
import dev.castellan.core.backup.WorkerApi.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.Test;

/** Verification, erasure and retention, against real Kafka and a real S3 server. */
class FirstWorkerTest extends WorkerTestBase {
  @Test
  void verifiesByReadingAndReplacesWhatIsMissingOrDamaged() {
    String id = backup.create("verified", 1, Map.of());
    Worker worker = backup.start(0);
    for (String value : List.of("a", "b", "c")) {
      backup.write("verified", value);
      backup.awaitBackup();
    }
    List<StoredObject> objects = backup.archive.topic(id).objects("");
    backup.store.delete(backup.key(id, objects.get(0).name()));
    byte[] damaged = backup.store.get(backup.key(id, objects.get(2).name())).orElseThrow();
    damaged[damaged.length - 1]++;
    backup.store.put(backup.key(id, objects.get(2).name()), damaged);

    backup.proxy.set(Mode.SLOW);
    await().until(() -> verify(worker, id, 3).done() || backup.proxy.faults() > 0);
    assertThat(verify(worker, id, 3).done()).isFalse();
    backup.proxy.set(Mode.WORKING);
    await().until(() -> verify(worker, id, 3).done());
    assertThat(backup.values(id)).containsExactly("a", "b", "c");
    backup.proxy.set(Mode.FAILING);
    await()
        .untilAsserted(
            () ->
                assertThat(verify(worker, id, 4).detail())
                    .contains("still lacks 1 of its offsets", "answered 503"));
  }

  @Test
  void erasesOnlyADeletedTopicAndAlsoAnUploadInFlight() {
    String id = backup.create("personal", 1, Map.of());
    String kept = backup.create("kept", 1, Map.of());
    backup.write("personal", "a");
    backup.write("kept", "b");
    Worker worker = backup.start(0);
    backup.awaitBackup();
    await().until(() -> erase(worker, id).detail().contains("not confirmed"));
    assertThat(erase(worker, "").detail()).contains("not a topic id");
    assertThat(backup.values(id)).containsExactly("a");

    backup.proxy.set(Mode.SLOW);
    backup.write("personal", "in flight");
    await().until(() -> backup.proxy.faults() > 0);
    backup.delete("personal");
    await().until(() -> erase(worker, id).done());
    assertThat(backup.archive.hasObjects(id)).isFalse();
    backup.proxy.requests().clear();
    backup.proxy.set(Mode.WORKING);
    await()
        .until(
            () ->
                backup.proxy.requests().stream().anyMatch(r -> r.matches("DELETE .*" + id + ".*"))
                    && !backup.archive.hasObjects(id));
    assertThat(backup.archive.latest().orElseThrow().topics()).containsOnlyKeys(kept);
    assertThat(backup.values(kept)).containsExactly("b");
  }

  @Test
  void removesOnlyWhatNoRestoreWithinTheRetentionNeeds() {
    backup.retention = Duration.ofSeconds(1);
    String trimmed = backup.create("trimmed", 1, Map.of());
    String forever = backup.create("forever", 1, Map.of("retention.ms", "-1"));
    String deleted = backup.create("deleted", 1, Map.of());
    Stream.of("trimmed", "forever", "deleted").forEach(topic -> backup.write(topic, "old"));
    backup.start(0);
    backup.awaitBackup();
    Instant first = backup.archive.checkpointTimes().min(Comparator.naturalOrder()).orElseThrow();
    String expiring = backup.archive.topic(trimmed).objects("").get(0).name();
    backup.write("trimmed", "new");
    Instant stillInKafka = backup.state().recoverableUntil();
    backup.trim("trimmed", 1);
    backup.delete("deleted");

    await()
        .until(
            () ->
                !backup.archive.topic(trimmed).has(expiring)
                    || !backup.archive.hasObjects(deleted));
    assertThat(Instant.now()).isAfter(stillInKafka.plus(backup.retention));
    await()
        .ignoreExceptions()
        .until(() -> !backup.archive.topic(trimmed).has(expiring) && backup.topic(deleted) == null);
    await().until(() -> !backup.archive.hasCheckpoint(first));
    backup.awaitBackup();
    backup.stop(0);
    assertThat(backup.archive.hasObjects(deleted)).isFalse();
    assertThat(backup.values(trimmed)).containsExactly("new");
    assertThat(backup.values(forever)).containsExactly("old");
  }

  @Test
  void findsRecordsThatReachTheStoreAfterTheirTopicIsGone() {
    backup.retention = Duration.ofMinutes(1);
    String unseen = Uuid.randomUuid().toString();
    try (DataObjectWriter.Compressor compressor = new DataObjectWriter.Compressor()) {
      DataObjectWriter writer = new DataObjectWriter(unseen, "unseen", compressor);
      writer.cover(0, 0, 1, null);
      writer.add(0, 0, 0, null, UTF_8.encode("short-lived"), new Header[0]);
      backup.archive.topic(unseen).write(writer.finish(Instant.now().minusSeconds(60)));
    }
    String id = backup.create("late", 1, Map.of());
    backup.start(0);
    backup.proxy.set(Mode.SLOW);
    backup.write("late", "a");
    await().until(() -> backup.proxy.faults() > 0 && backup.state().lag() == 1);
    backup.delete("late");
    await().until(() -> backup.state().gapOffsets() == 1);
    backup.proxy.set(Mode.WORKING);
    await().until(() -> backup.archive.hasObjects(id));
    // Retention runs soon after a start.
    backup.stop(0);
    backup.start(0);

    await().until(() -> backup.topic(id).gaps().isEmpty() && backup.topic(unseen) != null);
    assertThat(backup.values(id)).containsExactly("a");
    assertThat(backup.values(unseen)).containsExactly("short-lived");
  }

  @Test
  void leavesTheArchiveOfAnotherKafkaClusterAloneUntilItIsHandedOver() {
    String id = backup.create("shared", 1, Map.of());
    backup.write("shared", "a");
    ClusterSummary other =
        new ClusterSummary("other", "main", Instant.EPOCH, Instant.EPOCH, Instant.EPOCH);
    backup.archive.write(other);
    backup.start(0);
    await()
        .until(
            () ->
                backup.state().problems().toString().contains("The KafkaCluster other/main backs"));
    assertThat(backup.proxy.requests()).noneMatch(request -> request.startsWith("PUT"));

    backup.store.delete("v1/" + kafka.clusterId() + "/cluster.json");
    backup.awaitBackup();
    assertThat(backup.values(id)).containsExactly("a");

    await()
        .until(
            () -> {
              backup.archive.write(other);
              return backup.state().recoverableUntil() == null;
            });
  }

  private static Outcome verify(Worker worker, String id, long end) {
    return worker
        .verify(
            new WorkerApi.VerifyRequest(
                List.of(new WorkerApi.TopicEnd("verified", id, Map.of(0, end)))))
        .byTopicId()
        .get(id);
  }

  private static Outcome erase(Worker worker, String id) {
    return worker.erase(new WorkerApi.EraseRequest(List.of(id))).byTopicId().get(id);
  }
}
