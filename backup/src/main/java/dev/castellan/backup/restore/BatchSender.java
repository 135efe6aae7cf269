package dev.castellan.backup.restore;

import dev.castellan.backup.pod.Threads;
import dev.castellan.core.restore.RestoreException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.LeaderNotAvailableException;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.RecordBatch;

/**
 * Delivers batches in order on a thread of its own, through any outage of Kafka, and checks that
 * each gets the offsets that it must.
 */
final class BatchSender implements AutoCloseable {
  /** Batches go to the thread in groups of this size. */
  private static final int GATHERED_BYTES = 2 << 20;

  /** With these waiting, neither the encoding nor the broker stands still when the other does. */
  private static final int GROUPS_AHEAD = 3;

  private final Deque<CompletableFuture<Void>> groups = new ArrayDeque<>();
  private final ExecutorService thread = Threads.pool("sender", 1);
  private final TargetCluster target;
  private final ProgressTracker progress;
  private final ProduceClient client;
  private final Map<String, TopicDescription> topics = new HashMap<>();
  private List<ProduceBatch> gathered = new ArrayList<>();
  private long gatheredBytes;
  private CompletableFuture<Void> sending = CompletableFuture.completedFuture(null);

  /** Whether it is unknown what became of the last request. */
  private boolean inDoubt;

  BatchSender(TargetCluster target, Collection<TopicDescription> topics, ProgressTracker progress) {
    this.target = target;
    this.progress = progress;
    topics.forEach(topic -> this.topics.put(topic.name(), topic));
    client = new ProduceClient(target);
  }

  /**
   * Throws RestoreException if an earlier batch has found its partition changed by someone else.
   */
  void add(ProduceBatch batch) {
    gathered.add(batch);
    gatheredBytes += batch.records().sizeInBytes();
    if (gatheredBytes >= GATHERED_BYTES) {
      handOver();
    }
  }

  /** Returns once Kafka has every batch. */
  void finish() {
    handOver();
    Threads.await(sending);
  }

  @Override
  public void close() {
    thread.shutdownNow();
    sending = sending.whenComplete((done, failure) -> client.close());
  }

  private void handOver() {
    if (groups.size() == GROUPS_AHEAD) {
      Threads.await(groups.remove());
    }
    List<ProduceBatch> batches = gathered;
    gathered = new ArrayList<>();
    gatheredBytes = 0;
    // Nothing is sent after a group that failed.
    sending = sending.thenRunAsync(() -> send(batches), thread);
    groups.add(sending);
  }

  private void send(List<ProduceBatch> batches) {
    Map<TopicPartition, Deque<ProduceBatch>> unsent =
        batches.stream()
            .collect(
                Collectors.groupingBy(
                    batch -> batch.partition().topicPartition(),
                    Collectors.toCollection(ArrayDeque::new)));
    while (!unsent.isEmpty()) {
      new RestoreRetrier(progress).whileKafkaFails(() -> sendFirstOfEach(unsent));
    }
  }

  private void sendFirstOfEach(Map<TopicPartition, Deque<ProduceBatch>> unsent) {
    if (inDoubt) {
      dropDelivered(unsent);
    }
    inDoubt = true;
    KafkaException failure = null;
    boolean doubts = false;
    Map<Node, List<ProduceBatch>> byLeader =
        unsent.values().stream().map(Deque::element).collect(Collectors.groupingBy(this::leader));
    for (ProduceClient.Answer answer : client.send(byLeader)) {
      ProduceBatch batch = answer.batch();
      PartitionProduceResponse response = answer.response();
      Errors error = Errors.forCode(response.errorCode());
      if (error != Errors.NONE) {
        String detail = Objects.requireNonNullElse(response.errorMessage(), error.message());
        failure = error.exception(batch.partition().topicPartition() + ": " + detail);
      } else if (response.baseOffset() != batch.offsets().from()) {
        throw PartitionWriter.otherRecords(batch.partition().topicPartition());
      } else if (response.logAppendTimeMs() == RecordBatch.NO_TIMESTAMP) {
        delivered(batch, unsent);
      } else {
        // Kafka had the batch already, or has replaced its timestamps. Reading it back tells which.
        doubts = true;
      }
    }
    if (failure != null) {
      throw failure;
    }
    inDoubt = doubts;
  }

  /**
   * Finds the leaders again, and the batches that did arrive. Kafka alone would not always know
   * these: it forgets a producer whose timestamps are old, and remembers only five batches.
   */
  private void dropDelivered(Map<TopicPartition, Deque<ProduceBatch>> unsent) {
    Map<String, TopicDescription> current =
        target.describe(unsent.keySet().stream().map(TopicPartition::topic).distinct().toList());
    topics.putAll(current);
    Map<TopicPartition, TargetOffsetRange> logs = target.logs(current.values());
    Map<TopicPartition, TargetOffsetRange> arrived = new HashMap<>();
    for (Deque<ProduceBatch> queue : unsent.values()) {
      ProduceBatch batch = queue.element();
      TopicPartition partition = batch.partition().topicPartition();
      TargetOffsetRange log = logs.get(partition);
      if (log == null
          || !description(batch).topicId().equals(batch.partition().topicId())
          || log.to() < batch.offsets().from()) {
        throw RestoreVerifier.lost(partition);
      }
      if (log.to() >= batch.offsets().to()) {
        arrived.put(partition, batch.offsets());
      } else if (log.to() > batch.offsets().from()) {
        throw RestoreException.waiting(
            "%s has records that this process did not write. They are compared with the backup.",
            partition);
      }
    }
    target
        .checksums(arrived)
        .forEach(
            (partition, checksum) -> {
              ProduceBatch batch = Objects.requireNonNull(unsent.get(partition)).element();
              if (checksum != batch.checksum()) {
                throw PartitionWriter.otherRecords(partition);
              }
              delivered(batch, unsent);
            });
  }

  private void delivered(ProduceBatch batch, Map<TopicPartition, Deque<ProduceBatch>> unsent) {
    unsent.computeIfPresent(
        batch.partition().topicPartition(),
        (partition, queue) -> {
          queue.remove();
          return queue.isEmpty() ? null : queue;
        });
    progress.written(batch.offsets().size());
  }

  private Node leader(ProduceBatch batch) {
    Node leader = description(batch).partitions().get(batch.partition().partition()).leader();
    if (leader == null || leader.isEmpty()) {
      throw new LeaderNotAvailableException(batch.partition().topicPartition() + " has no leader.");
    }
    return leader;
  }

  private TopicDescription description(ProduceBatch batch) {
    return Objects.requireNonNull(topics.get(batch.partition().topic()));
  }
}
