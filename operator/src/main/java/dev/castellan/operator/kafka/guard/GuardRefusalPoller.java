package dev.castellan.operator.kafka.guard;

import dev.castellan.core.marker.ChangeRefusal;
import dev.castellan.core.marker.RefusalReport;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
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
    Map<Integer, CompletableFuture<RefusalReport>> done = new HashMap<>(asked);
    done.values().removeIf(answer -> !answer.isDone());
    asked.keySet().removeAll(done.keySet());
    // The guard of release 0.1.0 answers 404, and so is left out.
    Map<Integer, RefusalReport> reports = GuardClient.answers(done);
    reports.forEach((id, report) -> cursors.put(id, report.cursor()));
    try {
      nodes.forEach(
          (id, host) ->
              asked.computeIfAbsent(
                  id, absent -> guards.refusals(cluster, host, id, cursors.get(id))));
    } catch (ClusterUnavailableException e) {
      LOG.debug("Cannot ask the guards", e);
    }
    return reports.values().stream().flatMap(report -> report.refusals().stream()).toList();
  }
}
