package dev.castellan.backup.worker.checkpoint;

import dev.castellan.backup.pod.Threads;
import dev.castellan.backup.store.ParallelRequests;
import dev.castellan.backup.worker.copy.CopyPosition;
import dev.castellan.backup.worker.copy.RangeCopier;
import dev.castellan.backup.worker.copy.WorkerContext;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.CheckpointPlanner;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Brings the topics of a checkpoint up to what the store holds, and has missing objects replaced.
 */
final class ArchiveFollower implements AutoCloseable {
  private static final String REPAIRING = "replace missing objects";

  private final WorkerContext context;
  private final RangeCopier copier;
  private final ProgressReader reader;
  private final ExecutorService repairThread = Threads.pool("repair", 1);
  private final Map<String, Future<Map<Integer, CopyPosition>>> repairs = new ConcurrentHashMap<>();

  ArchiveFollower(WorkerContext context, RangeCopier copier) {
    this.context = context;
    this.copier = copier;
    reader = new ProgressReader(context.archive());
  }

  /** Asks the store only about topics whose committed offsets have moved. */
  void follow(Map<String, ArchivedTopic> topics, Instant now) {
    Map<TopicPartition, OffsetAndMetadata> commits =
        context.kafka().committed(context.settings().group());
    Set<String> existing =
        topics.values().stream()
            .filter(topic -> topic.deletedAt() == null)
            .map(topic -> ArchivedTopic.topicId(topic.id()))
            .collect(Collectors.toSet());
    List<Supplier<ArchivedTopic>> reads = new ArrayList<>();
    for (ArchivedTopic topic : topics.values()) {
      Instant deletedAt = topic.deletedAt();
      if (deletedAt == null) {
        Map<Integer, CopyPosition> ahead = ahead(topic, commits);
        if (!ahead.isEmpty()) {
          reads.add(() -> followExisting(topic, ahead));
        }
      } else if (now.isBefore(deletedAt.plus(context.settings().maxLag()))) {
        reads.add(() -> reader.list(topic));
      } else if (topic.lag() > 0) {
        boolean lost =
            context.settings().includes(topic.name())
                && !existing.contains(ArchivedTopic.topicId(topic.id()));
        reads.add(() -> CheckpointPlanner.withFinalGaps(reader.list(topic), lost, now));
      }
    }
    ParallelRequests.map(reads, ParallelRequests.REQUESTS, Supplier::get)
        .forEach(topic -> topics.put(topic.id(), topic));
    repairs.keySet().removeIf(id -> !existing.contains(ArchivedTopic.topicId(id)));
    if (repairs.isEmpty()) {
      context.problems().clear(REPAIRING);
    }
  }

  @Override
  public void close() {
    repairThread.shutdownNow();
  }

  private Map<Integer, CopyPosition> ahead(
      ArchivedTopic topic, Map<TopicPartition, OffsetAndMetadata> commits) {
    Map<Integer, CopyPosition> ahead = new HashMap<>();
    for (int number = 0; number < topic.partitions().size(); number++) {
      OffsetAndMetadata commit = commits.get(new TopicPartition(topic.name(), number));
      if (commit != null && commit.offset() > topic.partitions().get(number).archived()) {
        int partition = number;
        CopyPosition.committed(commit, context.archive(), topic.id())
            .ifPresent(position -> ahead.put(partition, position));
      }
    }
    return ahead;
  }

  private ArchivedTopic followExisting(ArchivedTopic topic, Map<Integer, CopyPosition> committed) {
    Future<Map<Integer, CopyPosition>> repair = repairs.get(topic.id());
    if (repair != null && !repair.isDone()) {
      return topic;
    }
    repairs.remove(topic.id());
    ArchivedTopic repaired =
        repair == null ? topic : reader.follow(topic, Threads.await(repair)).topic();
    ProgressReader.Progress progress = reader.follow(repaired, committed);
    if (!progress.missing().isEmpty()) {
      repairs.put(topic.id(), repairThread.submit(() -> repair(progress)));
    }
    return progress.topic();
  }

  private Map<Integer, CopyPosition> repair(ProgressReader.Progress progress) {
    Map<Integer, CopyPosition> reached = new HashMap<>();
    context
        .problems()
        .attempt(
            REPAIRING,
            () -> reached.putAll(copier.copy(progress.topic(), progress.missing()).positions()));
    return reached;
  }
}
