package dev.castellan.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/** The rows at ten thousand topics. */
final class FleetRows {
  private static final int FLEET = 10_000;

  /** Longer than the operator goes between two readings of a Kafka that changes. */
  static final Duration QUIET = Duration.ofSeconds(9);

  /** As long as the longest gap between two full readings, so that it holds one at least. */
  private static final Duration IDLE = Duration.ofMinutes(2);

  private static final Duration BETWEEN_LONE_TOPICS = Duration.ofSeconds(2);
  private static final int DRIFTS = 3;

  private final Rig rig;
  private final Figures figures;
  private final List<String> names;

  /** Creates the fleet in one burst, and single topics beside it. */
  FleetRows(Rig rig, Options options, Figures figures, double secondsPerTopicOfBatch) {
    this.rig = rig;
    this.figures = figures;
    names = rig.team.names(options.scaled(FLEET));
    long writes = rig.api.othersWrites();
    CompletableFuture<Double> burst =
        CompletableFuture.supplyAsync(
            () -> rig.profile("operator creates fleet", () -> rig.team.create(names)));
    List<Double> lone = new ArrayList<>();
    List<Double> afterTheBurst = new ArrayList<>();
    do {
      Rig.pause(BETWEEN_LONE_TOPICS);
      lone.add(rig.tenant.createOne());
      // Until then, one more topic of the same namespace is part of the burst.
      if (!rig.team.isSending()) {
        afterTheBurst.add(rig.team.createOne());
      }
    } while (!burst.isDone());
    double perTopic = burst.join() / names.size();
    Figures.say("       %d API writes meanwhile", rig.api.othersWrites() - writes);
    assertThat(rig.kafka.topicNames().containsAll(names)).as("all topics exist").isTrue();
    figures.add(
        "fleet_time_per_topic_ratio",
        perTopic / secondsPerTopicOfBatch,
        1.2,
        "%.2f ms at %d topics, %.2f ms at %d",
        perTopic * 1000,
        names.size(),
        secondsPerTopicOfBatch * 1000,
        options.scaled(TopicRows.BATCH));
    worst("lone_topic_in_burst_seconds", lone, 5);
    if (afterTheBurst.isEmpty()) {
      Figures.say("       the operator kept up with the burst, so no topic came behind it");
    } else {
      worst("lone_topic_behind_burst_seconds", afterTheBurst, 5);
    }
    rig.settle(QUIET);
  }

  List<String> names() {
    return names;
  }

  void idle() {
    List<String> counts = rig.api.writeCounts();
    long writes = rig.api.othersWrites();
    double cpu = rig.operator().cpuSeconds();
    long start = System.nanoTime();
    for (int scrape = 0; scrape < 2; scrape++) {
      rig.scrape();
      Rig.pause(IDLE.dividedBy(2));
    }
    double percent = 100 * (rig.operator().cpuSeconds() - cpu) / Figures.secondsSince(start);
    String detail =
        "%d s at %d topics, with a scrape of the metrics each minute"
            .formatted(IDLE.toSeconds(), names.size());
    figures.add("idle_api_writes", rig.api.othersWrites() - writes, 0, detail);
    rig.api.writeCounts().stream()
        .filter(line -> !counts.contains(line) && !line.contains("\"leases\""))
        .forEach(line -> Figures.say("       grew: %s", line));
    figures.add("idle_cpu_percent", percent, 3, detail);

    List<Double> repairs = new ArrayList<>();
    for (int i = 0; i < DRIFTS; i++) {
      repairs.add(drift(names.get(i * names.size() / DRIFTS)));
    }
    worst("drift_repair_seconds", repairs, 10);
    rig.settle(QUIET);
  }

  /**
   * Keeps the only broker away until every status says so, restarts it, and applies single topics
   * while the operator puts every status right again.
   */
  void outage() {
    rig.findProcesses();
    Pod old = rig.kafka.pods().get(0);
    Pods.signal(old, "STOP");
    Wait.until("every status to show the outage")
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofSeconds(2))
        .until(() -> rig.topicsInSync() == 0);
    rig.settle(QUIET);
    long writes = rig.api.castellanWrites();
    Pods.killAndReplace(old);
    Wait.until("the broker to be back")
        .atMost(Duration.ofMinutes(5))
        .until(
            () ->
                rig.kafka.pods().stream()
                    .anyMatch(
                        pod ->
                            !pod.getMetadata().getUid().equals(old.getMetadata().getUid())
                                && Readiness.isPodReady(pod)));
    // A ready broker takes up no new topic, from anyone, until it leads all of its old ones.
    long ready = System.nanoTime();
    rig.findProcesses();
    Wait.until("the controller").until(() -> !rig.kafka.topicNames().isEmpty());
    Wait.result(rig.kafka.admin().createTopics(List.of(new NewTopic("probe", 1, (short) 1))).all());
    var end = Map.of(new TopicPartition("probe", 0), OffsetSpec.latest());
    Wait.until("the broker to take up a new topic")
        .until(() -> Wait.result(rig.kafka.admin().listOffsets(end).all()) != null);
    Figures.say(
        "       the broker took up a new topic %.1f s after it was ready",
        Figures.secondsSince(ready));
    List<Double> lone = new ArrayList<>();
    List<Long> waiting = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      waiting.add(Math.round(rig.scrape().sum("castellan_api_writes_waiting")));
      lone.add(rig.team.createOne());
      Rig.pause(BETWEEN_LONE_TOPICS);
    }
    rig.settle(QUIET);
    long written = rig.api.castellanWrites() - writes;
    assertThat(written).as("statuses written after the restart").isGreaterThan(names.size());
    assertThat(waiting.get(0)).as("writes that waited before the first new topic").isPositive();
    figures.add(
        "lone_topic_after_outage_seconds",
        Collections.max(lone),
        5,
        "worst of %d, median %.2f s; %s writes waited, and %d went to %d topics in all",
        lone.size(),
        Figures.median(lone),
        waiting,
        written,
        names.size());
    figures.add(
        "outage_peak_rss_mib",
        rig.operator().peakResidentMib(),
        320,
        "with every status waiting to be written");
  }

  /** The highest peak of any operator process that had the fleet. */
  void memory() {
    figures.add("fleet_peak_rss_mib", rig.notePeakResidentMib(), 320, "at %d topics", names.size());
  }

  private double drift(String topic) {
    long start = System.nanoTime();
    Wait.result(
        rig.kafka
            .admin()
            .incrementalAlterConfigs(
                Map.of(
                    new ConfigResource(ConfigResource.Type.TOPIC, topic),
                    List.of(
                        new AlterConfigOp(
                            new ConfigEntry("retention.ms", Team.SECOND_RETENTION),
                            AlterConfigOp.OpType.SET))))
            .all());
    // The broker may still show the old value for a moment.
    for (String value : List.of(Team.SECOND_RETENTION, Team.FIRST_RETENTION)) {
      Wait.until("retention.ms=" + value)
          .pollInterval(Duration.ofMillis(20))
          .until(
              () ->
                  rig.kafka
                      .config(ConfigResource.Type.TOPIC, topic)
                      .get("retention.ms")
                      .equals(value));
    }
    return Figures.secondsSince(start);
  }

  private void worst(String name, List<Double> seconds, double goal) {
    figures.add(
        name,
        Collections.max(seconds),
        goal,
        "worst of %d, median %.2f s, at %d topics",
        seconds.size(),
        Figures.median(seconds),
        names.size());
  }
}
