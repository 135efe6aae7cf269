package dev.castellan.backup.worker.copy;

import dev.castellan.backup.pod.Threads;
import dev.castellan.backup.worker.copy.PositionFinder.Found;
import dev.castellan.backup.worker.copy.PositionFinder.Request;
import dev.castellan.backup.worker.copy.ValueDeserializer.Value;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * Copies the partitions that the group gives this worker. Its one thread never waits for the store:
 * while uploads pile up it pauses the partitions and goes on polling, and so stays in the group.
 */
public final class PartitionCopier implements AutoCloseable {
  private static final Duration LAST_UPLOADS = Duration.ofSeconds(15);
  private static final Duration BUSY_POLL = Duration.ofMillis(10);
  private static final Duration IDLE_POLL = Duration.ofMillis(200);
  private static final String FINDING = "find where to go on";
  private static final String READING = "read every topic";

  private record Search(
      Map<TopicPartition, Request> requests, Future<Map<TopicPartition, Found>> found) {}

  private final WorkerContext context;
  private final ObjectUploader uploader;
  private final Set<String> urgent;
  private final RecordSource source;
  private final KafkaConsumer<byte[], Value> consumer;
  private final OffsetCommitter committer;
  private final TopicBuffers buffers;
  private final ExecutorService finder = Threads.pool("positions", 1);
  private final Set<TopicPartition> assigned = new HashSet<>();

  /** The partitions that are paused until their position is found. */
  private final Map<TopicPartition, Request> waiting = new HashMap<>();

  private TopicWatcher.@Nullable Listing listing;
  private @Nullable Search search;
  private long searchAt = System.nanoTime();
  private long refusedUntil = System.nanoTime();
  private boolean storeBehind;

  /**
   * @param urgent other threads add the topics whose records should not wait in memory
   */
  public PartitionCopier(WorkerContext context, ObjectUploader uploader, Set<String> urgent) {
    this.context = context;
    this.uploader = uploader;
    this.urgent = urgent;
    source = new RecordSource(context, true);
    consumer = source.consumer();
    committer = new OffsetCommitter(context, source);
    buffers =
        new TopicBuffers(
            context.settings().uploadInterval(),
            context.bufferBytes(),
            finished -> committer.after(uploader.upload(finished), finished));
  }

  /** One poll, with what is due before and after. */
  public void step() {
    followListing();
    findPositions();
    for (String topic : urgent) {
      urgent.remove(topic);
      buffers.flush(buffers.get(topic));
    }
    buffers.flushOld();
    buffers.flushCaughtUp(this::isAtEnd);
    if (storeBehind != uploader.memory() > context.bufferBytes()) {
      storeBehind = !storeBehind;
      applyPauses(consumer.assignment());
    }
    committer.commit();
    if (System.nanoTime() - refusedUntil > 0) {
      context.problems().clear(READING);
    }
    if (consumer.subscription().isEmpty()) {
      LockSupport.parkNanos(IDLE_POLL.toNanos());
    } else {
      poll();
    }
  }

  /** Stores and commits what has been read, as far as that succeeds within some seconds. */
  public void finish() {
    buffers.flushAll();
    long deadline = System.nanoTime() + LAST_UPLOADS.toNanos();
    storeBehind = true;
    applyPauses(consumer.assignment());
    while (!committer.isIdle() && System.nanoTime() - deadline < 0) {
      committer.commit();
      if (consumer.subscription().isEmpty()) {
        LockSupport.parkNanos(BUSY_POLL.toNanos());
      } else {
        source.poll(BUSY_POLL);
      }
    }
  }

  @Override
  public void close() {
    finder.shutdownNow();
    try (buffers) {
      source.close();
    }
  }

  private void poll() {
    // Each wake-up costs a walk over all partitions, so short ones are only for short waits.
    boolean busy =
        (search != null || buffers.isCatchingUp() || !committer.isIdle())
            && context.problems().isEmpty();
    try {
      ConsumerRecords<byte[], Value> records = source.poll(busy ? BUSY_POLL : IDLE_POLL);
      records
          .nextOffsets()
          .forEach(
              (partition, next) -> {
                TopicBuffer buffer = buffers.get(partition.topic());
                if (buffer != null && !waiting.containsKey(partition)) {
                  buffer.append(partition.partition(), records.records(partition), next);
                  buffers.grown(buffer);
                }
              });
    } catch (OffsetOutOfRangeException refused) {
      refused
          .partitions()
          .forEach(partition -> findAgain(partition, refused instanceof LogTruncationException));
    } catch (TopicAuthorizationException refused) {
      Set<String> topics = refused.unauthorizedTopics();
      context
          .problems()
          .set(
              READING,
              "Kafka does not let the workers read "
                  + new TreeSet<>(topics)
                  + ". Grant Read, or add to spec.backup.exclude.");
      assigned.stream()
          .filter(partition -> topics.contains(partition.topic()))
          .forEach(partition -> findAgain(partition, false));
      refusedUntil = System.nanoTime() + context.settings().maxLag().toNanos();
    }
  }

