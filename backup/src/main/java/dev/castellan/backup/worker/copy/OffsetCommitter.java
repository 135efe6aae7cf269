package dev.castellan.backup.worker.copy;

import dev.castellan.backup.pod.Threads;
import dev.castellan.core.backup.ObjectHeader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits an offset once its object and all earlier ones are in the store. Not thread-safe. */
final class OffsetCommitter {
  private static final Logger LOG = LoggerFactory.getLogger(OffsetCommitter.class);

  /** Kafka writes a commit as one batch, which must fit in a message. */
  private static final int MAX_COMMIT = 1_000;

  private record Upload(
      Future<Boolean> stored, String topic, String id, Map<Integer, CopyPosition> positions) {}

  private record Target(String id, CopyPosition position) {}

  private final WorkerContext context;
  private final RecordSource source;
  private final Deque<Upload> uploads = new ArrayDeque<>();
  private final Map<TopicPartition, Target> owned = new HashMap<>();
  private final Set<TopicPartition> uncommitted = new LinkedHashSet<>();
  private boolean committing;
  private long retryAt = System.nanoTime();

  OffsetCommitter(WorkerContext context, RecordSource source) {
    this.context = context;
    this.source = source;
  }

  /** Worker 0 follows the archive by the committed offsets, so they must match from the start. */
  void own(TopicPartition partition, String id, CopyPosition position) {
    owned.put(partition, new Target(id, position));
    uncommitted.add(partition);
  }

  void disown(TopicPartition partition) {
    owned.remove(partition);
    uncommitted.remove(partition);
  }

  void after(Future<Boolean> stored, TopicBuffer.Finished finished) {
    ObjectHeader header = finished.object().header();
    uploads.add(new Upload(stored, header.topic(), header.topicId(), finished.positions()));
  }

  boolean isIdle() {
    return uploads.isEmpty() && uncommitted.isEmpty() && !committing;
  }

  /** Does not wait. A commit that fails, as in a rebalance, is sent again. */
  void commit() {
    while (!uploads.isEmpty() && uploads.element().stored().isDone()) {
      Upload upload = uploads.remove();
      if (Threads.await(upload.stored())) {
        upload
            .positions()
            .forEach(
                (number, position) ->
                    advance(new TopicPartition(upload.topic(), number), upload.id(), position));
      }
    }
    if (committing || uncommitted.isEmpty() || System.nanoTime() - retryAt < 0) {
      return;
    }
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    for (TopicPartition partition : uncommitted.stream().limit(MAX_COMMIT).toList()) {
      Target target = Objects.requireNonNull(owned.get(partition));
      offsets.put(partition, target.position().commit(context.archive(), target.id()));
      uncommitted.remove(partition);
    }
    committing = true;
    source
        .consumer()
        .commitAsync(
            offsets,
            (sent, failure) -> {
              committing = false;
              if (failure != null) {
                LOG.debug("A commit failed", failure);
                offsets.keySet().stream().filter(owned::containsKey).forEach(uncommitted::add);
                retryAt = System.nanoTime() + context.settings().listingInterval().toNanos() / 4;
              }
            });
  }

  private void advance(TopicPartition partition, String id, CopyPosition position) {
    Target target = owned.get(partition);
    if (target != null
        && target.id().equals(id)
        && target.position().offset() < position.offset()) {
      own(partition, id, position);
    }
  }
}
