package dev.castellan.operator.query;

import dev.castellan.core.deletion.ResourceRename;
import dev.castellan.core.report.ClusterProposal;
import dev.castellan.core.report.CompressedJson;
import dev.castellan.core.report.PlanReport;
import dev.castellan.core.report.PlanReport.Step;
import dev.castellan.core.report.PlanRequest;
import dev.castellan.core.report.TopicProposal;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.query.KafkaQuerySpec;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.ResourceCache;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans one namespace's manifests, and the deletion of what they no longer have. A manifest's own
 * namespace would be no proof of anything: the query's is.
 */
final class PlanQueryHandler {
  private static final int MOST_TOPICS = 20_000;
  private static final int MOST_USERS = 5000;
  private static final int MOST_ACLS = 30_000;
  private static final int MOST_CLUSTERS = 100;

  private final QueryContextFactory contexts;
  private final TopicResourceReader resources;
  private final String namespace;
  private final List<KafkaTopic> topics;
  private final List<KafkaCluster> clusters;
  private final List<KafkaUser> users;
  private final List<KafkaTopic> sharedTopics;
  private final PrunedResources pruned;
  private final List<Step> deletions = new ArrayList<>();

  PlanQueryHandler(QueryContextFactory contexts, String namespace, KafkaQuerySpec spec) {
    this.contexts = contexts;
    this.namespace = namespace;
    resources = contexts.resources();
    String manifests = spec.manifests();
    if (manifests == null) {
      throw new QueryFailedException("spec.manifests is missing, and this question needs it.");
    }
    topics =
        read(
            "spec.manifests",
            () ->
                convert(
                    Arrays.asList(CompressedJson.unpack(manifests, TopicProposal[].class)),
                    MOST_TOPICS,
                    "KafkaTopics",
                    one -> one.in(namespace)));
    String clusterManifests = spec.clusterManifests();
    clusters =
        clusterManifests == null
            ? List.of()
            : read(
                "spec.clusterManifests",
                () ->
                    convert(
                        Arrays.asList(
                            CompressedJson.unpack(clusterManifests, ClusterProposal[].class)),
                        MOST_CLUSTERS,
                        "KafkaClusters",
                        one -> one.in(namespace)));
    String field = "spec.planRequest";
    String packed = spec.planRequest();
    PlanRequest request =
        packed == null
            ? PlanRequest.NONE
            : read(field, () -> CompressedJson.unpack(packed, PlanRequest.class));
    if (request.aclCount() > MOST_ACLS) {
      throw new QueryFailedException(
          "The KafkaUsers ask for more than " + MOST_ACLS + " ACLs. Plan them in parts.");
    }
    users =
        read(
            field,
            () -> convert(request.users(), MOST_USERS, "KafkaUsers", one -> one.in(namespace)));
    sharedTopics =
        read(
            field,
            () ->
                convert(
                    request.sharedTopics(),
                    MOST_TOPICS,
                    "KafkaTopics",
                    PlanRequest.SharedTopic::resource));
    pruned = new PrunedResources(resources, namespace, request.prune());
  }

  PlanReport plan(ClusterPlanQueryHandler clusterPlans) {
    List<Step> clusterSteps = clusters.stream().map(clusterPlans::step).toList();
    pruned
        .among(contexts.clusters().inNamespace(namespace).stream(), clusters)
        .forEach(cluster -> deletions.add(PrunedResources.step(cluster)));
    deletions.addAll(pruned.workloads());
    List<Step> topicSteps = planTopics();
    List<Step> userSteps = planUsers();
    return new PlanReport(topicSteps, clusterSteps, userSteps, deletions);
  }

  private List<Step> planTopics() {
    Map<String, KafkaTopic> byTopicName = new HashMap<>();
    topics.forEach(topic -> byTopicName.put(topic.topicName(), topic));
    Map<String, String> formerNames = new HashMap<>();
    Map<ClusterKey, List<KafkaTopic>> byCluster = new LinkedHashMap<>();
    for (KafkaTopic gone :
        pruned.among(resources.cached(namespace).filter(one -> !one.onlyRequests()), topics)) {
      ClusterKey cluster = TopicOwnerSummary.of(gone).cluster();
      KafkaTopic successor = byTopicName.get(gone.topicName());
      if (cluster == null) {
        deletions.add(TopicPruneQueryHandler.withoutTopic(gone));
      } else if (successor != null
          && ResourceRename.isRenamedTo(gone, successor)
          && contexts.find(namespace, successor.spec().cluster()).equals(Optional.of(cluster))) {
        String name = successor.getMetadata().getName();
        formerNames.put(name, gone.getMetadata().getName());
        deletions.add(
            Step.of(
                gone,
                Step.DELETE,
                List.of("The topic stays, and passes to the KafkaTopic " + name + ".")));
      } else {
        byCluster.computeIfAbsent(cluster, any -> new ArrayList<>()).add(gone);
      }
    }
    byCluster.forEach(
        (cluster, gone) -> {
          try {
            deletions.addAll(
                TopicPruneQueryHandler.delete(
                    contexts.openWithCachedMarkers(namespace, cluster.toRef()), gone));
          } catch (QueryFailedException noCluster) {
            gone.forEach(
                one ->
                    deletions.add(
                        Step.of(
                            one,
                            Step.DELETE,
                            List.of("The topic stays. " + noCluster.getMessage()))));
          }
        });
    Map<Boolean, List<KafkaTopic>> inSync =
        topics.stream().collect(Collectors.partitioningBy(this::isInSync));
    List<KafkaTopic> others = inSync.getOrDefault(false, List.of());
    List<Step> steps = new ArrayList<>();
    if (!others.isEmpty()) {
      steps.addAll(
          TopicPlanQueryHandler.plan(
              contexts, namespace, others, resources.list(namespace), formerNames));
    }
    inSync
        .getOrDefault(true, List.of())
        .forEach(topic -> steps.add(Step.of(topic, Step.KEEP, List.of())));
    return steps;
  }

