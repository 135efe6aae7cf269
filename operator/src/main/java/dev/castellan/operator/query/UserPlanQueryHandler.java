package dev.castellan.operator.query;

import dev.castellan.core.access.ExternalUserPlanner;
import dev.castellan.core.access.ExternalUserReading;
import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserDecision.Refuse;
import dev.castellan.core.access.UserDryRun;
import dev.castellan.core.access.UserLockouts;
import dev.castellan.core.access.UserPlanner;
import dev.castellan.core.access.UserPlanner.Planned;
import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.ClientUse;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.GroupMember;
import dev.castellan.core.report.PlanReport.Step;
import dev.castellan.core.tenant.ExternalTopicOwners;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.tenant.TopicSharing;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.user.OperatorLogin;
import dev.castellan.operator.kafka.user.UserStateReader;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.ResourceCache;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Puts one namespace's KafkaUsers on one cluster through the user planner, and changes nothing. */
final class UserPlanQueryHandler {
  private final QueryContextFactory contexts;
  private final KafkaCluster cluster;
  private final @Nullable QueryContext context;
  private final TopicSharing sharing;
  private final UserDryRun run;
  private final List<KafkaUser> bound;
  private @Nullable Map<String, List<ClientUse>> usesByPrincipal;
  private @Nullable List<GroupMember> members;

  /**
   * @param cluster as the same plan would leave it
   * @param context null if that plan creates the cluster
   * @param sharedTopics other namespaces' KafkaTopics in that plan
   */
  UserPlanQueryHandler(
      QueryContextFactory contexts,
      KafkaCluster cluster,
      @Nullable QueryContext context,
      List<KafkaTopic> sharedTopics) {
    this.contexts = contexts;
    this.cluster = cluster;
    this.context = context;
    String home = cluster.getMetadata().getNamespace();
    boolean external = cluster.spec().external() != null;
    MarkerSet markers =
        context == null ? new MarkerSet() : external ? externalOwners(context) : context.markers();
    sharedTopics.forEach(topic -> assumeApplied(topic, markers));
    sharing = new TopicSharing(markers, true);
    bound = context == null ? List.of() : context.users();
    if (context == null) {
      run = new UserDryRun(Map.of(), markers, null, home);
    } else if (external) {
      ExternalUserReading kafka =
          UserStateReader.readExternal(
              context.admin(),
              OperatorLogin.of(contexts.kafka().securitySettings(context.cluster)));
      var owned = context.userOwnerships();
      run =
          new UserDryRun(
              kafka.inKafka(), markers, new ExternalUserPlanner(kafka, owned, sharing, home), home);
    } else {
      run = new UserDryRun(UserStateReader.read(context.admin()), markers, null, home);
    }
  }

  /**
   * @param existing the namespace's KafkaUsers, by name
   * @param pruned those that go, and so leave their principals to others
   */
  List<Step> apply(
      List<KafkaUser> proposed, Map<String, KafkaUser> existing, List<KafkaUser> pruned) {
    Map<String, KafkaUser> users = new HashMap<>();
    bound.forEach(user -> users.put(ResourceCache.idOf(user), user));
    pruned.forEach(user -> users.remove(ResourceCache.idOf(user)));
    for (KafkaUser user : proposed) {
      KafkaUser before = existing.get(user.getMetadata().getName());
      if (before != null) {
        // Applying keeps the status, and the annotations that were set by hand.
        before
            .getMetadata()
            .getAnnotations()
            .forEach(user.getMetadata().getAnnotations()::putIfAbsent);
        user.getMetadata().setCreationTimestamp(before.getMetadata().getCreationTimestamp());
        user.setStatus(before.getStatus());
      }
      users.put(ResourceCache.idOf(user), user);
    }
    Map<String, Planned> plans =
        planner().plan(List.copyOf(users.values())).stream()
            .collect(Collectors.toMap(plan -> ResourceCache.idOf(plan.user()), plan -> plan));
    return proposed.stream()
        .map(user -> Objects.requireNonNull(plans.get(ResourceCache.idOf(user))))
        .map(plan -> step(plan, existing.get(plan.user().getMetadata().getName())))
        .toList();
  }

  List<Step> delete(List<KafkaUser> pruned) {
    pruned.forEach(
        user -> user.getMetadata().setDeletionTimestamp(contexts.clock().instant().toString()));
    return planner().plan(pruned).stream()
        .map(
            plan ->
                step(plan.user(), Step.DELETE, run.of(plan.user(), plan.user(), plan.decision())))
        .toList();
  }

