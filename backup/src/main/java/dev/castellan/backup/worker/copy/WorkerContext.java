package dev.castellan.backup.worker.copy;

import dev.castellan.backup.archive.ClusterArchive;
import dev.castellan.core.backup.WorkerSettings;
import java.util.Map;

/**
 * What the parts of a worker share while it is connected to one cluster.
 *
 * @param connection the settings with which Kafka's clients connect
 * @param bufferBytes the limit of the records being collected, and that of the objects being
 *     uploaded
 */
public record WorkerContext(
    WorkerSettings settings,
    String pod,
    Map<String, String> connection,
    long bufferBytes,
    KafkaReader kafka,
    ClusterArchive archive,
    TopicWatcher topics,
    WorkerFailures problems) {

  /** Leaves the credentials out. */
  @Override
  public String toString() {
    return pod;
  }
}
