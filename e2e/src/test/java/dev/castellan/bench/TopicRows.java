package dev.castellan.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.e2e.harness.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleSupplier;
import org.apache.kafka.common.config.ConfigResource;

/** Creates, changes and deletes topics, through the operator and through the floor in turn. */
final class TopicRows {
  static final int BATCH = 1_000;
  private static final int WARM_UP = 300;
  private static final int SINGLES = 41;
  private static final Duration QUIET = Duration.ofMillis(2_200);

  /** The seconds of each round. */
  private record Times(List<Double> create, List<Double> change, List<Double> delete) {
    Times() {
      this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }
  }

  private final Rig rig;
  private final Options options;
  private final Figures figures;
  private final Pipeline stages = new Pipeline();
  private final FloorKafka floorKafka = new FloorKafka(new ClusterNames(Rig.NAMESPACE, "main"));
  private final Team floor;
  private final Times ours = new Times();
  private final List<Double> writesPerTopic = new ArrayList<>();

  /** Warms up the operator, the floor and the broker. */
  TopicRows(Rig rig, Options options, Figures figures) {
    this.rig = rig;
    this.options = options;
    this.figures = figures;
    Floor bare = new Floor(rig.api.asServiceAccount(Floor.NAMESPACE, "floor"), floorKafka, stages);
    floor = new Team(rig.api, Floor.NAMESPACE, Team.Target.MAIN, bare, stages.failure());
    for (Team team : List.of(floor, rig.team)) {
      List<String> names = team.names(options.scaled(WARM_UP));
      rig.profile("warm-up", () -> team.create(names) + team.change(names) + team.delete(names));
      if (team == floor) {
        floorKafka.forget(names);
      }
    }
  }

  void single() {
    rig.settle(QUIET);
    List<Double> operator = new ArrayList<>();
    List<Double> bare = new ArrayList<>();
    for (int i = 0; i < SINGLES; i++) {
      bare.add(alone(floor));
      operator.add(alone(rig.team));
    }
    figures.ratio("single_create_ratio", operator, bare, 1.5, "one topic");
  }

  void batch() {
    int size = options.scaled(BATCH);
    stages.expectBurstsOf(size);
    Times bare = new Times();
    for (int round = 0; round < options.rounds(); round++) {
      floorKafka.forget(cycle("floor", floor, size, bare));
      cycle("operator", rig.team, size, ours);
    }
    String work = size + " topics";
    figures.ratio("batch_create_ratio", ours.create(), bare.create(), 1.35, work);
    figures.add(
        "batch_create_writes_per_topic",
        Collections.max(writesPerTopic),
        2,
        "to the KafkaTopics, %s, worst round",
        work);
    figures.ratio("batch_change_ratio", ours.change(), bare.change(), 1.5, work);
    figures.ratio("batch_delete_ratio", ours.delete(), bare.delete(), 1.5, work);
  }

  /** What one topic of a batch takes the operator. */
  double secondsPerTopic() {
    int size = options.scaled(BATCH);
    if (ours.create().isEmpty()) {
      cycle("operator", rig.team, size, ours);
    }
    return Figures.median(ours.create()) / size;
  }

  /**
   * The pause keeps what follows one topic's Ready, such as its Event, out of the next one's time.
   */
  private static double alone(Team team) {
    Rig.pause(Duration.ofMillis(100));
    return team.createOne();
  }

  /** Each step is checked in Kafka, so that neither side can be fast by leaving work out. */
  private List<String> cycle(String who, Team team, int size, Times times) {
    List<String> names = team.names(size);
    rig.settle(QUIET);
    long writes = rig.api.topicWrites();
    times.create().add(step(team, who + " creates", () -> team.create(names)));
    if (team == rig.team) {
      writesPerTopic.add((rig.api.topicWrites() - writes) / (double) size);
    }
    assertThat(rig.kafka.topicNames().containsAll(names)).as("all topics exist").isTrue();

    times.change().add(step(team, who + " changes", () -> team.change(names)));
    List<ConfigResource> resources =
        names.stream().map(name -> new ConfigResource(ConfigResource.Type.TOPIC, name)).toList();
    assertThat(Wait.result(rig.kafka.admin().describeConfigs(resources).all()).values())
        .extracting(config -> config.get("retention.ms").value())
        .containsOnly(Team.SECOND_RETENTION);

    times.delete().add(step(team, who + " deletes", () -> team.delete(names)));
    assertThat(rig.kafka.topicNames()).doesNotContainAnyElementsOf(names);
    return names;
  }

  /**
   * The operator goes on reading Kafka while the floor works, and the floor is not charged for it.
   */
  private double step(Team team, String what, DoubleSupplier work) {
    double cpu = rig.operator().cpuSeconds();
    long writes = rig.api.othersWrites();
    double seconds = rig.profile(what, work);
    Figures.say("       %d API writes meanwhile", rig.api.othersWrites() - writes);
    if (team == floor) {
      seconds -= (rig.operator().cpuSeconds() - cpu) / Runtime.getRuntime().availableProcessors();
    }
    rig.settle(QUIET);
    return seconds;
  }
}
