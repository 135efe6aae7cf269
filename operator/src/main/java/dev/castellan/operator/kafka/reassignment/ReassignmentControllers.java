package dev.castellan.operator.kafka.reassignment;

import dev.castellan.core.thread.DaemonThreads;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.reassignment.ReassignmentService.Progress;
import dev.castellan.operator.kafka.reassignment.ReassignmentService.Request;
import dev.castellan.operator.kubernetes.LeaderLease;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Gives each cluster one controller, so that a slow or dead cluster holds up no other. */
public final class ReassignmentControllers implements ReassignmentService, AutoCloseable {
  private final Clock clock;
  private final LeaderLease lease;
  private final KafkaConnections kafka;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(DaemonThreads.daemons("reassignments"));
  private final Map<String, ReassignmentController> byUid = new HashMap<>();

  public ReassignmentControllers(Clock clock, LeaderLease lease, KafkaConnections kafka) {
    this.clock = clock;
    this.lease = lease;
    this.kafka = kafka;
  }

  @Override
  public synchronized Map<String, Progress> reassignTopics(
      KafkaCluster cluster,
      Map<String, Request> requests,
      Map<String, List<List<Integer>>> assignments) {
    return controller(cluster).reassignTopics(cluster, requests, assignments);
  }

  @Override
  public synchronized Progress drainAndRebalance(
      KafkaCluster cluster,
      Set<Integer> leaving,
      @Nullable String rebalance,
      Map<String, Integer> internalFactors) {
    return controller(cluster)
        .drainAndRebalance(
            cluster,
            new ReassignmentRequests.Spread(
                Set.copyOf(leaving), rebalance, Map.copyOf(internalFactors)));
  }

  @Override
  public synchronized Optional<Map<String, List<List<Integer>>>> assignments(KafkaCluster cluster) {
    return controller(cluster).assignments();
  }

  @Override
  public synchronized Map<TopicPartition, Long> recentTraffic(KafkaCluster cluster) {
    return controller(cluster).recentTraffic();
  }

  private ReassignmentController controller(KafkaCluster cluster) {
    String uid = cluster.getMetadata().getUid();
    byUid
        .entrySet()
        .removeIf(other -> !other.getKey().equals(uid) && other.getValue().disposable());
    return byUid.computeIfAbsent(
        uid, key -> new ReassignmentController(clock, lease, kafka, threads, cluster));
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
