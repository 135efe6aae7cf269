package dev.castellan.operator.kafka.guard;

import dev.castellan.core.marker.ChangeReport;
import dev.castellan.core.marker.Marker.Blocked;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows what clients do on one cluster. Alterations, deletions and creations are authorized on
 * whichever controller is active, so it asks them all. One thread polls; any may read.
 */
public final class GuardActivityPoller {
  private static final Logger LOG = LoggerFactory.getLogger(GuardActivityPoller.class);
  private static final Duration QUORUM_TTL = Duration.ofSeconds(30);
  private static final int QUORUM_TIMEOUT_MS = 5_000;

  /** A broker may serve the old value for a moment, so a topic is named for this long. */
  private static final Duration RECENT = Duration.ofSeconds(6);

  /** A poll that takes longer waits for a node that has hung, which is a change in itself. */
  private static final Duration OVERDUE = Duration.ofSeconds(2);

  private final KafkaConnections connections;
  private final GuardClient guards;
  private final Map<Integer, ChangeReport> reports = new TreeMap<>();
  private final Map<String, Instant> altered = new HashMap<>();
  private volatile Map<Integer, String> controllers = Map.of();
  private Instant quorumReadAt = Instant.EPOCH;
  private final AtomicLong metadataChanges = new AtomicLong();
  private volatile Instant overdueAt = Instant.MAX;
  private volatile List<Blocked> blocked = List.of();
  private volatile String markerVersion = "";

  public GuardActivityPoller(KafkaConnections connections) {
    this.connections = connections;
    this.guards = new GuardClient(connections);
  }

  /**
   * Asks the guards, and returns the topics whose settings anyone but the operator altered since
   * the last call, or shortly before. Empty if some may be missing (on the first call, after a
   * controller's restart, or when a guard does not answer): then read the settings of all.
   */
  public synchronized Optional<Set<String>> poll(KafkaCluster cluster) {
    overdueAt = Instant.now().plus(OVERDUE);
    try {
      boolean complete = askControllers(cluster);
      Set<String> topics = new HashSet<>(altered.keySet());
      altered.values().removeIf(at -> at.plus(RECENT).isBefore(Instant.now()));
      return complete ? Optional.of(topics) : Optional.empty();
    } catch (KafkaException | ClusterUnavailableException e) {
      LOG.debug("Cannot find the controllers", e);
      metadataChanges.incrementAndGet();
      return Optional.empty();
    } finally {
      overdueAt = Instant.MAX;
    }
  }

  /** Grows with each change of the cluster's metadata, and whenever that cannot be told. */
  public long metadataChanges() {
    return metadataChanges.addAndGet(Instant.now().isAfter(overdueAt) ? 1 : 0);
  }

  /** The host of each controller by node id, as of the last poll. */
  public Map<Integer, String> controllers() {
    return controllers;
  }

  /** The refused creations that had no marker at the last poll. */
  public List<Blocked> blocked() {
    return blocked;
  }

  /** Changes when a guard may have written markers of its own. */
  public String markerVersion() {
    return markerVersion;
  }

  private boolean askControllers(KafkaCluster cluster) {
    if (quorumReadAt.plus(QUORUM_TTL).isBefore(Instant.now())) {
      findActive(cluster);
    }
    Map<Integer, CompletableFuture<ChangeReport>> asked = new HashMap<>();
    controllers.forEach(
        (id, host) -> {
          ChangeReport last = reports.get(id);
          asked.put(id, guards.changes(cluster, host, id, last == null ? null : last.cursor()));
        });
    Map<Integer, ChangeReport> answers = GuardClient.answers(asked);
    boolean complete = true;
    long changes = 0;
    for (var answer : answers.entrySet()) {
      ChangeReport report = answer.getValue();
      ChangeReport last = reports.put(answer.getKey(), report);
      if (last != null) {
        changes = Math.max(changes, report.metadataChanges() - last.metadataChanges());
      }
      report.altered().forEach(topic -> altered.put(topic, Instant.now()));
      complete &= report.complete();
    }
    Set<Integer> silent = new HashSet<>(asked.keySet());
    silent.removeAll(answers.keySet());
    // A standby alters nothing, but it takes a fresh look to know that it still is one.
    complete &=
        silent.isEmpty() || findActive(cluster).filter(id -> !silent.contains(id)).isPresent();
    metadataChanges.addAndGet(complete ? changes : Math.max(1, changes));
    blocked = reports.values().stream().flatMap(r -> r.blocked().stream()).distinct().toList();
    markerVersion = reports.values().stream().map(ChangeReport::markerVersion).toList().toString();
    return complete;
  }

  /** The question may go to a broker that is down; the controllers known so far are then asked. */
  private Optional<Integer> findActive(KafkaCluster cluster) {
    try {
      return Optional.of(readQuorum(cluster).leaderId());
    } catch (KafkaException unanswered) {
      if (controllers.isEmpty()) {
        throw unanswered;
      }
      return Optional.empty();
    }
  }

  private QuorumInfo readQuorum(KafkaCluster cluster) {
    QuorumInfo quorum =
        KafkaFutures.await(
            new KafkaAdmin(connections.admin(cluster), QUORUM_TIMEOUT_MS).describeQuorum());
    Map<Integer, String> hosts = new HashMap<>();
    quorum
        .nodes()
        .forEach(
            (id, node) ->
                node.endpoints().stream().findFirst().ifPresent(at -> hosts.put(id, at.host())));
    controllers = Map.copyOf(hosts);
    reports.keySet().retainAll(hosts.keySet());
    quorumReadAt = Instant.now();
    return quorum;
  }
}