  /** Such a manifest changes nothing, and reading ten thousand topics' settings takes seconds. */
  private boolean isInSync(KafkaTopic proposed) {
    KafkaTopic live = resources.topics().get(ResourceCache.idOf(proposed)).orElse(null);
    return live != null
        && !live.isMarkedForDeletion()
        && live.spec().equals(proposed.spec())
        && live.getMetadata()
            .getAnnotations()
            .entrySet()
            .containsAll(proposed.getMetadata().getAnnotations().entrySet())
        && Condition.holding(live.status().conditions(), Condition.READY)
            .filter(
                ready ->
                    Objects.equals(ready.observedGeneration(), live.getMetadata().getGeneration()))
            .isPresent();
  }

  private List<Step> planUsers() {
    if (users.isEmpty() && pruned.prune() == null) {
      return List.of();
    }
    Map<String, KafkaUser> existing =
        resources.list(KafkaUser.class, namespace).stream()
            .collect(Collectors.toMap(user -> user.getMetadata().getName(), user -> user));
    Function<KafkaUser, Optional<ClusterKey>> clusterOf =
        user -> clusterOf(user, existing.get(user.getMetadata().getName()));
    var applied = users.stream().collect(Collectors.groupingBy(clusterOf));
    var removed =
        pruned.among(existing.values().stream(), users).stream()
            .collect(Collectors.groupingBy(clusterOf));
    List<Step> steps = new ArrayList<>();
    for (Optional<ClusterKey> cluster :
        Stream.concat(applied.keySet().stream(), removed.keySet().stream()).distinct().toList()) {
      List<KafkaUser> staying = applied.getOrDefault(cluster, List.of());
      List<KafkaUser> gone = removed.getOrDefault(cluster, List.of());
      try {
        UserPlanQueryHandler planner = userPlanner(cluster.orElse(null));
        steps.addAll(planner.apply(staying, existing, gone));
        deletions.addAll(planner.delete(gone));
      } catch (QueryFailedException noCluster) {
        String cause = String.valueOf(noCluster.getMessage());
        staying.forEach(user -> steps.add(Step.refused(user, cause)));
        gone.forEach(
            user -> deletions.add(Step.of(user, Step.DELETE, List.of()).withWarning(cause)));
      }
    }
    return steps;
  }

  /** A user stays with the cluster that gave it its principal. */
  private Optional<ClusterKey> clusterOf(KafkaUser user, @Nullable KafkaUser before) {
    ClusterRef bound = before == null ? null : before.status().cluster();
    return contexts
        .find(namespace, bound != null ? bound : user.spec().cluster())
        .or(
            () ->
                clusters.size() == 1 && contexts.clusters().inNamespace(namespace).isEmpty()
                    ? Optional.of(ClusterKey.of(clusters.get(0)))
                    : Optional.empty());
  }

  private UserPlanQueryHandler userPlanner(@Nullable ClusterKey key) {
    KafkaCluster proposed =
        clusters.stream().filter(one -> ClusterKey.of(one).equals(key)).findFirst().orElse(null);
    if (proposed != null && contexts.clusters().get(ClusterKey.of(proposed)).isEmpty()) {
      return new UserPlanQueryHandler(contexts, proposed, null, sharedTopics);
    }
    QueryContext context =
        contexts.openWithCachedMarkers(namespace, key == null ? null : key.toRef());
    return new UserPlanQueryHandler(
        contexts, Objects.requireNonNullElse(proposed, context.cluster), context, sharedTopics);
  }

  private static <T> T read(String field, Supplier<T> reader) {
    try {
      return reader.get();
    } catch (IllegalArgumentException e) {
      throw new QueryFailedException(field + " cannot be read: " + e.getMessage() + ".");
    }
  }

  private static <P, R> List<R> convert(
      List<P> proposals, int most, String kinds, Function<P, R> resource) {
    if (proposals.size() > most) {
      throw new IllegalArgumentException("it holds more than " + most + " " + kinds);
    }
    return proposals.stream().filter(Objects::nonNull).map(resource).toList();
  }
}