  private Step step(Planned plan, @Nullable KafkaUser before) {
    KafkaUser user = plan.user();
    if (before != null
        && !Objects.equals(before.spec().principalName(), user.spec().principalName())) {
      return Step.refused(user, "spec.principalName cannot change. Create another KafkaUser.");
    }
    UserDryRun.Result result = run.of(user, before, plan.decision());
    boolean isNew = before == null || before.status().principal() == null;
    if (isNew
        && result.refusal() == null
        && user.spec().hasCredentials()
        && hasForeignSecret(user)) {
      return Step.refused(
          user,
          "%s: Someone else has a Secret %s, which the operator will not overwrite. Give the KafkaUser another name."
              .formatted(Reason.NAME_CONFLICT.text(), user.getMetadata().getName()));
    }
    return step(
        user, isNew ? Step.CREATE : result.steps().isEmpty() ? Step.KEEP : Step.UPDATE, result);
  }

  private Step step(KafkaUser user, String action, UserDryRun.Result result) {
    Step step = Step.of(user, action, result.steps()).withWarnings(result.warnings());
    UserChange change = result.change();
    if (change != null && context != null) {
      step = withLockouts(step, context, change, result.endsLogin());
    }
    Refuse refusal = result.refusal();
    if (refusal != null) {
      return step.withRefusal(refusal.reason().text() + ": " + refusal.message());
    }
    // A tenant's own annotation does not hold up its deletion.
    boolean pausable =
        !user.isMarkedForDeletion() || user.getMetadata().getNamespace().equals(run.home());
    return step.pausedIf(
        Annotations.isTrue(cluster, Annotations.PAUSED)
            || (pausable && Annotations.isTrue(user, Annotations.PAUSED)));
  }

  private Step withLockouts(Step step, QueryContext live, UserChange change, boolean endsLogin) {
    UserLockouts lockouts = new UserLockouts(cluster, run, change, endsLogin);
    if (!lockouts.arePossible()) {
      return step;
    }
    if (run.external() != null) {
      return step.withWarning(
          "Not known: whom this locks out, since an external cluster has no guard.");
    }
    if (usesByPrincipal == null) {
      usesByPrincipal =
          TopicClientsReader.served(Objects.requireNonNull(live.source.use(List.of())))
              .collect(Collectors.groupingBy(ClientUse::principal));
    }
    List<ClientUse> uses =
        usesByPrincipal.getOrDefault(ClientText.truncate("User:" + change.principal()), List.of());
    Step warned =
        lockouts.losesTransactionalIds()
            ? step.withWarning(
                "Not known: whether its producers use a transactional id that it loses.")
            : step;
    return warned
        .withLockouts(lockouts.among(uses, () -> members(live), live::podAt, live.now()))
        .withWarnings(live.gaps().stream().map(gap -> "Not known: " + gap).toList());
  }

  private List<GroupMember> members(QueryContext live) {
    if (members == null) {
      members = live.groups(group -> true).members();
    }
    return members;
  }

  private boolean hasForeignSecret(KafkaUser user) {
    Secret secret =
        contexts
            .resources()
            .client()
            .secrets()
            .inNamespace(user.getMetadata().getNamespace())
            .withName(user.getMetadata().getName())
            .get();
    return secret != null && !secret.getMetadata().getLabels().containsKey(Labels.USER);
  }

  private UserPlanner planner() {
    return new UserPlanner(cluster, this::tenancy, sharing);
  }

  private Optional<Tenancy> tenancy(String namespace) {
    return contexts.tenancy(cluster, namespace);
  }

  private MarkerSet externalOwners(QueryContext live) {
    if (live.tenancy.home()) {
      return new MarkerSet();
    }
    List<KafkaTopic> topics = contexts.resources().cached(null).filter(this::isOnCluster).toList();
    return ExternalTopicOwners.of(
        topics, Map.of(live.namespace, live.tenancy.prefix()), this::tenancy);
  }

  /** So that one pull request can share a topic and use it. */
  private void assumeApplied(KafkaTopic topic, MarkerSet markers) {
    Marker.Owner present = markers.owner(topic.topicName());
    Marker.Owner proposed = ExternalTopicOwners.owner(topic);
    if (present == null ? isOnCluster(topic) : present.namespace().equals(proposed.namespace())) {
      markers.add(markers.successor(proposed));
    }
  }

  private boolean isOnCluster(KafkaTopic topic) {
    return contexts
        .find(topic.getMetadata().getNamespace(), topic.clusterRef())
        .equals(Optional.of(ClusterKey.of(cluster)));
  }
}
