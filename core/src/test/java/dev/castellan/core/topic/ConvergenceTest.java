package dev.castellan.core.topic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.placement.PlacementGoal;
import dev.castellan.core.topic.TopicDecision.Create;
import dev.castellan.core.topic.TopicDecision.Update;
import dev.castellan.crds.topic.KafkaTopicSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Plan, apply, plan again: random edits of a spec, with drift in between, against a model of Kafka.
 */
class ConvergenceTest {
  private static final Map<String, List<String>> VALUES =
      new TreeMap<>(
          Map.of(
              "retention.ms", List.of("1d", "forever", "2.16e+07"),
              "cleanup.policy", List.of("compact", "[delete, compact]"),
              "min.insync.replicas", List.of("1", "2", "3"),
              "min.cleanable.dirty.ratio", List.of("0", "0.5"),
              "segment.bytes", List.of("1GiB", "100MB")));
  private static final String FOREIGN_KEY = "max.message.bytes";

  private List<List<Integer>> replicas;
  private Map<String, String> overrides;
  private TopicOwnership claim;

  @Test
  void everySpecIsRefusedUntouchedOrReachedAndThenKept() {
    int reached = 0;
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      replicas = new ArrayList<>();
      overrides = new HashMap<>();
      claim = TopicOwnership.NONE;
      for (int edit = 0; edit < 6; edit++) {
        String spec = randomSpec(random, seed % 100 == 0 && edit == 0);
        reached += converge(Specs.desired(spec), "seed %d, %s".formatted(seed, spec)) ? 1 : 0;
        if (!replicas.isEmpty()) {
          overrides.put(FOREIGN_KEY, "1");
          claim.keys().stream()
              .sorted()
              .filter(key -> random.nextInt(4) == 0)
              .forEach(overrides::remove);
        }
      }
    }
    assertThat(reached).isGreaterThan(1_000);
  }

  private boolean converge(DesiredTopic desired, String context) {
    TopicDecision decision = plan(desired);
    if (decision instanceof TopicDecision.Refuse) {
      return false;
    }
    Map<String, String> expected = new HashMap<>(desired.config());
    Optional.ofNullable(overrides.get(FOREIGN_KEY))
        .ifPresent(value -> expected.put(FOREIGN_KEY, value));
    apply(decision);
    for (int step = 0; step < 2 && leavesWork(decision); step++) {
      decision = plan(desired);
      apply(decision);
    }

    assertThat(plan(desired)).as(context).isInstanceOf(TopicDecision.Keep.class);
    assertThat(overrides).as(context).isEqualTo(expected);
    assertThat(replicas)
        .as(context)
        .hasSize(Objects.requireNonNullElse(desired.partitions(), replicas.size()));
    assertThat(replicas)
        .as(context)
        .isEqualTo(Objects.requireNonNullElse(desired.assignment(), replicas));
    assertThat(replicas.stream().map(List::size).distinct())
        .as(context)
        .containsExactly(
            Objects.requireNonNullElse(desired.replicationFactor(), replicas.get(0).size()));
    claim = new TopicOwnership("id", desired.config().keySet(), Map.copyOf(overrides));
    return true;
  }

  /**
   * After a move, new partitions may have to follow and the minimum ISR is let go. A huge topic is
   * made in two steps.
   */
  private boolean leavesWork(TopicDecision decision) {
    return decision instanceof Update update
        ? update.goal() != null
        : decision instanceof Create && replicas.size() > 9_000;
  }

  private TopicDecision plan(DesiredTopic desired) {
    return TopicPlanner.plan(
        desired,
        claim,
        Specs.observed(replicas.isEmpty() ? null : Specs.topic(replicas), Specs.config(overrides)));
  }

  private void apply(TopicDecision decision) {
    if (decision instanceof Create create) {
      replicas.addAll(
          Objects.requireNonNullElse(
              create.assignment(),
              placed(
                  Objects.requireNonNullElse(create.partitions(), 1),
                  Objects.requireNonNullElse(create.replicationFactor(), 3))));
      overrides.putAll(create.config());
      claim = new TopicOwnership("id", create.config().keySet(), Map.of());
    } else if (decision instanceof Update update) {
      update
          .settings()
          .forEach(change -> overrides.compute(change.key(), (key, old) -> change.to()));
      TopicDecision.Growth growth = update.growth();
      if (growth != null) {
        List<List<Integer>> added =
            Objects.requireNonNullElse(
                growth.assignment(), placed(growth.to() - growth.from(), replicas.get(0).size()));
        assertThat(added.get(0))
            .as("Kafka takes new partitions only as wide as the first")
            .hasSameSizeAs(replicas.get(0));
        replicas.addAll(added);
      }
      if (update.goal() instanceof PlacementGoal.Factor factor) {
        replicas = new ArrayList<>(placed(replicas.size(), factor.replicas()));
      } else if (update.goal() instanceof PlacementGoal.Assignment assignment) {
        IntStream.range(0, assignment.replicas().size())
            .forEach(i -> replicas.set(i, assignment.replicas().get(i)));
      }
      claim = new TopicOwnership("id", update.keys(), claim.reported());
    }
  }

  private static List<List<Integer>> placed(int partitions, int factor) {
    return Collections.nCopies(partitions, List.of(0, 1, 2).subList(0, factor));
  }

  private String randomSpec(Random random, boolean largest) {
    List<String> fields = new ArrayList<>();
    int partitions =
        largest
            ? KafkaTopicSpec.MAX_PARTITIONS
            : Math.max(1, replicas.size() + random.nextInt(5) - 1);
    int factor = 1 + random.nextInt(3);
    if (partitions < 100 && random.nextInt(4) == 0) {
      fields.add(
          "assignment: "
              + IntStream.range(0, partitions)
                  .mapToObj(
                      i -> {
                        List<Integer> nodes = new ArrayList<>(List.of(0, 1, 2));
                        Collections.shuffle(nodes, random);
                        return nodes.subList(0, factor);
                      })
                  .toList());
    } else {
      Stream.of("partitions: " + partitions, "replicationFactor: " + factor)
          .filter(field -> largest || random.nextBoolean())
          .forEach(fields::add);
    }
    fields.add(
        VALUES.entrySet().stream()
            .filter(setting -> random.nextInt(3) == 0)
            .map(
                setting ->
                    setting.getKey()
                        + ": "
                        + setting.getValue().get(random.nextInt(setting.getValue().size())))
            .collect(Collectors.joining(", ", "config: {", "}")));
    return String.join(", ", fields);
  }
}
