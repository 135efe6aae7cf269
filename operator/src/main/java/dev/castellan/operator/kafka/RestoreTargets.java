package dev.castellan.operator.kafka;

import dev.castellan.crds.cluster.KafkaCluster;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Makes topics ready for a restore, and gives them back to their clients afterwards. Both calls are
 * safe to repeat. A future fails while the cluster cannot be reached.
 */
public interface RestoreTargets {
  /** A KafkaRestore. */
  record RestoreId(String namespace, String name, String uid) {}

  /**
   * A topic to restore into.
   *
   * @param replicationFactor for a topic that is created; capped at the number of brokers
   * @param settings for a topic that is created
   * @param named the restore asks for it by name, and so may bring a deleted name back
   */
  record Target(
      String topic,
      int partitions,
      int replicationFactor,
      Map<String, String> settings,
      boolean named) {}

  /** How far the targets are. */
  sealed interface Preparation {}

  /** Every target exists, has its settings, and is closed to clients. */
  record Prepared() implements Preparation {}

  /** It goes ahead by itself; ask again. */
  record Waiting(String message) implements Preparation {}

  /** A person has to act first. */
  record Refused(String message) implements Preparation {}

  CompletableFuture<Preparation> prepare(
      KafkaCluster cluster, RestoreId restore, List<Target> targets);

  /** Call it once the restore's process writes no more. Retention stays suspended for a day. */
  CompletableFuture<Void> release(KafkaCluster cluster, RestoreId restore);
}
