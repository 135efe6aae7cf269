package dev.castellan.operator.kafka.reassign;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.kube.Threads;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Gives each cluster one executor, so that a slow or dead cluster holds up no other. */
public final class ThrottledReassignments implements Reassignments, AutoCloseable {
  private final Kube kube;
  private final KafkaConnections kafka;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(Threads.daemons("reassignments"));
  private final Map<String, ClusterExecutor> byUid = new HashMap<>();

  public ThrottledReassignments(Kube kube, KafkaConnections kafka) {
    this.kube = kube;
    this.kafka = kafka;
  }

  @Override
  public synchronized Map<String, Progress> place(
      KafkaCluster cluster,
      Map<String, Request> requests,
      Map<String, List<List<Integer>>> assignments) {
    return executor(cluster).place(cluster, requests, assignments);
  }

  @Override
  public synchronized Progress spread(
      KafkaCluster cluster,
      Set<Integer> leaving,
      @Nullable String rebalance,
      Map<String, Integer> internalFactors) {
    return executor(cluster)
        .spread(
            cluster, new Work.Spread(Set.copyOf(leaving), rebalance, Map.copyOf(internalFactors)));
  }

  @Override
  public synchronized Optional<Map<String, List<List<Integer>>>> assignments(KafkaCluster cluster) {
    return executor(cluster).assignments();
  }

  private ClusterExecutor executor(KafkaCluster cluster) {
    String uid = cluster.getMetadata().getUid();
    byUid
        .entrySet()
        .removeIf(other -> !other.getKey().equals(uid) && other.getValue().disposable());
    return byUid.computeIfAbsent(uid, key -> new ClusterExecutor(kube, kafka, threads, cluster));
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
