package dev.castellan.operator.user;

import dev.castellan.core.access.UserPlanner;
import dev.castellan.core.access.UserPlanner.Planned;
import dev.castellan.core.tenant.TopicSharing;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kafka.user.UserStateReader;
import dev.castellan.operator.user.UserStatusReporter.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;

/** Reconciles the users of a cluster that Castellan runs. */
record ManagedUserReconciler(
    BiFunction<KafkaCluster, List<KafkaUser>, UserBatch> newBatch,
    KafkaConnections kafka,
    MarkerCache markers,
    UserMarkerReconciler clusterMarkers,
    UserExecutor executor,
    OrphanedUserRemover orphans,
    UserChangeQueue changes,
    UserStatusReporter reporter)
    implements UserReconciler {

  @Override
  public boolean reconcile(KafkaCluster cluster, List<KafkaUser> users) {
    UserBatch batch = newBatch.apply(cluster, users);
    boolean markersWereRead = markers.wereRead();
    List<Planned> plans = plan(batch, markersWereRead);
    // What needs no Kafka is done first, so that an outage does not hold it up.
    executor.applyWithoutKafka(batch, plans).forEach(reporter::report);
    List<Planned> waiting = plans.stream().filter(one -> one.decision().needsKafka()).toList();
    try {
      Admin admin = kafka.admin(cluster);
      batch.inKafka.putAll(UserStateReader.read(admin));
      markers.refreshIfStale();
      if (clusterMarkers.declareTopics(batch, plans) || !markersWereRead) {
        plans = plan(batch, true);
      }
      apply(batch, plans, new KafkaUserClient(admin)).forEach(reporter::report);
      clusterMarkers.recordClientsCa(batch, plans);
      clusterMarkers.removeObsolete(batch);
      return changes.hasUnconfirmed() || !markersWereRead;
    } catch (ClusterUnavailableException | KafkaException outage) {
      waiting.forEach(
          one -> reporter.report(UserFailures.ofCluster(one.user(), batch.key, outage)));
      return false;
    }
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
}
