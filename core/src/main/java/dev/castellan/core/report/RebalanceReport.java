package dev.castellan.core.report;

import dev.castellan.core.placement.PlacementBroker;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.placement.PlacementPlan;
import dev.castellan.core.placement.ReplicaLayout;
import dev.castellan.crds.ClusterRef;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What a rebalance would move.
 *
 * @param moves the first of {@code moveCount}, those that copy most first
 * @param bytes how much would be copied
 * @param elections partitions that stay in place and get their preferred leader
 * @param throttle bytes per broker and second; null for none
 * @param seconds what the busiest broker needs to send or receive its copies at the throttle
 * @param gaps what is not known
 */
public record RebalanceReport(
    ClusterRef cluster,
    List<Shift> brokers,
    List<PartitionMove> moves,
    int moveCount,
    long bytes,
    int elections,
    @Nullable Long throttle,
    @Nullable Long seconds,
    List<String> gaps) {
  private static final int MOST_MOVES = 1_000;

  /**
   * One broker, before and after.
   *
   * @param leaders preferred ones
   * @param capacity the size of its disk, if known
   * @param traffic the bytes per second of the partitions that it leads, if known
   */
  public record Shift(
      int id,
      int replicas,
      int replicasAfter,
      int leaders,
      int leadersAfter,
      long bytes,
      long bytesAfter,
      @Nullable Long capacity,
      @Nullable Long traffic,
      @Nullable Long trafficAfter) {}

  /**
   * One partition's replicas, before and after.
   *
   * @param bytes how much would be copied
   */
  public record PartitionMove(
      String topic, int partition, List<Integer> from, List<Integer> to, long bytes) {}

  /** What one broker holds. */
  private static final class Load {
    int replicas;
    int leaders;
    long bytes;
    long traffic;
  }

  public static RebalanceReport of(
      ClusterRef cluster,
      ReplicaLayout layout,
      PlacementPlan plan,
      OptionalLong throttle,
      boolean trafficKnown) {
    List<PartitionMove> moves =
        plan.moves().stream()
            .map(
                move ->
                    new PartitionMove(
                        move.partition().topic(),
                        move.partition().state().id(),
                        move.partition().replicas(),
                        move.target(),
                        move.partition().bytes() * move.copies().size()))
            .sorted(Comparator.comparingLong(PartitionMove::bytes).reversed())
            .toList();
    Long rate = throttle.isPresent() ? throttle.getAsLong() : null;
    return new RebalanceReport(
        cluster,
        shifts(layout, plan, trafficKnown),
        moves.stream().limit(MOST_MOVES).toList(),
        moves.size(),
        moves.stream().mapToLong(PartitionMove::bytes).sum(),
        plan.elections().size(),
        rate,
        rate == null ? null : (long) Math.ceil((double) busiestTransfer(plan) / rate),
        trafficKnown
            ? List.of()
            : List.of(
                "the traffic, so it is not balanced. A broker gave no rates: it has just started, or still runs an older image."));
  }

  private static List<Shift> shifts(
      ReplicaLayout layout, PlacementPlan plan, boolean trafficKnown) {
    Map<TopicPartition, List<Integer>> targets = new HashMap<>();
    plan.moves().forEach(move -> targets.put(move.partition().id(), move.target()));
    Map<Integer, Load> before = new HashMap<>();
    Map<Integer, Load> after = new HashMap<>();
    for (PlacementPartition partition : layout.partitions()) {
      List<Integer> now = partition.state().target();
      List<Integer> then = targets.getOrDefault(partition.id(), now);
      Integer leader = partition.leader();
      add(before, partition, now, leader == null ? now.get(0) : leader);
      add(after, partition, then, then.get(0));
    }
    return layout.brokers().stream()
        .sorted(Comparator.comparingInt(PlacementBroker::id))
        .map(
            broker -> {
              Load was = load(before, broker.id());
              Load will = load(after, broker.id());
              return new Shift(
                  broker.id(),
                  was.replicas,
                  will.replicas,
                  was.leaders,
                  will.leaders,
                  was.bytes,
                  will.bytes,
                  broker.capacity() > 0 ? broker.capacity() : null,
                  trafficKnown ? was.traffic : null,
                  trafficKnown ? will.traffic : null);
            })
        .toList();
  }

  private static void add(
      Map<Integer, Load> loads, PlacementPartition partition, List<Integer> replicas, int leader) {
    for (int broker : replicas) {
      load(loads, broker).replicas++;
      load(loads, broker).bytes += partition.bytes();
    }
    load(loads, replicas.get(0)).leaders++;
    load(loads, leader).traffic += partition.traffic();
  }

  private static Load load(Map<Integer, Load> loads, int broker) {
    return loads.computeIfAbsent(broker, id -> new Load());
  }

  /** Kafka throttles what a broker sends and what it receives apart, and the leader sends. */
  private static long busiestTransfer(PlacementPlan plan) {
    Map<Integer, Long> sent = new HashMap<>();
    Map<Integer, Long> received = new HashMap<>();
    for (var move : plan.moves()) {
      PlacementPartition partition = move.partition();
      for (int broker : move.copies()) {
        received.merge(broker, partition.bytes(), Long::sum);
        sent.merge(partition.leader(), partition.bytes(), Long::sum);
      }
    }
    return Stream.concat(sent.values().stream(), received.values().stream())
        .max(Comparator.naturalOrder())
        .orElse(0L);
  }
}
