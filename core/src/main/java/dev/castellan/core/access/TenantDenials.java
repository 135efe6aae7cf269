package dev.castellan.core.access;

import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.TopicNamespace;
import dev.castellan.core.tenant.ExternalTopicOwners;
import dev.castellan.core.tenant.TopicSharing;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;

/** Checks an external cluster for the DENY ACLs that keep tenants from others' topics. */
public final class TenantDenials {
  private TenantDenials() {}

  /**
   * The names of those topics on which a tenant's user could do more than their KafkaTopics share.
   *
   * @param tenants what Castellan made for tenants' users
   * @param inKafka by principal, DENY ACLs too
   */
  public static Set<String> missingFor(
      Collection<KafkaTopic> topics,
      Collection<UserOwnership> tenants,
      Map<String, UserState> inKafka) {
    MarkerSet owners = new MarkerSet();
    topics.forEach(topic -> owners.add(owners.successor(ExternalTopicOwners.owner(topic))));
    TopicSharing sharing = new TopicSharing(owners, true);
    return tenants.stream()
        .flatMap(
            user -> {
              UserState state = inKafka.getOrDefault(user.principal(), UserState.NONE);
              Set<AclBinding> granted =
                  user.partOf(state).acls().stream()
                      .filter(UserAcls::allows)
                      .collect(Collectors.toSet());
              return Stream.concat(
                  granted.stream().filter(acl -> namesUnsharedTopic(acl, user.namespace(), owners)),
                  UserAcls.denials(granted, sharing, user.namespace()).stream()
                      .filter(denial -> !state.acls().contains(denial))
                      .filter(denial -> !state.acls().contains(forAllOperations(denial))));
            })
        .map(acl -> acl.pattern().name())
        .collect(Collectors.toSet());
  }

  /** Such a grant gets no DENY: it is revoked. */
  private static boolean namesUnsharedTopic(AclBinding acl, String namespace, MarkerSet owners) {
    return TopicSharing.topicOf(acl)
        .map(topic -> TopicNamespace.of(topic, owners))
        .filter(owner -> !owner.namespace().equals(namespace))
        .filter(owner -> !owner.allows(namespace, acl.entry().operation().name()))
        .isPresent();
  }

  /** A topic shares nothing until its KafkaTopic has it. */
  private static AclBinding forAllOperations(AclBinding denial) {
    AccessControlEntry entry = denial.entry();
    return new AclBinding(
        denial.pattern(),
        new AccessControlEntry(
            entry.principal(), entry.host(), AclOperation.ALL, entry.permissionType()));
  }
}
