package dev.castellan.operator;

import dev.castellan.operator.cluster.Clusters;
import dev.castellan.operator.cluster.access.ManagedAccess;
import dev.castellan.operator.cluster.operations.StepwiseOperations;
import dev.castellan.operator.kafka.connect.SecretConnections;
import dev.castellan.operator.kafka.reassign.ThrottledReassignments;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.query.Queries;
import dev.castellan.operator.topic.Topics;
import dev.castellan.operator.user.Users;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.health.InformerHealthIndicator;
import io.javaoperatorsdk.operator.health.InformerWrappingEventSourceHealthIndicator;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Builds the features over their shared parts, and starts and stops them together. */
final class Wiring implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Wiring.class);

  private final Operator operator;

  /** Closed last first. */
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  Wiring(Kube kube) {
    operator = kube.newOperator();
    parts.push(kube);
    SecretConnections kafka = new SecretConnections(kube);
    parts.push(kafka);
    ThrottledReassignments reassignments = new ThrottledReassignments(kube, kafka);
    parts.push(reassignments);
    parts.push(Topics.start(kube, kafka, reassignments));
    parts.push(
        Clusters.register(
            operator,
            kube,
            kafka,
            new ManagedAccess(kube),
            new StepwiseOperations(kube, kafka, reassignments)));
    parts.push(Users.start(kube, kafka));
    parts.push(Queries.register(operator, kube, kafka, reassignments));
  }

  void start() {
    operator.start();
  }

  /**
   * The SDK's controllers with an informer that has stopped. One that still retries is not among
   * them.
   */
  List<String> stoppedInformers() {
    List<String> stopped = new ArrayList<>();
    operator
        .getRuntimeInfo()
        .unhealthyInformerWrappingEventSourceHealthIndicator()
        .forEach(
            (controller, sources) -> {
              for (InformerWrappingEventSourceHealthIndicator<?> source : sources.values()) {
                if (!source.informerHealthIndicators().values().stream()
                    .allMatch(InformerHealthIndicator::isRunning)) {
                  stopped.add(controller);
                }
              }
            });
    return stopped;
  }

  @Override
  public void close() {
    operator.stop();
    for (AutoCloseable part : parts) {
      try {
        part.close();
      } catch (Exception failure) {
        LOG.warn("Could not stop {}", part.getClass().getSimpleName(), failure);
      }
    }
  }
}
