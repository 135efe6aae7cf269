package dev.castellan.operator.kafka.reassign;

import dev.castellan.core.placement.Goal;
import dev.castellan.core.placement.Layout;
import dev.castellan.core.placement.Move;
import dev.castellan.core.placement.Partition;
import dev.castellan.core.placement.PlacementPlanner;
import dev.castellan.core.placement.Plan;
import dev.castellan.core.placement.Wave;
import dev.castellan.core.placement.Wishes;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.connect.Answers;
import dev.castellan.operator.kafka.reassign.Reassignments.Progress;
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
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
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

/** One pass over one cluster: read the layout, plan, throttle, start a wave. Not thread-safe. */
final class Mover {
  private static final Logger LOG = LoggerFactory.getLogger(Mover.class);

  private final Throttles throttles = new Throttles();
  private final StaleLeaders staleLeaders = new StaleLeaders();
  private Set<TopicPartition> underWay = Set.of();
  private boolean acted;

  /** Whether nothing of ours is left in Kafka, so that with no work there is no call to make. */
  boolean idle() {
    return throttles.isClear() && staleLeaders.unchecked().isEmpty();
  }

  /** Whether the last pass did something, or a move has ended since. Costs one small request. */
  boolean hasNews(Admin admin) {
    return acted
        || (!underWay.isEmpty() && !new LayoutReader(admin).moving().keySet().equals(underWay));
  }

  /**
   * @param stillWanted asked right before a wave starts, since planning takes time
   */
  Report pass(Admin admin, KafkaCluster cluster, Work work, BooleanSupplier stillWanted) {
    acted = false;
    underWay = Set.of();
    throttles.recover(admin);
    if (work.isEmpty() && idle()) {
      return new Report(work, Map.of(), new Progress(true, 0, 0, null));
    }
    LayoutReader reader = new LayoutReader(admin);
    Map<String, Uuid> ids = reader.topics();
    Map<String, Goal> goals = new HashMap<>();
    work.requests()
        .forEach(
            (topic, request) -> {
              if (request.topicId().equals(ids.get(topic))) {
                goals.put(topic, request.goal());
              }
            });
    Layout layout = reader.layout(ids.values());
    Plan plan =
        PlacementPlanner.plan(
            layout,
            new Wishes(
                goals, work.pinned(), work.spread().leaving(), work.spread().rebalance() != null));

    Map<TopicPartition, String> obstacles = new LinkedHashMap<>(plan.obstacles());
    List<Move> wave = new ArrayList<>(Wave.next(layout, plan));
    ThrottleRate.problem(cluster)
        .ifPresent(
            problem -> {
              wave.stream()
                  .filter(move -> !move.cancels())
                  .forEach(move -> obstacles.put(move.partition().id(), problem));
              wave.removeIf(move -> !move.cancels());
            });
    if (!stillWanted.getAsBoolean()) {
      acted = true;
      return new Report(work, Map.of(), Progress.PENDING);
    }
    // A throttle also marks the moves that an earlier process started.
    layout.partitions().stream()
        .filter(p -> throttles.covers(p.topic()))
        .forEach(p -> staleLeaders.unchecked().add(p.id()));
    start(admin, staleLeaders.repairs(admin, layout), false, new HashMap<>());
    wave.forEach(move -> staleLeaders.unchecked().add(move.partition().id()));
    throttle(admin, layout, wave, ThrottleRate.orDefault(cluster), obstacles);
    // Against a view that lagged, Kafka's own check keeps a drain from changing a factor.
    start(
        admin,
        wave.stream().filter(m -> goals.containsKey(m.partition().topic())).toList(),
        true,
        obstacles);
    start(
        admin,
        wave.stream().filter(m -> !goals.containsKey(m.partition().topic())).toList(),
        false,
        obstacles);
    elect(admin, plan.elections());
    wave.removeIf(move -> obstacles.containsKey(move.partition().id()));
    acted = !wave.isEmpty() || !plan.elections().isEmpty();
    underWay =
        layout.partitions().stream()
            .filter(Partition::moving)
            .map(Partition::id)
            .collect(Collectors.toSet());
    return report(work, goals.keySet(), plan, wave, obstacles);
  }

