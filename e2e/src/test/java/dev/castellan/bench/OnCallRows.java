package dev.castellan.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Plugin;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;

/** How long the plugin's commands take, start to end, at ten thousand topics and 2,000 groups. */
final class OnCallRows {
  private static final int TOPICS_PER_GROUP = 5;
  private static final int RECORDS_PER_TOPIC = 3;
  private static final int IN_FLIGHT = 100;
  private static final String VALUE = "x".repeat(1000);
  private static final int RUNS = 3;
  private static final double GOAL_SECONDS = 5;
  private static final Duration IDLE = Duration.ofMinutes(1);
  private static final Path FILES = Path.of("e2e/target/oncall");
  private static final Path REPORT = FILES.resolve("report.zip");
  private static final String USER =
      TestCluster.manifest(
          "KafkaUser",
          "reader",
          "{authentication: none, access: [{topic: 'bench-*', allow: [read]}]}");

  private final Rig rig;
  private final Figures figures;
  private final List<String> topics;
  private final int groups;

  OnCallRows(Rig rig, Figures figures, List<String> topics) {
    this.rig = rig;
    this.figures = figures;
    this.topics = topics;
    groups = topics.size() / TOPICS_PER_GROUP;
  }

  void run() {
    rig.findProcesses();
    fillTopics();
    commitOffsets();
    rig.settle(FleetRows.QUIET);
    String firstTopic = topics.get(0);
    String lastTopic = topics.get(topics.size() - 1);
    Path manifests = manifestsWithout(lastTopic);

    time("groups", "groups", group(groups - 1));
    time("group", "groups " + group(0), firstTopic);
    time("top", "top", Rig.NAMESPACE + "-");
    time("top_topic", "top " + firstTopic, firstTopic);
    time("access", "access " + firstTopic, firstTopic);
    time("report", "report --file " + REPORT, "report.zip");
    time("plan_user", "plan -f " + write("user.yaml", USER), "reader");
    time("plan_prune", "plan --prune -f " + manifests, lastTopic);
    time("rebalance", "rebalance --dry-run", "brokers");

    figures.add(
        "oncall_peak_rss_mib", rig.operator().peakResidentMib(), 320, "after all of the commands");
    double cpu = rig.operator().cpuSeconds();
    rig.scrape();
    Rig.pause(IDLE);
    figures.add(
        "oncall_idle_cpu_percent",
        100 * (rig.operator().cpuSeconds() - cpu) / IDLE.toSeconds(),
        3,
        "%d s with %d groups that are all behind, and one scrape",
        IDLE.toSeconds(),
        groups);
  }

  /** On many threads, since a producer's first send to a topic blocks for its metadata. */
  private void fillTopics() {
    ExecutorService senders = Executors.newFixedThreadPool(IN_FLIGHT);
    try (KafkaProducer<String, String> producer = rig.kafka.producer(Map.of("linger.ms", 100))) {
      List<Future<Future<RecordMetadata>>> writes = new ArrayList<>();
      for (int round = 0; round < RECORDS_PER_TOPIC; round++) {
        for (String topic : topics) {
          writes.add(senders.submit(() -> producer.send(new ProducerRecord<>(topic, VALUE))));
        }
      }
      writes.forEach(write -> Wait.result(Wait.result(write)));
    } finally {
      senders.shutdown();
    }
  }

  /** Every group is behind on each of its topics, which is the most work for {@code groups}. */
  private void commitOffsets() {
    List<Future<?>> commits = new ArrayList<>();
    for (int group = 0; group < groups; group++) {
      Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
      for (String topic :
          topics.subList(group * TOPICS_PER_GROUP, (group + 1) * TOPICS_PER_GROUP)) {
        offsets.put(new TopicPartition(topic, 0), new OffsetAndMetadata(1));
      }
      commits.add(rig.kafka.admin().alterConsumerGroupOffsets(group(group), offsets).all());
      if (commits.size() % IN_FLIGHT == 0) {
        commits.forEach(Wait::result);
      }
    }
    commits.forEach(Wait::result);
  }

  private Path manifestsWithout(String removed) {
    String manifests =
        topics.stream()
            .filter(topic -> !topic.equals(removed))
            .map(rig.team::manifest)
            .collect(Collectors.joining("\n---\n"));
    return write("topics.yaml", manifests);
  }

  private static Path write(String file, String text) {
    try {
      return Files.writeString(Files.createDirectories(FILES).resolve(file), text);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private void time(String name, String line, String expected) {
    List<Double> seconds = new ArrayList<>();
    for (int run = 0; run < RUNS; run++) {
      REPORT.toFile().delete();
      seconds.add(rig.profile(line, () -> timeOnce(line, expected)));
    }
    figures.add(
        "oncall_" + name + "_seconds",
        Collections.max(seconds),
        GOAL_SECONDS,
        "worst of %d, median %.1f s, at %d topics and %d groups",
        RUNS,
        Figures.median(seconds),
        topics.size(),
        groups);
  }

  private static double timeOnce(String line, String expected) {
    long start = System.nanoTime();
    Command run = Plugin.quietly("", line + " -o json -n " + Rig.NAMESPACE);
    double seconds = Figures.secondsSince(start);
    assertThat(run.out().contains(expected))
        .as("%s names %s; it ended with %d and %s", line, expected, run.exitCode(), run.err())
        .isTrue();
    // An answer that left something out to be in time must not pass unseen.
    JsonNode gaps = Serialization.unmarshal(run.out(), JsonNode.class).path("gaps");
    gaps.forEach(gap -> Figures.say("       not known: %s", gap.asText()));
    return seconds;
  }

  private static String group(int number) {
    return "group-" + number;
  }
}
