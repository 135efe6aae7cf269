package dev.castellan.operator.user;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import java.util.List;

/**
 * Reconciles one cluster's users. A user is Ready only once a reconcile finds nothing to change.
 */
interface UserReconciler {
  /** Returns whether another reconcile should follow soon. */
  boolean reconcile(KafkaCluster cluster, List<KafkaUser> users);

  /** Whether a change of this KafkaTopic calls for a reconcile at once. */
  default boolean dependsOn(KafkaTopic topic) {
    return false;
  }
}
