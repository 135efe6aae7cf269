package dev.castellan.operator.user;

import dev.castellan.core.access.UserPlanner;
import dev.castellan.core.access.UserPlanner.Planned;
import dev.castellan.core.tenant.TopicSharing;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.user.UserStatusReporter.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.kafka.common.KafkaException;

/**
 * Reconciles one cluster's users. A user is Ready only once a reconcile finds nothing to change.
 */
record UserBatchReconciler(
    BiFunction<KafkaCluster, List<KafkaUser>, UserBatch> newBatch,
    KafkaConnections kafka,
    MarkerCache markers,
    UserMarkerReconciler clusterMarkers,
    UserExecutor executor,
    OrphanedUserRemover orphans,
    UserChangeQueue changes,
    UserStatusReporter reporter) {

  /** Returns whether another reconcile should follow soon. */
  boolean reconcile(KafkaCluster cluster, List<KafkaUser> users) {
    UserBatch batch = newBatch.apply(cluster, users);
    boolean markersWereRead = markers.wereRead();
    List<Planned> plans = plan(batch, markersWereRead);
    // What needs no Kafka is done first, so that an outage does not hold it up.
    executor.applyWithoutKafka(batch, plans).forEach(reporter::report);
    List<Planned> waiting = plans.stream().filter(one -> one.decision().needsKafka()).toList();
    if (waiting.isEmpty() && cluster.spec().external() != null) {
      return false;
    }
    try {
      KafkaUserClient client = new KafkaUserClient(kafka.admin(cluster));
      observe(batch, client);
      if (clusterMarkers.declareTopics(batch, plans) || !markersWereRead) {
        plans = plan(batch, true);
      }
      apply(batch, plans, client).forEach(reporter::report);
      clusterMarkers.recordClientsCa(batch, plans);
      clusterMarkers.removeObsolete(batch);
      return changes.hasUnconfirmed() || !markersWereRead;
    } catch (ClusterUnavailableException | KafkaException outage) {
      // A stop interrupts whichever call is under way, and each client words that differently.
      if (Thread.currentThread().isInterrupted()) {
        throw outage;
      }
      reportOutage(batch, waiting, outage);
      return false;
    }
  }

  private void observe(UserBatch batch, KafkaUserClient client) {
    batch.inKafka.putAll(client.read());
    markers.refreshIfStale();
  }

  private List<Planned> plan(UserBatch batch, boolean markersWereRead) {
    TopicSharing sharing = new TopicSharing(markers.current(), markersWereRead);
    return new UserPlanner(batch.cluster, batch::tenancy, sharing).plan(batch.users);
  }

  private List<Outcome> apply(UserBatch batch, List<Planned> plans, KafkaUserClient client) {
    changes.reset();
    List<Outcome> outcomes = new ArrayList<>(executor.apply(batch, plans));
    if (!batch.isPaused()) {
      orphans.remove(batch, markers.current());
    }
    outcomes.addAll(changes.send(client));
    return outcomes;
  }

  private void reportOutage(UserBatch batch, List<Planned> plans, RuntimeException outage) {
    String cause =
        outage instanceof ClusterUnavailableException
            ? outage.getMessage()
            : "Kafka does not answer: " + outage.getClass().getSimpleName() + ".";
    String message = cause + " The status of the KafkaCluster " + batch.key + " tells more.";
    for (Planned planned : plans) {
      reporter.report(new Outcome(planned.user(), Reason.CLUSTER_UNAVAILABLE, message));
    }
  }
}
