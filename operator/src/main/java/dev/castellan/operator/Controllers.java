package dev.castellan.operator;

import dev.castellan.operator.cluster.ClusterFeature;
import dev.castellan.operator.cluster.access.ClusterAccessReconciler;
import dev.castellan.operator.cluster.operations.OperationReconcilers;
import dev.castellan.operator.kafka.client.SecretKafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kafka.reassignment.ReassignmentControllers;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.query.QueryReconciler;
import dev.castellan.operator.topic.TopicFeature;
import dev.castellan.operator.user.UserFeature;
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
final class Controllers implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Controllers.class);

  private final Operator operator;

  /** Closed last first. */
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  Controllers(Kube kube) {
    operator = kube.newOperator();
    parts.push(kube);
    SecretKafkaConnections kafka = new SecretKafkaConnections(kube);
    parts.push(kafka);
    ReassignmentControllers reassignments = new ReassignmentControllers(kube, kafka);
    parts.push(reassignments);
    MarkerCaches markers = new MarkerCaches(kube.clusters(), kafka);
    parts.push(TopicFeature.start(kube, kafka, markers, reassignments));
    parts.push(
        ClusterFeature.register(
            operator,
            kube,
            kafka,
            new ClusterAccessReconciler(kube),
            new OperationReconcilers(kube, kafka, reassignments)));
    parts.push(
        UserFeature.start(
            kube.client(),
            kube.settings(),
            kube.clock(),
            kube.meters(),
            kube.informers(),
            kube.clusters(),
            kube.topics(),
            kube.namespaces(),
            kube.writes(),
            kube.status(),
            kube.events(),
            kafka,
            markers));
    parts.push(QueryReconciler.register(operator, kube, kafka, reassignments));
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
