package dev.castellan.operator.cluster.operations;

import dev.castellan.core.cluster.ReplicationDefaults;
import dev.castellan.core.operations.ObservedBrokers;
import dev.castellan.core.operations.ObservedNode;
import dev.castellan.core.operations.Quorum;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one cluster's quorum and partitions, the partitions only rarely while it is idle. */
public final class KafkaClusterObserver {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaClusterObserver.class);
  private static final Duration MAX_AGE = Duration.ofMinutes(2);

  /** While idle, reading every partition takes at most one part in this many of the time. */
  private static final int IDLE_PER_READ = 400;

  /** The same while something is awaited. */
  private static final int WAIT_PER_READ = 4;

  /** What Kafka says; null for a part that does not answer. */
  public record Reading(@Nullable Quorum quorum, @Nullable ObservedBrokers brokers) {
    public static final Reading NONE = new Reading(null, null);
  }

  final QuorumClient quorumClient = new QuorumClient();
  final BrokerClient brokerClient = new BrokerClient();

  private final KafkaConnections kafka;
  private final Clock clock;
  private @Nullable ObservedBrokers brokers;
  private Object readWith = List.of();
  private Instant readAt = Instant.EPOCH;
  private Duration cost = Duration.ZERO;
  private boolean idle;

  public KafkaClusterObserver(KafkaConnections kafka, Clock clock) {
    this.kafka = kafka;
    this.clock = clock;
  }

  /** The brokers' part may be that of an earlier call: good enough to wait on, not to act on. */
  public Reading read(KafkaCluster cluster, ClusterNodeMapper pods) {
    List<ObservedNode> nodes = pods.nodes();
    Set<Integer> ids = nodes.stream().map(ObservedNode::id).collect(Collectors.toSet());
    Quorum quorum =
        nodes.stream().anyMatch(node -> node.controller() && node.running())
            ? ask(() -> quorumClient.read(kafka.controllerAdmin(cluster), ids))
            : null;
    if (quorum == null) {
      return Reading.NONE;
    }
    boolean minIsrTrails =
        !Annotations.isTrue(cluster, Annotations.PAUSED)
            && ReplicationDefaults.of(pods.persisted().defaults()).minIsrTrails();
    List<Object> cacheKey =
        List.of(
            nodes,
            ClusterNodeMapper.fingerprint(pods.pods().values()),
            cluster.status().lacksReplicas(),
            minIsrTrails);
    Instant now = clock.instant();
    Duration maxAge =
        Collections.min(List.of(cost.multipliedBy(idle ? IDLE_PER_READ : WAIT_PER_READ), MAX_AGE));
    if (!readWith.equals(cacheKey) || !now.isBefore(readAt.plus(maxAge))) {
      brokers =
          nodes.stream().anyMatch(node -> node.broker() && node.ready())
              ? ask(() -> brokerClient.read(kafka.admin(cluster), nodes, minIsrTrails))
              : null;
      readWith = cacheKey;
      readAt = clock.instant();
      cost = brokers == null ? Duration.ZERO : Duration.between(now, readAt);
    }
    return new Reading(quorum, brokers);
  }

  Reading readAfresh(KafkaCluster cluster, ClusterNodeMapper pods) {
    readAt = Instant.EPOCH;
    return read(cluster, pods);
  }

  /** Says whether the last reconcile found everything in sync and nothing to do. */
  void idle(boolean isIdle) {
    idle = isIdle;
  }

  private static <T> @Nullable T ask(Supplier<T> request) {
    try {
      return request.get();
    } catch (KafkaException | ClusterUnavailableException unavailable) {
      LOG.debug("Kafka does not answer", unavailable);
      return null;
    }
  }
}
