package dev.castellan.operator.kafka.reassignment;

import dev.castellan.core.placement.PlacementGoal;
import dev.castellan.crds.cluster.KafkaCluster;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * The one way to move replicas. No call blocks: each states what is wanted now and returns what the
 * cluster's reassignment controller last saw, so callers repeat it on every pass. The reassignment
 * controller stops starting batches when the calls stop.
 */
public interface ReassignmentService {
  /** A goal for one topic. It lapses if the name comes to stand for another id. */
  record Request(Uuid topicId, PlacementGoal goal) {}

  /**
   * How far some work has come.
   *
   * @param moving partitions that are being copied now
   * @param remaining partitions not yet where they belong, the moving ones included
   * @param waitingFor what keeps the other partitions from moving, as a sentence for status
   * @param stalled whether Kafka refuses the moves, so that a person must act; waitingFor says how
   */
  record Progress(
      boolean done, int moving, int remaining, @Nullable String waitingFor, boolean stalled) {
    /** The reassignment controller has not looked at this work yet. */
    public static final Progress PENDING = new Progress(false, 0, 0, null, false);
  }

  /**
   * Replaces the goals of a cluster's topics. Call it on every pass, also with no requests: that
   * costs nothing, and is what removes the throttles that a crash left behind.
   *
   * @param requests by topic name: each topic whose replicas differ from its spec, or whose last
   *     progress was not done. A changed goal turns back the moves that no longer serve it.
   * @param assignments by topic name: every declared assignment, met or not. Rebalances and drains
   *     leave these topics alone, and do not start before the first call.
   * @return progress for each request
   */
  Map<String, Progress> reassignTopics(
      KafkaCluster cluster,
      Map<String, Request> requests,
      Map<String, List<List<Integer>>> assignments);

  /**
   * Replaces the work that concerns a whole cluster.
   *
   * @param leaving the brokers to empty
   * @param rebalance names the rebalance that is asked for, or null for none
   * @param internalFactors the replication factors to move internal topics to, by topic
   */
  Progress drainAndRebalance(
      KafkaCluster cluster,
      Set<Integer> leaving,
      @Nullable String rebalance,
      Map<String, Integer> internalFactors);

  /** The assignments last given to {@link #reassignTopics}; empty before the first call. */
  Optional<Map<String, List<List<Integer>>>> assignments(KafkaCluster cluster);

  /**
   * The partitions' bytes per second that the last rebalance went by, while its moves still disturb
   * what {@link LeaderTrafficReader} would read; empty otherwise.
   */
  Map<TopicPartition, Long> recentTraffic(KafkaCluster cluster);
}
