package dev.castellan.backup.restore;

import dev.castellan.backup.archive.ArchivedRecord;
import dev.castellan.backup.archive.Archives;
import dev.castellan.backup.archive.DataObject;
import dev.castellan.core.backup.OffsetCursor;
import dev.castellan.core.thread.DaemonThreads;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the JVM load and compile a restore's code while the process waits for the operator. This
 * writes nothing, and a failure is left for the restore itself to meet and report.
 */
final class WarmUp {
  private static final Logger LOG = LoggerFactory.getLogger(WarmUp.class);
  private static final int BATCH_RECORDS = 32;
  private static final int LARGE_RECORD_BYTES = 16 << 10;

  private WarmUp() {}

  /** Before the first request. */
  static void clients(Supplier<Archives> store, Map<String, String> kafka) {
    inBackground(() -> store.get().clusterIds());
    inBackground(
        () -> {
          try (TargetCluster target = new TargetCluster(kafka)) {
            target.id();
          }
        });
  }

  /** While the targets are being prepared. */
  static void copying(RestorePlan plan, TargetCluster target) {
    inBackground(
        () -> {
          new ProduceClient(target).close();
          target.consumer().close();
        });
    plan.topics().stream()
        .filter(topic -> !topic.read().objects().isEmpty())
        .findFirst()
        .ifPresent(topic -> inBackground(() -> encodeFirstObject(topic)));
  }

  private static void encodeFirstObject(RestorePlan.Topic topic) {
    DataObject object = topic.archive().object(topic.read().objects().get(0).name());
    BatchEncoder encoder = new BatchEncoder(0);
    RecordChecksum checksum = new RecordChecksum();
    List<ArchivedRecord> batch = new ArrayList<>();
    object.forEach(
        new OffsetCursor(topic.read().wanted()).take(object.header()),
        one -> {
          checksum.add(one.timestamp(), one.key(), one.value(), one.headers());
          batch.add(one);
          if (batch.size() == BATCH_RECORDS || PartitionWriter.size(one) > LARGE_RECORD_BYTES) {
            encoder.encode(batch, 0);
            batch.clear();
          }
        });
  }

  private static void inBackground(Runnable step) {
    DaemonThreads.daemons("warm-up")
        .newThread(
            () -> {
              try {
                step.run();
              } catch (RuntimeException failure) {
                LOG.debug("A step of the warm-up failed", failure);
              }
            })
        .start();
  }
}
