package dev.castellan.operator.kafka.guard;

import dev.castellan.core.marker.ChangeRefusal;
import dev.castellan.core.marker.RefusalReport;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Collects the changes that one cluster's guards refused. It never waits. For one thread. */
public final class GuardRefusalPoller {
  private static final Logger LOG = LoggerFactory.getLogger(GuardRefusalPoller.class);

  private final GuardClient guards;
  private final Map<Integer, CompletableFuture<RefusalReport>> asked = new HashMap<>();
  private final Map<Integer, String> cursors = new HashMap<>();

  public GuardRefusalPoller(KafkaConnections connections) {
    guards = new GuardClient(connections);
  }

  /**
   * Returns the answers that have come since the last call, and asks again.
   *
   * @param nodes the host of each broker and controller, by node id
   */
  public List<ChangeRefusal> poll(KafkaCluster cluster, Map<Integer, String> nodes) {
    List<ChangeRefusal> refusals = new ArrayList<>();
    for (int id : List.copyOf(asked.keySet())) {
      CompletableFuture<RefusalReport> answer = asked.get(id);
      if (answer != null && answer.isDone()) {
        asked.remove(id);
        try {
          RefusalReport report = answer.join();
          refusals.addAll(report.refusals());
          cursors.put(id, report.cursor());
        } catch (CompletionException e) {
          // Also the guard of release 0.1.0, which answers 404.
          LOG.debug("The guard of node {} names no refusals", id, e);
        }
      }
    }
    try {
      nodes.forEach(
          (id, host) ->
              asked.computeIfAbsent(
                  id, absent -> guards.refusals(cluster, host, id, cursors.get(id))));
    } catch (ClusterUnavailableException e) {
      LOG.debug("Cannot ask the guards", e);
    }
    return refusals;
  }
}
