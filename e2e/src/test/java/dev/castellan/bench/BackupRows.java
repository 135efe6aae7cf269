package dev.castellan.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Condition;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.restore.KafkaRestoreStatus;
import dev.castellan.e2e.harness.Backups;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.S3Server;
import dev.castellan.e2e.harness.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Backup and restore against bare copies, and a worker with 10,000 partitions. */
final class BackupRows {
  private static final String NAMESPACE = Rig.NAMESPACE;
  private static final String TOPIC = "orders";
  private static final int PARTITIONS = 8;
  private static final int RECORDS = 3 << 20;
  private static final int WIDE_TOPICS = 10;
  private static final int WIDE_PARTITIONS = 1_000;
  private static final int WIDE_RECORDS_EACH = 50;
  private static final Duration IDLE = Duration.ofSeconds(20);

  /**
   * A worker confirms that the last checkpoint is still there and still true, whatever it holds.
   */
  private static final Pattern CLUSTER_REQUEST =
      Pattern.compile(
          "^(GET|PUT) .*/cluster.json |^HEAD .*/checkpoints/|^GET .*prefix=.*(truncated|erased|checkpoints)|^GET .*prefix=[^&]*topics%2F[& ]");

  private final BackupRig rig;
  private final Options options;
  private final Figures figures;
  private final int records;

  private BackupRows(BackupRig rig, Options options, Figures figures) {
    this.rig = rig;
    this.options = options;
    this.figures = figures;
    records = options.scaled(RECORDS);
  }

  static void run(Options options, Figures figures) {
    try (BackupRig rig = new BackupRig()) {
      BackupRows rows = new BackupRows(rig, options, figures);
      rows.throughput();
      rows.manyPartitions();
    }
  }

  private void throughput() {
    rig.create(TOPIC, PARTITIONS);
    rig.fill(records, 256 << 10, i -> new TopicPartition(TOPIC, i % PARTITIONS));
    warmUp();
    List<Double> uploads = new ArrayList<>();
    List<Double> backups = new ArrayList<>();
    List<Double> downloads = new ArrayList<>();
    List<Double> restores = new ArrayList<>();
    for (int round = 0; round < options.rounds(); round++) {
      String name = "round" + round;
      uploads.add(rig.report().of("bare upload", () -> rig.bare("upload", name, TOPIC, records)));
      backups.add(rig.report().of("backup", () -> backUp(name)));
      rig.create("copy-bare-" + name, PARTITIONS);
      downloads.add(
          rig.report()
              .of("bare download", () -> rig.bare("download", name, "copy-bare-" + name, records)));
      restores.add(rig.report().of("restore", () -> restore("copy-" + name)));
    }
    String work = "%,d records of 1 KiB".formatted(records);
    figures.ratio("backup_ratio", backups, uploads, 1.25, work);
    figures.ratio("restore_ratio", restores, downloads, 1.25, work);
  }

  /** Otherwise the floors, which go first, would pay for the compiling of the broker's code. */
  private void warmUp() {
    int some = Math.min(records, 200_000);
    rig.bare("upload", "warm-up", TOPIC, some);
    rig.create("copy-warm-up", PARTITIONS);
    rig.bare("download", "warm-up", "copy-warm-up", some);
    // The first group makes Kafka create its offsets topic.
    Wait.until("a group coordinator")
        .untilAsserted(
            () -> Wait.result(rig.kafka.admin().listConsumerGroupOffsets("warm-up").all()));
  }

  /** From the start of the worker's process until the store has the last record. */
  private double backUp(String prefix) {
    NodeProcess worker =
        rig.startWorker(prefix, S3Server.shared().endpoint(), "exclude: ['copy-*', 'wide-*']");
    Instant started = worker.started();
    awaitBackup(started);
    List<S3Object> objects = rig.objects(prefix, TOPIC);
    Instant stored = Collections.max(objects.stream().map(S3Object::lastModified).toList());
    Figures.say(
        "       worker: %.1f CPU seconds, peak RSS %.0f MiB; %d objects of %d MiB in all, the first after %.2f s",
        worker.cpuSeconds(),
        worker.peakResidentMib(),
        objects.size(),
        objects.stream().mapToLong(S3Object::size).sum() >> 20,
        seconds(started, objects.get(0).lastModified()));
    return seconds(started, stored);
  }

