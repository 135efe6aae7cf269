package dev.castellan.operator.cluster;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.access.ClusterAccessProvisioner;
import dev.castellan.operator.cluster.live.LauncherClient;
import dev.castellan.operator.cluster.operations.DisruptionBudgetWriter;
import dev.castellan.operator.cluster.operations.KafkaClusterObserver;
import dev.castellan.operator.cluster.operations.OperationAnnotations;
import dev.castellan.operator.cluster.operations.OperationEventRecorder;
import dev.castellan.operator.cluster.operations.OperationExecutor;
import dev.castellan.operator.cluster.operations.OperationsPhase;
import dev.castellan.operator.cluster.operations.PodNameTracker;
import dev.castellan.operator.cluster.pools.VolumeCheckCache;
import dev.castellan.operator.kafka.BackupCheck;
import dev.castellan.operator.kafka.BackupStore;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.RecentClientReader;
import dev.castellan.operator.kafka.reassignment.ReassignmentService;
import dev.castellan.operator.kubernetes.BackupProvisioner;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.LeaderLease;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.StatusWriter;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.InetAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Supplier;

/** Builds the KafkaCluster feature's reconciler and its phases. */
public final class ClusterFeature {
  private ClusterFeature() {}

  public static Reconciler<KafkaCluster> reconciler(
      KubernetesClient client,
      OperatorSettings settings,
      Clock clock,
      MeterRegistry meters,
      LeaderLease lease,
      ClusterCache clusters,
      StatusWriter status,
      EventRecorder events,
      KafkaConnections kafka,
      ReassignmentService reassignments,
      ClusterAccessProvisioner access,
      BackupProvisioner backup,
      LauncherClient launchers,
      RecentClientReader clients,
      BackupStore backups) {
    var recorder = new ClusterStateRecorder(client, events);
    var resources =
        new ResourcePhase(client, events, settings, clock, access, new VolumeCheckCache());
    var dynamicConfig = new DynamicConfigPhase(kafka, access, recorder, events, lease);
    var budget = new DisruptionBudgetWriter(client, events);
    var kubernetesNodes = new KubernetesNodeCache(client, clock);
    Duration dnsCache = Duration.ofSeconds(settings.dnsCacheSeconds());
    // These parts remember what they last read and reported, so each cluster has its own.
    Supplier<ManagedClusterReconciler> managed =
        () -> {
          var held = new BackupCheck(backups, clock, BackupCheck.Scope.RECENT);
          var approval =
              new SpecApproval(client, kafka, clients, new BackupWait(kafka, held), clock);
          var kafkaObserver = new KafkaClusterObserver(kafka, clock);
          var steps = new OperationEventRecorder(events, meters, clock);
          var executor =
              new OperationExecutor(client, clock, lease, kafka, kafkaObserver, budget, steps);
          var podNames =
              new PodNameTracker(client, dnsCache, InetAddress::getAllByName, System::nanoTime);
          var operations =
              new OperationsPhase(
                  kafkaObserver,
                  podNames,
                  executor,
                  reassignments,
                  new OperationAnnotations(client),
                  steps);
          var observer = new ClusterObserver(launchers, kubernetesNodes, kafka, kafkaObserver);
          return new ManagedClusterReconciler(
              client,
              observer,
              approval,
              recorder,
              resources,
              dynamicConfig,
              operations,
              budget,
              new ApiFailureReporter(),
              new PodCreationFailures(client));
        };
    var reconciler =
        new ClusterReconciler(
            client,
            status,
            cluster -> new ClusterStatusBuilder(status, events, clock, cluster),
            backup,
            new ExternalClusterReconciler(kafka),
            managed);
    clusters.onChange(
        key -> {
          if (clusters.get(key).isEmpty()) {
            reconciler.forget(key);
          }
        });
    return reconciler;
  }
}
