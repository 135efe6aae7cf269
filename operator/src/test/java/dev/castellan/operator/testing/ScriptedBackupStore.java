package dev.castellan.operator.testing;

import dev.castellan.core.report.BackupReport.Archive;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.BackupStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** A backup that holds exactly as much as a test says, which real workers cannot be made to do. */
public final class ScriptedBackupStore implements BackupStore {
  public final List<Archive> archives = new CopyOnWriteArrayList<>();

  /** By topic name, the offset up to which every partition is held. */
  public final Map<String, Long> held = new ConcurrentHashMap<>();

  @Override
  public CompletableFuture<Map<String, String>> missing(
      KafkaCluster cluster, List<TopicEnds> topics) {
    return CompletableFuture.completedFuture(
        topics.stream()
            .filter(topic -> end(topic) > held.getOrDefault(topic.topic(), 0L))
            .collect(
                Collectors.toMap(
                    TopicEnds::topicId, topic -> "It lacks offset " + (end(topic) - 1) + ".")));
  }

  private static long end(TopicEnds topic) {
    return topic.endOffsets().values().stream().max(Long::compare).orElse(0L);
  }

  @Override
  public CompletableFuture<Catalog> catalog(KafkaCluster cluster) {
    return CompletableFuture.completedFuture(new Catalog(List.copyOf(archives), List.of()));
  }

  @Override
  public CompletableFuture<Void> erase(KafkaCluster cluster, String topicId) {
    archives.removeIf(archive -> archive.topicId().equals(topicId));
    return CompletableFuture.completedFuture(null);
  }
}
