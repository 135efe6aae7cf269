package dev.castellan.operator.query;

import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.TopicPermissions;
import dev.castellan.core.access.TopicPrincipals;
import dev.castellan.core.marker.ClientUse;
import dev.castellan.core.marker.ClusterUse;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.report.TopicAccessReport;
import dev.castellan.core.report.TopicAccessReport.Principal;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.DescribeAclsOptions;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.apache.kafka.common.errors.SecurityDisabledException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;

/** Who may use a topic, by what Kafka holds now. */
final class TopicAccessQueryHandler {
  private static final int MOST_PRINCIPALS = 5000;

  private TopicAccessQueryHandler() {}

  static TopicAccessReport access(QueryContext context, String name) {
    TopicState topic = context.existingTopic(name);
    boolean guarded = context.cluster.spec().external() == null;
    TopicPermissions permissions = guarded ? managed(context, name) : external(context, name);
    ClusterUse use = guarded ? context.source.use(List.of(name)) : null;
    List<ClientUse> served =
        use == null
            ? List.of()
            : TopicClientsReader.served(use).filter(client -> client.topic().equals(name)).toList();
    if (!served.stream().allMatch(ClientUse::identified)) {
      context.gap("the latest use by some principals, since the topic has too many clients.");
    }
    List<Principal> principals =
        new TopicPrincipals(
                context.cluster,
                permissions,
                context.users(),
                guarded ? Map.of() : context.userOwnerships(),
                served)
            .visibleTo(context.namespace);
    return new TopicAccessReport(
        name,
        context.reference(),
        principals.stream().limit(MOST_PRINCIPALS).toList(),
        principals.size(),
        use == null ? null : QueryContext.text(use.knownSince(topic.brokers()).orElse(null)),
        guarded ? notes(context.markers(), permissions, name) : List.of(),
        context.gaps());
  }

  private static TopicPermissions managed(QueryContext context, String topic) {
    return new TopicPermissions(
        topic,
        acls(context, topic),
        !ClientAccess.enforcesAcls(context.cluster),
        ClientAccess.superUsersInForce(context.cluster).stream()
            .map(name -> "User:" + name)
            .collect(Collectors.toSet()),
        context.markers());
  }

  private static TopicPermissions external(QueryContext context, String topic) {
    context.gap("when each last used it, since an external cluster has no guard.");
    try {
      List<AclBinding> acls = acls(context, topic);
      context.gap(
          "an external cluster's super users, its allow.everyone.if.no.acl.found, and any roles beside ACLs, since Kafka does not tell them.");
      return new TopicPermissions(topic, acls, false, Set.of(), null);
    } catch (SecurityDisabledException noAuthorizer) {
      return new TopicPermissions(topic, List.of(), true, Set.of(), null);
    } catch (ClusterAuthorizationException refused) {
      throw new QueryFailedException(
          "Kafka does not show the operator its ACLs. Give the principal of spec.external.clientSecret Describe on the cluster.");
    }
  }

  /** Markers have a resource type of their own, so neither filter finds any. */
  private static List<AclBinding> acls(QueryContext context, String topic) {
    var options = new DescribeAclsOptions().timeoutMs(KafkaAdmin.TIMEOUT_MS);
    return Stream.of(
            TopicPermissions.covering(topic),
            new ResourcePatternFilter(
                ResourceType.CLUSTER, Resource.CLUSTER_NAME, PatternType.MATCH))
        .map(resources -> new AclBindingFilter(resources, AccessControlEntryFilter.ANY))
        .flatMap(
            filter ->
                KafkaFutures.await(context.admin().describeAcls(filter, options).values()).stream())
        .toList();
  }

  private static List<String> notes(MarkerSet markers, TopicPermissions permissions, String topic) {
    List<String> notes = new ArrayList<>();
    if (markers.closed(topic) != null) {
      notes.add("It is deleted, and closed to clients whatever their ACLs, until you restore it.");
    } else if (markers.restoring(topic) != null) {
      notes.add("It is closed to clients whatever their ACLs, while a KafkaRestore writes to it.");
    } else if (permissions.isProtected()) {
      notes.add("The guard lets no client delete it or its records, whatever the ACLs.");
    }
    notes.add("The operator, the nodes and any backup need no ACLs, and are not listed.");
    return notes;
  }
}
