package dev.castellan.core.report;

import dev.castellan.core.placement.PlacementBroker;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.placement.PlacementPlan;
import dev.castellan.core.placement.ReplicaLayout;
import dev.castellan.crds.ClusterRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/**
 * What a rebalance would move.
 *
 * @param moves the first of {@code moveCount}
 * @param bytes how much would be copied
 * @param elections partitions that stay in place and get their preferred leader
 */
public record RebalanceReport(
    ClusterRef cluster,
    List<Shift> brokers,
    List<PartitionMove> moves,
    int moveCount,
    long bytes,
    int elections) {
  private static final int MOST_MOVES = 1_000;

  public static RebalanceReport of(ClusterRef cluster, ReplicaLayout layout, PlacementPlan plan) {
    Map<TopicPartition, List<Integer>> before = new HashMap<>();
    layout.partitions().forEach(one -> before.put(one.id(), one.state().target()));
    Map<TopicPartition, List<Integer>> after = new HashMap<>(before);
    plan.moves().forEach(move -> after.put(move.partition().id(), move.target()));
    return new RebalanceReport(
        cluster,
        layout.brokers().stream()
            .map(PlacementBroker::id)
            .sorted()
            .map(
                id ->
                    new Shift(
                        id,
                        count(before, nodes -> nodes.contains(id)),
                        count(after, nodes -> nodes.contains(id)),
                        count(before, nodes -> nodes.indexOf(id) == 0),
                        count(after, nodes -> nodes.indexOf(id) == 0)))
            .toList(),
        plan.moves().stream()
            .limit(MOST_MOVES)
            .map(move -> PartitionMove.of(move.partition(), move.target()))
            .toList(),
        plan.moves().size(),
        plan.moves().stream()
            .mapToLong(move -> move.partition().bytes() * move.copies().size())
            .sum(),
        plan.elections().size());
  }

  private static int count(
      Map<TopicPartition, List<Integer>> replicas, Predicate<List<Integer>> test) {
    return (int) replicas.values().stream().filter(test).count();
  }

  /** One broker's replicas and preferred leaders, before and after. */
  public record Shift(int id, int replicas, int replicasAfter, int leaders, int leadersAfter) {}

  /** One partition's replicas, before and after. */
  public record PartitionMove(String topic, int partition, List<Integer> from, List<Integer> to) {
    static PartitionMove of(PlacementPartition now, List<Integer> target) {
      return new PartitionMove(now.topic(), now.state().id(), now.replicas(), target);
    }
  }
}
