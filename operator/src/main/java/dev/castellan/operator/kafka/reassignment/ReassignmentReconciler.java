package dev.castellan.operator.kafka.reassignment;

import dev.castellan.core.placement.MoveBatch;
import dev.castellan.core.placement.PartitionMove;
import dev.castellan.core.placement.PlacementGoal;
import dev.castellan.core.placement.PlacementPartition;
import dev.castellan.core.placement.PlacementPlan;
import dev.castellan.core.placement.PlacementRequest;
import dev.castellan.core.placement.ReplicaLayout;
import dev.castellan.core.placement.ThrottleRate;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.KafkaFutures;
import dev.castellan.operator.kafka.reassignment.ReassignmentService.Progress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterPartitionReassignmentsOptions;
import org.apache.kafka.clients.admin.ElectLeadersOptions;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.NoReassignmentInProgressException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One pass over one cluster: read the layout, plan, throttle, start a batch. Not thread-safe. */
final class ReassignmentReconciler {
  private static final Logger LOG = LoggerFactory.getLogger(ReassignmentReconciler.class);

  private final ReassignmentPlanner planner;
  private final ReplicationThrottles throttles = new ReplicationThrottles();
  private final StaleEligibleLeaders staleLeaders = new StaleEligibleLeaders();
  private final MinIsrOverrides minIsr = new MinIsrOverrides();
  private final RefusedReassignments refusals = new RefusedReassignments();
  private Set<TopicPartition> underWay = Set.of();
  private boolean acted;

  /** Why partitions cannot move, as of this pass. */
  private Map<TopicPartition, String> blocked = new HashMap<>();

  ReassignmentReconciler(ReassignmentPlanner planner) {
    this.planner = planner;
  }

  /** Whether nothing of ours is left in Kafka, so that with no work there is no call to make. */
  boolean idle() {
    return throttles.isClear() && minIsr.isClear() && staleLeaders.unchecked().isEmpty();
  }

  /** Forgets what belongs to work that has ended. */
  void forget() {
    planner.follow(null);
    refusals.clear();
  }

  /** Whether the last pass did something, or a move has ended since. Costs one small request. */
  boolean hasNews(Admin admin) {
    return acted
        || (!underWay.isEmpty() && !new LayoutReader(admin).moving().keySet().equals(underWay));
  }

  /**
   * @param stillWanted asked right before a batch starts, since planning takes time
   */
  ReassignmentProgress pass(
      Admin admin, KafkaCluster cluster, ReassignmentRequests work, BooleanSupplier stillWanted) {
    acted = false;
    underWay = Set.of();
    planner.follow(work.spread().rebalance());
    // On an external cluster replicas move only for a KafkaTopic, which sets the minimum itself.
    boolean managed = cluster.spec().external() == null;
    if (managed) {
      minIsr.recover(admin);
    }
    throttles.recover(admin);
    if (work.isEmpty() && idle()) {
      return new ReassignmentProgress(work, Map.of(), new Progress(true, 0, 0, null, false));
    }
    LayoutReader reader = new LayoutReader(admin);
    Map<String, Uuid> ids = reader.topics();
    Map<String, PlacementGoal> goals = new HashMap<>();
    work.requests()
        .forEach(
            (topic, request) -> {
              if (request.topicId().equals(ids.get(topic))) {
                goals.put(topic, request.goal());
              }
            });
    Set<String> requested = Set.copyOf(goals.keySet());
    work.spread()
        .internalFactors()
        .forEach((topic, factor) -> goals.put(topic, new PlacementGoal.Factor(factor)));
    ReplicaLayout layout = reader.layout(ids.values());
    PlacementPlan plan =
        planner.plan(
            cluster,
            layout,
            new PlacementRequest(
                goals, work.pinned(), work.spread().leaving(), work.spread().rebalance() != null));

    blocked = new LinkedHashMap<>(plan.blockedMoves());
    List<PartitionMove> batch =
        new ArrayList<>(MoveBatch.next(layout, withoutRefused(cluster, plan)));
    ThrottleRate.problem(cluster)
        .ifPresent(
            problem -> {
              batch.stream()
                  .filter(move -> !move.cancels())
                  .forEach(move -> blocked.put(move.partition().id(), problem));
              batch.removeIf(move -> !move.cancels());
            });
    if (!stillWanted.getAsBoolean()) {
      acted = true;
      return new ReassignmentProgress(work, Map.of(), Progress.PENDING);
    }
    // A throttle also marks the moves that an earlier process started.
    layout.partitions().stream()
        .filter(p -> throttles.covers(p.topic()))
        .forEach(staleLeaders::found);
    start(admin, staleLeaders.repairs(admin, layout), false, new HashMap<>());
    throttle(admin, layout, batch, ThrottleRate.of(cluster));
    if (managed) {
      minIsr.apply(admin, copying(layout.partitions().stream(), batch), requested);
    }
    batch.forEach(staleLeaders::started);
    // Against a view that lagged, Kafka's own check keeps a drain from changing a factor.
    for (boolean hasGoal : List.of(true, false)) {
      var moves = batch.stream().filter(m -> goals.containsKey(m.partition().topic()) == hasGoal);
      start(admin, moves.toList(), hasGoal, blocked);
    }
    elect(admin, plan.elections());
    batch.removeIf(move -> blocked.containsKey(move.partition().id()));
    underWay =
        layout.partitions().stream()
            .filter(PlacementPartition::moving)
            .map(PlacementPartition::id)
            .collect(Collectors.toSet());
    acted =
        !batch.isEmpty()
            || !plan.elections().isEmpty()
            || !underWay.containsAll(staleLeaders.unchecked());
    return report(work, requested, plan, batch);
  }

