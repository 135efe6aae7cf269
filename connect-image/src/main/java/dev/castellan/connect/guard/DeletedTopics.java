package dev.castellan.connect.guard;

import dev.castellan.core.connect.pod.WorkerPodLayout;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The deleted topics, as the operator lists them. An external cluster would create them again, and
 * so would a managed one for a topic that had no KafkaTopic.
 */
final class DeletedTopics {
  /** Connect makes the classes that need it, so it cannot be handed to them. */
  static final DeletedTopics MOUNTED =
      new DeletedTopics(
          PodPaths.at(WorkerPodLayout.CLUSTER_DIR).resolve(WorkerPodLayout.DELETED_TOPICS));

  private static final long REREAD_NANOS = Duration.ofSeconds(1).toNanos();

  private record Reading(Set<String> topics, long at) {}

  private final Path file;
  private volatile Reading last;

  private DeletedTopics(Path file) {
    this.file = file;
    last = read();
  }

  /** Cheap enough to ask for each record. */
  boolean contains(String topic) {
    if (System.nanoTime() - last.at() > REREAD_NANOS) {
      last = read();
    }
    return last.topics().contains(topic);
  }

  static String refusal(String topic) {
    return "The topic %1$s was deleted, and a connector may not bring it back. Apply a KafkaTopic for it, or run: kubectl castellan release %1$s"
        .formatted(topic);
  }

  private Reading read() {
    return new Reading(
        ConnectorSecrets.read(file).orElse("").lines().collect(Collectors.toSet()),
        System.nanoTime());
  }
}