  private void throttle(
      Admin admin,
      Layout layout,
      List<Move> wave,
      long rate,
      Map<TopicPartition, String> obstacles) {
    List<Partition> copying = new ArrayList<>();
    layout.partitions().stream()
        .filter(p -> p.moving() && throttles.covers(p.topic()))
        .forEach(copying::add);
    for (Move move : wave) {
      Partition now = move.partition();
      copying.add(
          new Partition(
              now.id(),
              now.replicas(),
              move.copies(),
              List.of(),
              now.isr(),
              now.leader(),
              now.bytes()));
    }
    Map<String, KafkaException> failures = throttles.apply(admin, copying, rate);
    for (Move move : wave) {
      KafkaException failure = failures.get(move.partition().topic());
      if (failure != null && !move.copies().isEmpty()) {
        obstacles.put(
            move.partition().id(),
            "Kafka refused to throttle " + move.partition().topic() + ": " + failure.getMessage());
      }
    }
    wave.removeIf(move -> obstacles.containsKey(move.partition().id()));
  }

  private static void start(
      Admin admin,
      List<Move> moves,
      boolean mayChangeFactor,
      Map<TopicPartition, String> obstacles) {
    if (moves.isEmpty()) {
      return;
    }
    Map<TopicPartition, Optional<NewPartitionReassignment>> targets = new HashMap<>();
    for (Move move : moves) {
      targets.put(
          move.partition().id(),
          move.cancels()
              ? Optional.empty()
              : Optional.of(new NewPartitionReassignment(move.target())));
    }
    LOG.info("Starting a wave of {} partition moves", moves.size());
    var options =
        new AlterPartitionReassignmentsOptions()
            .allowReplicationFactorChange(mayChangeFactor)
            .timeoutMs(LayoutReader.TIMEOUT_MS);
    Answers.failures(admin.alterPartitionReassignments(targets, options).values())
        .forEach(
            (id, failure) -> {
              if (!(failure instanceof NoReassignmentInProgressException)) {
                obstacles.put(
                    id, "Kafka refused to move partition " + id + ": " + failure.getMessage());
              }
            });
  }

  /** An election that fails is planned again, so its error needs no handling. */
  private static void elect(Admin admin, List<TopicPartition> partitions) {
    if (!partitions.isEmpty()) {
      Set<TopicPartition> some =
          partitions.stream().limit(Wave.PARTITIONS).collect(Collectors.toSet());
      Answers.await(
          admin
              .electLeaders(
                  ElectionType.PREFERRED,
                  some,
                  new ElectLeadersOptions().timeoutMs(LayoutReader.TIMEOUT_MS))
              .partitions());
    }
  }

  private Report report(
      Work work,
      Set<String> found,
      Plan plan,
      List<Move> wave,
      Map<TopicPartition, String> obstacles) {
    Set<TopicPartition> moving = new HashSet<>(underWay);
    wave.forEach(move -> moving.add(move.partition().id()));
    Set<TopicPartition> remaining = new LinkedHashSet<>(obstacles.keySet());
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
          progress(
              byTopic.getOrDefault(topic, List.of()),
              moving,
              obstacles,
              !throttles.covers(topic),
              null));
    }
    if (work.spread().leaving().isEmpty()) {
      // A topic that cannot reach its own goal says so itself, and holds up no rebalance.
      remaining.removeIf(id -> found.contains(id.topic()) && obstacles.containsKey(id));
    }
    return new Report(
        work,
        topics,
        progress(remaining, moving, obstacles, throttles.isClear(), plan.rebalanceObstacle()));
  }

  private static Progress progress(
      Collection<TopicPartition> remaining,
      Set<TopicPartition> moving,
      Map<TopicPartition, String> obstacles,
      boolean unthrottled,
      @Nullable String obstacle) {
    return new Progress(
        remaining.isEmpty() && unthrottled && obstacle == null,
        (int) remaining.stream().filter(moving::contains).count(),
        remaining.size(),
        obstacle != null
            ? obstacle
            : remaining.stream()
                .map(obstacles::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null));
  }
}