  /** Leaves out the moves that Kafka has refused before, so that they take no place in a batch. */
  private PlacementPlan withoutRefused(KafkaCluster cluster, PlacementPlan plan) {
    refusals.retain(
        cluster, plan.moves().stream().map(m -> m.partition().topic()).collect(Collectors.toSet()));
    List<PartitionMove> allowed = new ArrayList<>();
    for (PartitionMove move : plan.moves()) {
      String refusal = refusals.of(move.partition().topic());
      if (refusal == null || move.cancels()) {
        allowed.add(move);
      } else {
        blocked.put(move.partition().id(), refusal);
      }
    }
    return new PlacementPlan(
        allowed, plan.elections(), plan.blockedMoves(), plan.rebalanceBlockedBy());
  }

  /** Those of these partitions that move, and the batch's as they will be once it has started. */
  private static List<PlacementPartition> copying(
      Stream<PlacementPartition> partitions, List<PartitionMove> batch) {
    return Stream.concat(
            partitions.filter(PlacementPartition::moving),
            batch.stream().filter(move -> !move.cancels()).map(ReassignmentReconciler::started))
        .toList();
  }

  private static PlacementPartition started(PartitionMove move) {
    PlacementPartition now = move.partition();
    return now.withMove(now.replicas(), move.copies(), List.of());
  }

  private void throttle(
      Admin admin, ReplicaLayout layout, List<PartitionMove> batch, OptionalLong rate) {
    Stream<PlacementPartition> ours =
        layout.partitions().stream().filter(p -> throttles.covers(p.topic()));
    Map<String, KafkaException> failures =
        throttles.apply(admin, rate.isPresent() ? copying(ours, batch) : List.of(), rate.orElse(0));
    for (PartitionMove move : batch) {
      KafkaException failure = failures.get(move.partition().topic());
      if (failure != null && rate.isPresent() && !move.copies().isEmpty()) {
        String topic = move.partition().topic();
        String why = "Kafka could not throttle " + topic + ": " + failure.getMessage();
        if (RefusedReassignments.isFinal(failure)) {
          why = RefusedReassignments.ofThrottle(failure);
          refusals.add(topic, why);
        }
        blocked.put(move.partition().id(), why);
      }
    }
    batch.removeIf(move -> blocked.containsKey(move.partition().id()));
  }