  private boolean isAtEnd(TopicBuffer buffer) {
    Set<TopicPartition> held = consumer.assignment();
    return buffer.positions().keySet().stream()
        .map(number -> new TopicPartition(buffer.name(), number))
        .allMatch(
            partition ->
                !held.contains(partition) || consumer.currentLag(partition).orElse(0) <= 0);
  }

  private void followListing() {
    TopicWatcher.Listing latest = context.topics().listing();
    if (latest == listing) {
      return;
    }
    listing = latest;
    Set<String> ended = buffers.update(latest);
    assigned.stream()
        .filter(partition -> ended.contains(partition.topic()))
        .toList()
        .forEach(this::release);
    // A name can get a new id, or go and come back, without a rebalance.
    List<TopicPartition> changed =
        consumer.assignment().stream().filter(partition -> !assigned.contains(partition)).toList();
    changed.forEach(this::take);
    applyPauses(changed);
    if (!consumer.subscription().equals(latest.ids().keySet())) {
      consumer.subscribe(latest.ids().keySet(), new Rebalances());
    }
  }

  private void findPositions() {
    if (search != null && search.found().isDone()) {
      Search done = search;
      search = null;
      context
          .problems()
          .attempt(
              FINDING,
              () ->
                  Threads.await(done.found())
                      .forEach(
                          (partition, found) -> {
                            // A partition that was revoked or replaced meanwhile has another
                            // request.
                            if (waiting.get(partition) == done.requests().get(partition)) {
                              start(partition, found);
                            }
                          }));
      applyPauses(done.requests().keySet());
      searchAt = System.nanoTime() + context.settings().listingInterval().toNanos() / 4;
    }
    if (waiting.isEmpty()) {
      context.problems().clear(FINDING);
    } else if (search == null && System.nanoTime() - searchAt >= 0) {
      Map<TopicPartition, Request> requests = Map.copyOf(waiting);
      search =
          new Search(requests, finder.submit(() -> new PositionFinder(context).find(requests)));
    }
  }

  private void start(TopicPartition partition, Found found) {
    TopicBuffer buffer = Objects.requireNonNull(buffers.get(partition.topic()));
    waiting.remove(partition);
    if (buffer.positions().putIfAbsent(partition.partition(), found.position()) == null) {
      committer.own(partition, buffer.id(), found.position());
    }
    buffer.skipTo(partition.partition(), found.logStart());
    buffers.grown(buffer);
    if (consumer.assignment().contains(partition)) {
      source.seek(partition, buffer.position(partition.partition()));
    }
  }

  private void findAgain(TopicPartition partition, boolean diverged) {
    TopicBuffer buffer = buffers.get(partition.topic());
    if (buffer != null) {
      waiting.put(
          partition,
          new Request(buffer.id(), buffer.positions().get(partition.partition()), diverged));
    }
    // This drops the fetch that failed, and the check of the leader's epoch.
    consumer.seek(partition, 0);
    consumer.pause(List.of(partition));
  }

  private void take(TopicPartition partition) {
    TopicBuffer buffer = buffers.get(partition.topic());
    if (buffer != null) {
      assigned.add(partition);
      waiting.put(partition, new Request(buffer.id(), null, false));
    }
  }

  private void release(TopicPartition partition) {
    assigned.remove(partition);
    waiting.remove(partition);
    committer.disown(partition);
    TopicBuffer buffer = buffers.get(partition.topic());
    if (buffer != null) {
      buffers.flush(buffer);
      buffer.positions().remove(partition.partition());
    }
  }

  private void applyPauses(Collection<TopicPartition> partitions) {
    Set<TopicPartition> held = consumer.assignment();
    Map<Boolean, List<TopicPartition>> byReading =
        partitions.stream()
            .filter(held::contains)
            .collect(
                Collectors.partitioningBy(
                    partition ->
                        !storeBehind
                            && assigned.contains(partition)
                            && !waiting.containsKey(partition)));
    consumer.pause(byReading.get(false));
    consumer.resume(byReading.get(true));
  }

  /** Every rebalance revokes all partitions, but most come back, and these keep their buffers. */
  private final class Rebalances implements ConsumerRebalanceListener {
    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
      partitions.forEach(PartitionCopier.this::release);
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> added) {
      Set<TopicPartition> all = consumer.assignment();
      assigned.stream()
          .filter(partition -> !all.contains(partition))
          .toList()
          .forEach(PartitionCopier.this::release);
      for (TopicPartition partition : all) {
        if (!assigned.contains(partition)) {
          take(partition);
        }
        TopicBuffer buffer = buffers.get(partition.topic());
        if (buffer == null || waiting.containsKey(partition)) {
          consumer.seek(partition, 0);
        } else {
          source.seek(partition, buffer.position(partition.partition()));
        }
      }
      applyPauses(all);
    }
  }
}
