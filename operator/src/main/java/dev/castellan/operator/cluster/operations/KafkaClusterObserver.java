package dev.castellan.operator.cluster.operations;

import dev.castellan.core.operations.ObservedBrokers;
import dev.castellan.core.operations.ObservedNode;
import dev.castellan.core.operations.Quorum;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks one cluster's Kafka what the planners need, and spares a cluster that is at rest. */
final class KafkaClusterObserver {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaClusterObserver.class);
  private static final Duration LONGEST_REST = Duration.ofMinutes(2);

  /** At rest, reading every partition takes at most one part in this many of the time. */
  private static final int REST_PER_READ = 400;

  /** The same while something is awaited. */
  private static final int WAIT_PER_READ = 4;

  final QuorumClient quorumClient = new QuorumClient();
  final BrokerClient brokerClient = new BrokerClient();

  private final KafkaConnections kafka;
  private final Clock clock;
  private @Nullable ObservedBrokers brokers;
  private Object readWith = List.of();
  private Instant readAt = Instant.EPOCH;
  private Duration cost = Duration.ZERO;
  private boolean atRest;
  private boolean reused;

  KafkaClusterObserver(KafkaConnections kafka, Clock clock) {
    this.kafka = kafka;
    this.clock = clock;
  }

  @Nullable Quorum quorum(KafkaCluster cluster, List<ObservedNode> nodes) {
    if (nodes.stream().noneMatch(node -> node.controller() && node.running())) {
      return null;
    }
    return ask(
        () ->
            quorumClient.read(
                kafka.controllerAdmin(cluster),
                nodes.stream().map(ObservedNode::id).collect(Collectors.toSet())));
  }

  /**
   * @param circumstances whatever, by changing, makes the last answer worthless
   */
  @Nullable ObservedBrokers brokers(
      KafkaCluster cluster, List<ObservedNode> nodes, boolean minIsrTrails, Object circumstances) {
    Instant now = clock.instant();
    Duration rest =
        Collections.min(
            List.of(cost.multipliedBy(atRest ? REST_PER_READ : WAIT_PER_READ), LONGEST_REST));
    reused = readWith.equals(circumstances) && now.isBefore(readAt.plus(rest));
    if (!reused) {
      boolean reachable = nodes.stream().anyMatch(node -> node.broker() && node.ready());
      brokers =
          reachable
              ? ask(() -> brokerClient.read(kafka.admin(cluster), nodes, minIsrTrails))
              : null;
      readWith = circumstances;
      readAt = clock.instant();
      cost = brokers == null ? Duration.ZERO : Duration.between(now, readAt);
    }
    return brokers;
  }

  /** Says whether the last look found everything in sync and nothing to do. */
  void atRest(boolean resting) {
    atRest = resting;
  }

  /** If the last answer about the brokers was a remembered one, forgets it and says so. */
  boolean dropIfReused() {
    if (reused) {
      readAt = Instant.EPOCH;
    }
    return reused;
  }

  private static <T> @Nullable T ask(Supplier<T> question) {
    try {
      return question.get();
    } catch (KafkaException | ClusterUnavailableException silent) {
      LOG.debug("Kafka does not answer", silent);
      return null;
    }
  }
}
