package dev.castellan.operator.user;

import dev.castellan.core.access.ExternalUserPlanner;
import dev.castellan.core.access.ExternalUserReading;
import dev.castellan.core.access.UserPlanner;
import dev.castellan.core.access.UserPlanner.Planned;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.tenant.DeclaredTopics;
import dev.castellan.core.tenant.ExternalTopicOwners;
import dev.castellan.core.tenant.TopicSharing;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.user.OperatorLogin;
import dev.castellan.operator.kafka.user.UserOwnershipStore;
import dev.castellan.operator.kafka.user.UserStateReader;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.user.UserStatusReporter.Outcome;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;

/**
 * Reconciles the users of a Kafka that someone else runs, and that has no markers.
 *
 * @param prefixes by namespace, those of the tenants that had users in the last reconcile
 */
record ExternalUserReconciler(
    BiFunction<KafkaCluster, List<KafkaUser>, UserBatch> newBatch,
    KafkaConnections kafka,
    ResourceCache<KafkaTopic> topics,
    UserOwnershipStore ownerships,
    UserExecutor executor,
    OrphanedUserRemover orphans,
    Map<String, String> prefixes)
    implements UserReconciler {

  @Override
  public boolean reconcile(KafkaCluster cluster, List<KafkaUser> users) {
    UserBatch batch = newBatch.apply(cluster, users);
    TopicSharing sharing = new TopicSharing(topicOwners(batch), true);
    List<Planned> plans = new UserPlanner(cluster, batch::tenancy, sharing).plan(users);
    UserStatusReporter reporter = executor.reporter();
    executor.applyWithoutKafka(batch, plans).forEach(reporter::report);
    List<Planned> waiting = plans.stream().filter(one -> one.decision().needsKafka()).toList();
    try {
      // A cluster that is used only for topics need not let the operator read its users.
      if (waiting.isEmpty() && ownerships.isEmpty()) {
        return false;
      }
      apply(batch, plans, sharing).forEach(reporter::report);
      return executor.changes().hasUnconfirmed();
    } catch (ClusterUnavailableException | KafkaException | KubernetesClientException failure) {
      waiting.forEach(
          one -> reporter.report(UserFailures.ofCluster(one.user(), batch.key, failure)));
      return false;
    }
  }

  /** A tenant can reach such a topic until it has a DENY for it. */
  @Override
  public boolean dependsOn(KafkaTopic topic) {
    return DeclaredTopics.isInAnotherTenantsPrefix(
        topic.topicName(), topic.getMetadata().getNamespace(), prefixes);
  }

  private List<Outcome> apply(UserBatch batch, List<Planned> plans, TopicSharing sharing) {
    Admin admin = kafka.admin(batch.cluster);
    OperatorLogin login = OperatorLogin.of(kafka.securitySettings(batch.cluster));
    ExternalUserReading observed = UserStateReader.readExternal(admin, login);
    var planner =
        new ExternalUserPlanner(
            observed, ownerships.read(observed.clusterId()), sharing, batch.key.namespace());
    UserChangeQueue changes = executor.changes();
    changes.reset();
    List<Outcome> outcomes =
        new ExternalUserExecutor(
                batch,
                planner,
                login,
                ownerships,
                executor.events(),
                executor.finalizer(),
                executor.secrets(),
                changes,
                executor.reporter())
            .apply(plans);
    if (!batch.isPaused()) {
      orphans.remove(batch, planner, ownerships);
    }
    outcomes.addAll(changes.send(new KafkaUserClient(admin)));
    return outcomes;
  }

  /** Only tenants' users depend on whose a topic is. */
  private MarkerSet topicOwners(UserBatch batch) {
    prefixes.clear();
    for (KafkaUser user : batch.users) {
      String prefix = batch.prefix(user);
      if (prefix != null) {
        prefixes.put(user.getMetadata().getNamespace(), prefix);
      }
    }
    return prefixes.isEmpty()
        ? new MarkerSet()
        : ExternalTopicOwners.of(batch.topicsIn(topics), prefixes, batch::tenancy);
  }
}