  /** From the start of the Job's process until the KafkaRestore is Completed. */
  private double restore(String target) {
    // Without a time, it would first wait for the running backup's next checkpoint.
    KafkaRestore restore =
        Backups.apply(
            NAMESPACE,
            target,
            "{topics: [{name: %s, as: %s}], until: '%s'}"
                .formatted(TOPIC, target, Backups.recoverableUntil(rig.kafka)));
    Instant applied = Instant.now();

    Instant planned = awaitStatus(target, status -> status.point() != null);
    Instant started = BackupRig.process(() -> Backups.pods(rig.kafka, restore)).started();
    Instant writing =
        awaitStatus(target, status -> Objects.requireNonNullElse(status.records(), 0L) > 0);
    Instant verified = awaitStatus(target, status -> Boolean.TRUE.equals(status.verified()));
    Instant completed =
        awaitStatus(
            target, status -> Condition.holding(status.conditions(), Condition.READY).isPresent());
    long restored = Backups.awaitCompleted(NAMESPACE, target).records();
    assertThat(List.of(restored, rig.records(target))).containsOnly((long) records);
    Figures.say(
        "       process %.2f s after apply; from there planned at %.2f s, writing at %.2f s, verified at %.2f s",
        seconds(applied, started),
        seconds(started, planned),
        seconds(started, writing),
        seconds(started, verified));
    return seconds(started, completed);
  }

  /** By a watch, since polling would take CPU time from the restore and none from its floor. */
  private static Instant awaitStatus(String restore, Predicate<KafkaRestoreStatus> reached) {
    Kubernetes.CLIENT
        .resources(KafkaRestore.class)
        .inNamespace(NAMESPACE)
        .withName(restore)
        .waitUntilCondition(one -> reached.test(one.status()), 5, TimeUnit.MINUTES);
    return Instant.now();
  }

  private void manyPartitions() {
    int each = options.scaled(WIDE_PARTITIONS);
    int partitions = WIDE_TOPICS * each;
    List<String> topics = IntStream.range(0, WIDE_TOPICS).mapToObj(i -> "wide-" + i).toList();
    long began = System.nanoTime();
    topics.forEach(topic -> rig.create(topic, each));
    rig.fill(
        partitions * WIDE_RECORDS_EACH,
        64 << 10,
        i -> {
          int partition = i / WIDE_RECORDS_EACH;
          return new TopicPartition(topics.get(partition / each), partition % each);
        });
    Figures.say("       %,d partitions filled in %.0f s", partitions, Figures.secondsSince(began));
    NodeProcess worker =
        rig.startWorker(
            "wide", rig.bucket.proxy().endpoint(), "exclude: ['copy-*', " + TOPIC + "]");
    awaitBackup(worker.started());
    Figures.say("       backed up after %.0f s", seconds(worker.started(), Instant.now()));

    int objects = topics.stream().mapToInt(topic -> rig.objects("wide", topic).size()).sum();
    figures.add(
        "backup_objects_per_partition",
        (double) objects / partitions,
        0.1,
        "%d objects hold %,d partitions of %d records each",
        objects,
        partitions,
        WIDE_RECORDS_EACH);
    idle(worker, partitions);
    figures.add(
        "backup_worker_peak_rss_mib",
        worker.peakResidentMib(),
        512,
        "copying %,d MiB from %,d partitions",
        (long) partitions * WIDE_RECORDS_EACH * BackupRig.RECORD_BYTES >> 20,
        partitions);
  }

  private void idle(NodeProcess worker, int partitions) {
    List<String> requests = new CopyOnWriteArrayList<>();
    double cpu = worker.cpuSeconds();
    rig.bucket.proxy().onRequest(requests::add);
    Rig.pause(IDLE);
    assertThat(requests).as("the requests that the proxy saw").isNotEmpty();
    List<String> others = requests.stream().filter(CLUSTER_REQUEST.asPredicate().negate()).toList();
    others.forEach(one -> Figures.say("       %s", one));
    figures.add(
        "backup_idle_requests",
        others.size(),
        0,
        "in %d s for %,d idle partitions, besides %d for the cluster as a whole; the worker takes %.2f cores",
        IDLE.toSeconds(),
        partitions,
        requests.size() - others.size(),
        (worker.cpuSeconds() - cpu) / IDLE.toSeconds());
  }

  /** A worker that started then has not inherited this from the one before it. */
  private void awaitBackup(Instant started) {
    Wait.until("the backup")
        .pollInterval(Duration.ofMillis(500))
        .until(() -> Backups.recoverableUntil(rig.kafka), started::isBefore);
  }

  private static double seconds(Instant from, Instant to) {
    return Duration.between(from, to).toMillis() / 1000.0;
  }
}
