package dev.castellan.operator.cluster.operations;

import dev.castellan.core.operations.ClusterOperation;
import dev.castellan.core.operations.ObservedBrokers;
import dev.castellan.core.operations.ObservedNode;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kubernetes.LeaderLease;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Carries out one cluster's steps, after a last check of the budget, the pods and the lease. */
public final class OperationExecutor {
  /** A broker tells the controller of its cordon with its next heartbeat, due within 2 s. */
  private static final Duration CORDON_TAKES = Duration.ofSeconds(5);

  private final KubernetesClient client;
  private final Clock clock;
  private final LeaderLease lease;
  private final KafkaConnections kafka;
  private final KafkaClusterObserver observer;
  private final DisruptionBudgetWriter budget;
  private final OperationEventRecorder events;
  private Instant cordonInForceAt;
  private boolean warned;

  public OperationExecutor(
      KubernetesClient client,
      Clock clock,
      LeaderLease lease,
      KafkaConnections kafka,
      KafkaClusterObserver observer,
      DisruptionBudgetWriter budget,
      OperationEventRecorder events) {
    this.client = client;
    this.clock = clock;
    this.lease = lease;
    this.kafka = kafka;
    this.observer = observer;
    this.budget = budget;
    this.events = events;
    // The process before this one may have cordoned a broker as its last act.
    cordonInForceAt = clock.instant().plus(CORDON_TAKES);
  }

  /** Whether the step was taken. If not, the next reconcile plans afresh. */
  boolean take(
      KafkaCluster cluster,
      ClusterOperation step,
      Collection<Pod> seen,
      @Nullable ObservedBrokers brokers) {
    if (step instanceof ClusterOperation.Shrink && clock.instant().isBefore(cordonInForceAt)) {
      return false;
    }
    // The caller closes the budget after this phase, so such a step is taken in a later reconcile.
    if (takesANodeAway(step) && !budget.isClosed(cluster, seen.size())) {
      return false;
    }
    if (step instanceof ClusterOperation.Restart restart
        && restart.node().broker()
        && brokers != null
        && !warned) {
      events.warnOfNoSpareReplica(
          cluster,
          brokers.partitions(),
          BrokerClient.minIsr(kafka.admin(cluster), brokers.partitions().stream()));
      warned = true;
      // That read can take a while, and the plan is now as old.
      return false;
    }
    // Reading Kafka took a while, in which a pod may have crashed or been evicted.
    List<Pod> pods = ClusterNodeMapper.list(client, cluster);
    // A new voter need not be ready, and its pod often turns so just now.
    boolean same =
        step instanceof ClusterOperation.AddVoter
            ? ClusterNodeMapper.running(pods).equals(ClusterNodeMapper.running(seen))
            : ClusterNodeMapper.fingerprint(pods).equals(ClusterNodeMapper.fingerprint(seen));
    if (!same || !lease.confirm()) {
      return false;
    }
    // The caller shrinks a pool, with the StatefulSet's other changes.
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
      cordonInForceAt = clock.instant().plus(CORDON_TAKES);
    } else if (step instanceof ClusterOperation.Unregister gone && gone.controller()) {
      observer.quorumClient.unregister(kafka.controllerAdmin(cluster), gone.id());
    } else if (step instanceof ClusterOperation.Unregister gone) {
      observer.brokerClient.unregister(kafka.admin(cluster), gone.id());
    } else if (!(step instanceof ClusterOperation.Shrink)) {
      throw new IllegalStateException("No way to carry out " + step);
    }
    events.took(cluster, step);
    return true;
  }

  /** Lets the next roll warn again. */
  void rollEnded() {
    warned = false;
  }

  private static boolean takesANodeAway(ClusterOperation step) {
    return step instanceof ClusterOperation.RemoveVoter
        || (step instanceof ClusterOperation.Restart restart && restart.node().ready());
  }

  private void delete(List<Pod> pods, ObservedNode node) {
    for (Pod pod : pods) {
      if (pod.getMetadata().getName().equals(node.pod())) {
        client.resource(pod).lockResourceVersion(pod.getMetadata().getResourceVersion()).delete();
      }
    }
  }
}
