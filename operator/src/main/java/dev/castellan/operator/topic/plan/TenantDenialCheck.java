package dev.castellan.operator.topic.plan;

import dev.castellan.core.access.TenantDenials;
import dev.castellan.core.access.UserOwnership;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.topic.TopicDecision.Create;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.KafkaFutures;
import dev.castellan.operator.kafka.user.UserOwnershipStore;
import dev.castellan.operator.kafka.user.UserStateReader;
import dev.castellan.operator.topic.state.TopicControllerState;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Clock;
import java.util.List;
import java.util.Set;

/**
 * Holds back a new topic of an external cluster until the user feature has written the DENY ACLs
 * that keep tenants from it.
 */
public record TenantDenialCheck(KubernetesClient client, Clock clock, TopicControllerState state) {
  public static final String MESSAGE =
      "Another namespace's users have a grant that covers the topic, so it is created once that is revoked or they have a DENY ACL for it. If this lasts, have the cluster's owner check those KafkaUsers, and any older KafkaTopic for this name.";

  /** The names of the topics that must not be created yet. */
  public Set<String> waiting(List<TopicPlan> plans) {
    KafkaClusterSpec spec = state.cluster().spec();
    if (spec.external() == null || !spec.hasTenants()) {
      return Set.of();
    }
    List<KafkaTopic> topics =
        plans.stream()
            .filter(plan -> plan.decision() instanceof Create && plan.writes() && getsDenials(plan))
            .map(plan -> plan.tracked().resource())
            .toList();
    if (topics.isEmpty()) {
      return Set.of();
    }
    String id = KafkaFutures.await(new KafkaAdmin(state.admin()).describeCluster().clusterId());
    var owned = new UserOwnershipStore(client, clock, state.key).read(String.valueOf(id));
    List<UserOwnership> tenants =
        owned.values().stream()
            .filter(user -> !user.namespace().equals(state.key.namespace()))
            .toList();
    return tenants.isEmpty()
        ? Set.of()
        : TenantDenials.missingFor(topics, tenants, UserStateReader.readAcls(state.admin()));
  }

  /** Under a prefix that overlaps another's, a topic is the namespace's only once it exists. */
  private static boolean getsDenials(TopicPlan plan) {
    Tenancy tenancy = plan.observed().tenancy();
    return tenancy != null && !tenancy.overlaps();
  }
}
