package dev.castellan.backup.worker.checkpoint;

import dev.castellan.backup.archive.Archives;
import dev.castellan.backup.archive.ClusterArchive;
import dev.castellan.backup.pod.Threads;
import dev.castellan.backup.worker.copy.WorkerContext;
import dev.castellan.backup.worker.copy.WorkerFailures;
import dev.castellan.core.backup.WorkerApi.Outcome;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Erases the archives of deleted topics, and answers at once how far that is. */
final class ArchiveEraser implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ArchiveEraser.class);

  /** The id becomes a prefix of keys, so anything shorter would match other topics. */
  private static final Pattern TOPIC_ID = Pattern.compile("[A-Za-z0-9_-]{22}");

  private static final Outcome RUNNING = Outcome.waiting("Its objects are being deleted.");

  private final WorkerContext context;
  private final Archives archives;
  private final CheckpointWriter checkpoints;
  private final ExecutorService threads = Threads.pool("erase", 2);
  private final Map<String, Outcome> outcomes = new ConcurrentHashMap<>();
  private final Set<String> running = ConcurrentHashMap.newKeySet();

  ArchiveEraser(WorkerContext context, Archives archives, CheckpointWriter checkpoints) {
    this.context = context;
    this.archives = archives;
    this.checkpoints = checkpoints;
  }

  Outcome ask(String topicId) {
    if (!TOPIC_ID.matcher(topicId).matches()) {
      return Outcome.waiting("\"" + topicId + "\" is not a topic id.");
    }
    Outcome last = outcomes.getOrDefault(topicId, RUNNING);
    if (!last.done() && running.add(topicId)) {
      threads.execute(
          () -> {
            outcomes.put(topicId, erase(topicId));
            running.remove(topicId);
          });
    }
    return last;
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private Outcome erase(String topicId) {
    try {
      if (!context.kafka().isUnknown(topicId)) {
        return Outcome.waiting("Kafka has not confirmed that the topic is deleted.");
      }
      // Another cluster that shares the destination may still have the topic.
      for (String clusterId : archives.clusterIds()) {
        ClusterArchive other = archives.cluster(clusterId);
        if (!clusterId.equals(context.archive().clusterId()) && other.hasObjects(topicId)) {
          return Outcome.waiting(
              "Its archive belongs to another cluster. Delete "
                  + other.topic(topicId).url("")
                  + " with an S3 tool.");
        }
      }
      context.archive().erase(topicId);
      checkpoints.erased(topicId);
      LOG.info("Erased the archive of the topic id {}.", topicId);
      return Outcome.DONE;
    } catch (RuntimeException failure) {
      return Outcome.waiting(WorkerFailures.describe("erase it", failure));
    }
  }
}
