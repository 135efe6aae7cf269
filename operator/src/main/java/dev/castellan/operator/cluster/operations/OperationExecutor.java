package dev.castellan.operator.cluster.operations;

import dev.castellan.core.operations.ClusterOperation;
import dev.castellan.core.operations.ObservedBrokers;
import dev.castellan.core.operations.ObservedNode;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.operations.ClusterOperationRunner.Input;
import dev.castellan.operator.cluster.resources.ClusterResourceBuilder;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kubernetes.Kube;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Carries out one cluster's steps, after a last check that they still rest on the truth. */
final class OperationExecutor {
  /** A broker tells the controller of its cordon with its next heartbeat, due within 2 s. */
  private static final Duration CORDON_TAKES = Duration.ofSeconds(5);

  private final Kube kube;
  private final KafkaConnections kafka;
  private final KafkaClusterObserver observer;
  private final OperationEventRecorder events;
  private Instant cordonInForceAt;
  private boolean warned;

  OperationExecutor(
      Kube kube,
      KafkaConnections kafka,
      KafkaClusterObserver observer,
      OperationEventRecorder events) {
    this.kube = kube;
    this.kafka = kafka;
    this.observer = observer;
    this.events = events;
    // The process before this one may have cordoned a broker as its last act.
    cordonInForceAt = kube.clock().instant().plus(CORDON_TAKES);
  }

  /** Whether the step was taken. If not, the next pass plans afresh. */
  boolean take(Input input, ClusterOperation step, @Nullable ObservedBrokers brokers) {
    KafkaCluster cluster = input.cluster();
    if (step instanceof ClusterOperation.Shrink
        && kube.clock().instant().isBefore(cordonInForceAt)) {
      return false;
    }
    // The caller closes the budget after this pass, so such a step is taken in a later one.
    if (takesANodeAway(step) && allowsEvictions(cluster)) {
      return false;
    }
    if (step instanceof ClusterOperation.Restart restart
        && restart.node().broker()
        && brokers != null
        && !warned) {
      Set<String> topics =
          brokers.partitions().stream().map(PlacementPartition::topic).collect(Collectors.toSet());
      events.warnOfNoSpareReplica(
          cluster, brokers.partitions(), BrokerClient.minIsr(kafka.admin(cluster), topics));
      warned = true;
      // That read can take a while, and the plan is now as old.
      return false;
    }
    // Reading Kafka took a while, in which a pod may have crashed or been evicted.
    List<Pod> pods = livePods(cluster);
    // A new voter need not be ready, and its pod often turns so just now.
    boolean same =
        step instanceof ClusterOperation.AddVoter
            ? PodObserver.running(pods).equals(PodObserver.running(input.pods()))
            : PodObserver.fingerprint(pods).equals(PodObserver.fingerprint(input.pods()));
    if (!same || !kube.leadership().confirm()) {
      return false;
    }
    if (step instanceof ClusterOperation.AddVoter add) {
      observer.quorumClient.add(kafka.controllerAdmin(cluster), add.replica());
    } else if (step instanceof ClusterOperation.RemoveVoter remove) {
      observer.quorumClient.remove(kafka.controllerAdmin(cluster), remove.replica());
    } else if (step instanceof ClusterOperation.Restart restart) {
      delete(pods, restart.node());
    } else if (step instanceof ClusterOperation.SetMinIsr set) {
      observer.brokerClient.setMinIsr(kafka.admin(cluster), set.topic(), set.replicas());
    } else if (step instanceof ClusterOperation.Cordon cordon) {
      observer.brokerClient.cordon(kafka.admin(cluster), cordon.broker(), cordon.on());
      cordonInForceAt = kube.clock().instant().plus(CORDON_TAKES);
    } else if (step instanceof ClusterOperation.Unregister gone && gone.controller()) {
      observer.quorumClient.unregister(kafka.controllerAdmin(cluster), gone.id());
    } else if (step instanceof ClusterOperation.Unregister gone) {
      observer.brokerClient.unregister(kafka.admin(cluster), gone.id());
    } else if (!(step instanceof ClusterOperation.Shrink)) {
      // The caller shrinks a pool, with the StatefulSet's other changes.
      throw new IllegalStateException("No way to carry out " + step);
    }
    events.took(cluster, step);
    return true;
  }

  /** Lets the next roll warn again. */
  void rollEnded() {
    warned = false;
  }

  List<Pod> livePods(KafkaCluster cluster) {
    return kube.client()
        .pods()
        .inNamespace(cluster.getMetadata().getNamespace())
        .withLabel(Labels.CLUSTER, cluster.getMetadata().getName())
        .withLabel(Labels.MANAGED_BY, Labels.CASTELLAN)
        .list()
        .getItems();
  }

  private static boolean takesANodeAway(ClusterOperation step) {
    return step instanceof ClusterOperation.RemoveVoter
        || (step instanceof ClusterOperation.Restart restart && restart.node().ready());
  }

  /** Asks the API server, since the write that should have closed the budget may have failed. */
  private boolean allowsEvictions(KafkaCluster cluster) {
    PodDisruptionBudget budget =
        kube.client()
            .resources(PodDisruptionBudget.class)
            .inNamespace(cluster.getMetadata().getNamespace())
            .withName(ClusterResourceBuilder.disruptionBudgetName(cluster))
            .get();
    return budget == null || !new IntOrString(0).equals(budget.getSpec().getMaxUnavailable());
  }

  private void delete(List<Pod> pods, ObservedNode node) {
    for (Pod pod : pods) {
      if (pod.getMetadata().getName().equals(node.pod())) {
        kube.client()
            .resource(pod)
            .lockResourceVersion(pod.getMetadata().getResourceVersion())
            .delete();
      }
    }
  }
}