  private void start(
      Admin admin,
      List<PartitionMove> moves,
      boolean mayChangeFactor,
      Map<TopicPartition, String> failed) {
    if (moves.isEmpty()) {
      return;
    }
    Map<TopicPartition, Optional<NewPartitionReassignment>> targets = new HashMap<>();
    for (PartitionMove move : moves) {
      targets.put(
          move.partition().id(),
          move.cancels()
              ? Optional.empty()
              : Optional.of(new NewPartitionReassignment(move.target())));
    }
    LOG.info("Starting a batch of {} partition moves", moves.size());
    var options =
        new AlterPartitionReassignmentsOptions()
            .allowReplicationFactorChange(mayChangeFactor)
            .timeoutMs(KafkaAdmin.TIMEOUT_MS);
    KafkaFutures.failures(admin.alterPartitionReassignments(targets, options).values())
        .forEach(
            (id, failure) -> {
              if (RefusedReassignments.isFinal(failure)) {
                refusals.add(id.topic(), RefusedReassignments.ofMoves(failure));
                failed.put(id, RefusedReassignments.ofMoves(failure));
              } else if (!(failure instanceof NoReassignmentInProgressException)) {
                failed.put(
                    id, "Kafka refused to move partition " + id + ": " + failure.getMessage());
              }
            });
  }

  /** An election that fails is planned again, so its error needs no handling. */
  private static void elect(Admin admin, List<TopicPartition> partitions) {
    if (!partitions.isEmpty()) {
      Set<TopicPartition> some =
          partitions.stream().limit(MoveBatch.PARTITIONS).collect(Collectors.toSet());
      KafkaFutures.await(
          admin
              .electLeaders(
                  ElectionType.PREFERRED,
                  some,
                  new ElectLeadersOptions().timeoutMs(KafkaAdmin.TIMEOUT_MS))
              .partitions());
    }
  }

  private ReassignmentProgress report(
      ReassignmentRequests work, Set<String> found, PlacementPlan plan, List<PartitionMove> batch) {
    Set<TopicPartition> moving = new HashSet<>(underWay);
    batch.forEach(move -> moving.add(move.partition().id()));
    Set<TopicPartition> remaining = new LinkedHashSet<>(blocked.keySet());
    remaining.addAll(moving);
    remaining.addAll(staleLeaders.unchecked());
    remaining.addAll(plan.elections());
    plan.moves().forEach(move -> remaining.add(move.partition().id()));

    Map<String, List<TopicPartition>> byTopic =
        remaining.stream().collect(Collectors.groupingBy(TopicPartition::topic));
    Map<String, Progress> topics = new HashMap<>();
    for (String topic : found) {
      topics.put(
          topic,
          progress(byTopic.getOrDefault(topic, List.of()), moving, !throttles.covers(topic), null));
    }
    if (work.spread().leaving().isEmpty()) {
      // A topic that cannot reach its own goal says so itself, and holds up no rebalance.
      remaining.removeIf(id -> found.contains(id.topic()) && blocked.containsKey(id));
    }
    return new ReassignmentProgress(
        work,
        topics,
        progress(
            remaining, moving, throttles.isClear() && minIsr.isClear(), plan.rebalanceBlockedBy()));
  }

  private Progress progress(
      Collection<TopicPartition> remaining,
      Set<TopicPartition> moving,
      boolean unthrottled,
      @Nullable String rebalanceBlocked) {
    Optional<String> refusal =
        remaining.stream()
            .filter(blocked::containsKey)
            .map(id -> refusals.of(id.topic()))
            .filter(Objects::nonNull)
            .findFirst();
    return new Progress(
        remaining.isEmpty() && unthrottled && rebalanceBlocked == null,
        (int) remaining.stream().filter(moving::contains).count(),
        remaining.size(),
        refusal
            .or(() -> Optional.ofNullable(rebalanceBlocked))
            .or(() -> remaining.stream().map(blocked::get).filter(Objects::nonNull).findFirst())
            .orElse(null),
        refusal.isPresent());
  }
}
