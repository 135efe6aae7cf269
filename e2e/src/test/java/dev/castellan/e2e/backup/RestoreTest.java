package dev.castellan.e2e.backup;

import static dev.castellan.e2e.backup.BackupFixture.CLUSTER;
import static dev.castellan.e2e.backup.BackupFixture.NAMESPACE;
import static dev.castellan.e2e.backup.BackupFixture.bucket;
import static dev.castellan.e2e.backup.BackupFixture.commit;
import static dev.castellan.e2e.backup.BackupFixture.createUnmanaged;
import static dev.castellan.e2e.backup.BackupFixture.objects;
import static dev.castellan.e2e.backup.Producers.bytes;
import static dev.castellan.e2e.harness.StoredRecord.readAll;
import static dev.castellan.e2e.harness.StoredRecord.readAs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.restore.KafkaRestoreStatus;
import dev.castellan.e2e.harness.Backups;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(3)
class RestoreTest {
  @BeforeEach
  void start() {
    BackupFixture.ensure();
  }

  @Test
  void untilLeavesOutALaterWriteThatIsBackdatedAndALaterCommit() {
    createUnmanaged("prices", 1, Map.of());
    CLUSTER.write("prices", "1", "2", "3");
    commit("quotes", "prices", 1);
    Backups.awaitCaughtUp(CLUSTER);
    Instant until = Instant.now();
    Backups.awaitCaughtUp(CLUSTER);
    long backdated = until.minusSeconds(3600).toEpochMilli();
    Producers.send(
        CLUSTER, List.of(new ProducerRecord<>("prices", 0, backdated, null, bytes("bad"))));
    commit("quotes", "prices", 4);
    Backups.awaitCaughtUp(CLUSTER);

    Backups.restore(
        NAMESPACE,
        "prices",
        "{topics: [{name: prices, as: prices.good}], until: '%s'}".formatted(until));

    assertThat(CLUSTER.read("prices.good")).containsExactly("1", "2", "3");
    assertThat(readAs("quotes", CLUSTER, "prices.good").get(0)).hasSize(2);
    assertThat(readAs("quotes", CLUSTER, "prices").get(0)).isEmpty();
  }

  @Test
  void aRestoreShowsProgressAndSurvivesBeingKilledAndLosingTheOperator() {
    int records = 40_000;
    createUnmanaged("clicks", 3, Map.of());
    Producers.fill(CLUSTER, "clicks", records);
    Backups.awaitCaughtUp(CLUSTER);
    List<String> objects = objects(bucket(), "clicks");
    bucket().proxy().holdDownload(objects.get(objects.size() - 1));

    KafkaRestore restore =
        Backups.apply(NAMESPACE, "clicks", "topics: [{name: clicks, as: clicks.copy}]");
    // Clients cannot read the topic yet, and the status would tell too late for a kill amid writes.
    Path segment =
        Wait.until("the topic")
            .until(() -> CLUSTER.directories("clicks.copy").get(0), Files::exists)
            .resolve("00000000000000000000.log");
    Wait.until("the first records")
        .pollInterval(Duration.ofMillis(10))
        .until(() -> Files.size(segment) > 0);
    Backups.pods(CLUSTER, restore).forEach(Pods::kill);
    Wait.until("progress")
        .untilAsserted(
            () -> {
              var status = Kubernetes.get(KafkaRestore.class, NAMESPACE, "clicks").status();
              assertThat(status.records()).isBetween(1L, records - 1L);
              assertThat(status.percent()).isBetween(1, 99);
            });
    Castellan.crash();
    bucket().proxy().heal();

    assertThat(Backups.awaitCompleted(NAMESPACE, "clicks").records()).isEqualTo(records);
    assertThat(readAll(CLUSTER, "clicks.copy")).isEqualTo(readAll(CLUSTER, "clicks"));
    Wait.until("the restore's pod to end")
        .until(
            () ->
                Backups.pods(CLUSTER, restore).stream()
                    .allMatch(pod -> Pods.process(pod).isEmpty()));
  }

  @Test
  void aMissingOrDamagedObjectIsNamedAndTheRestoreGoesOnOnceItIsBack() {
    createUnmanaged("invoices", 1, Map.of());
    for (int round = 0; round < 2; round++) {
      Producers.fill(CLUSTER, "invoices", 10);
      Backups.awaitCaughtUp(CLUSTER);
    }
    List<String> objects = objects(bucket(), "invoices");
    String first = objects.get(0);
    String last = objects.get(objects.size() - 1);
    byte[] firstBytes = bucket().read(first);
    byte[] lastBytes = bucket().read(last);
    byte[] damaged = firstBytes.clone();
    damaged[damaged.length - 10] ^= 1;
    bucket().write(first, damaged);
    bucket().delete(last);

    Backups.apply(NAMESPACE, "invoices", "topics: [{name: invoices, as: invoices.copy}]");
    Backups.awaitRefusal(NAMESPACE, "invoices", last, "missing");
    bucket().write(last, lastBytes);
    Backups.awaitRefusal(NAMESPACE, "invoices", first, "damaged");
    bucket().write(first, firstBytes);

    Backups.awaitCompleted(NAMESPACE, "invoices");
    assertThat(readAll(CLUSTER, "invoices.copy")).isEqualTo(readAll(CLUSTER, "invoices"));
  }

  @Test
  void aTopicThatHoldsOtherRecordsIsNotWrittenTo() {
    createUnmanaged("stock", 1, Map.of());
    createUnmanaged("taken", 1, Map.of());
    CLUSTER.write("stock", "1", "2");
    CLUSTER.write("taken", "another's");

    KafkaRestore restore = Backups.apply(NAMESPACE, "stock", "topics: [{name: stock, as: taken}]");
    Backups.awaitRefusal(NAMESPACE, "stock", "taken", "records");
    CLUSTER.write("taken", "still open");
    Kubernetes.delete(KafkaRestore.class, NAMESPACE, "stock");
    Kubernetes.awaitGone(KafkaRestore.class, NAMESPACE, "stock");

    assertThat(CLUSTER.read("taken")).containsExactly("another's", "still open");
    Wait.until("the restore's pod to go")
        .until(() -> Backups.pods(CLUSTER, restore), List::isEmpty);
  }

  @Test
  void aGroupWithLiveMembersIsNotMoved() {
    createUnmanaged("mail", 1, Map.of());
    CLUSTER.write("mail", "1", "2", "3");
    commit("idle", "mail", 2);
    commit("live", "mail", 2);
    try (var member = CLUSTER.consumer(Map.of("group.id", "live", "enable.auto.commit", false))) {
      member.subscribe(List.of("mail"));
      Wait.until("the member to read").until(() -> !member.poll(Duration.ofMillis(200)).isEmpty());

      var restored = Backups.restore(NAMESPACE, "mail", "topics: [{name: mail, as: mail.copy}]");

      assertThat(restored.groups())
          .satisfiesExactly(
              live -> {
                assertThat(live.name()).isEqualTo("live");
                assertThat(live.restored()).isFalse();
                assertThat(live.message()).contains("member");
              },
              idle ->
                  assertThat(idle).isEqualTo(new KafkaRestoreStatus.Group("idle", 1, true, null)));
    }
    assertThat(readAs("idle", CLUSTER, "mail.copy").get(0)).hasSize(1);
    assertThat(readAs("live", CLUSTER, "mail.copy").get(0)).hasSize(3);
  }
}
