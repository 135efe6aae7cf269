package dev.castellan.operator.query;

import dev.castellan.core.model.Broker;
import dev.castellan.core.report.TopReport.PartitionLoad;
import dev.castellan.core.traffic.ByteRates;
import dev.castellan.core.traffic.ClusterTraffic;
import dev.castellan.core.traffic.RateWindow;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.TopicSizeReader;
import dev.castellan.operator.kafka.client.KafkaFutures;
import dev.castellan.operator.kafka.guard.GuardClient;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;

/** Reads the traffic and size of every partition that a live broker holds, and notes the gaps. */
record PartitionLoadReader(QueryContext context, GuardClient guards) {
  /** Short, since a person waits for it. */
  private static final Duration EXTERNAL_WINDOW = Duration.ofSeconds(1);

  /**
   * @param partitions without their leaders
   * @param measuredSeconds by topic, where that is known
   */
  record Loads(
      Map<TopicPartition, PartitionLoad> partitions,
      long windowSeconds,
      Map<String, Long> measuredSeconds) {

    /** The time over which a topic's rates are averaged, which is shorter while it is new. */
    long seconds(String topic) {
      return Math.max(
          1, Math.min(windowSeconds, measuredSeconds.getOrDefault(topic, windowSeconds)));
    }
  }

  Loads read() {
    return context.cluster.spec().external() == null
        ? fromGuards()
        : new Loads(fromGrowth(), EXTERNAL_WINDOW.toSeconds(), Map.of());
  }

  private Loads fromGuards() {
    var asked = askForDisks();
    ClusterTraffic traffic = guards.traffic(context.cluster, context.brokers(), RateWindow.CURRENT);
    var disks = KafkaFutures.answers(asked);
    noteMissing(disks);
    Set<TopicPartition> measured = new HashSet<>();
    disks.forEach(
        (broker, directories) -> {
          if (traffic.unanswered().contains(broker)) {
            context.gap(
                "the traffic of broker %d, which is starting, runs an older image or did not answer."
                    .formatted(broker));
          } else {
            directories.values().forEach(disk -> measured.addAll(disk.replicaInfos().keySet()));
          }
        });
    Map<TopicPartition, PartitionLoad> loads = new HashMap<>();
    sizes(disks)
        .forEach(
            (id, bytes) -> {
              ByteRates rates = traffic.rates(id);
              loads.put(
                  id,
                  measured.contains(id)
                      ? new PartitionLoad(id.partition(), null, rates.in(), rates.out(), bytes)
                      : new PartitionLoad(id.partition(), null, null, null, bytes));
            });
    return new Loads(loads, RateWindow.CURRENT.seconds(), traffic.measuredSeconds());
  }

  /** The Admin API has no rates, so bytes in are the growth of a log between two readings. */
  private Map<TopicPartition, PartitionLoad> fromGrowth() {
    long start = System.nanoTime();
    var first = KafkaFutures.answers(askForDisks());
    if (first.isEmpty()) {
      context.gap(
          "sizes and traffic, since no broker described its log directories. The operator needs Describe on the cluster, and some hosted services never tell.");
      return Map.of();
    }
    try {
      TimeUnit.NANOSECONDS.sleep(start + EXTERNAL_WINDOW.toNanos() - System.nanoTime());
    } catch (InterruptedException stopping) {
      throw new InterruptException(stopping);
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    var second = KafkaFutures.answers(askForDisks());
    first.keySet().retainAll(second.keySet());
    second.keySet().retainAll(first.keySet());
    noteMissing(second);
    context.gap(
        "bytes out, since an external cluster gives no rates. Bytes in are how much the logs grew.");
    Map<TopicPartition, Long> before = sizes(first);
    Map<TopicPartition, PartitionLoad> loads = new HashMap<>();
    sizes(second)
        .forEach(
            (id, bytes) -> {
              long growth = bytes - before.getOrDefault(id, 0L);
              // Retention or compaction has just made it smaller.
              Long in = growth < 0 ? null : Math.round(growth / seconds);
              loads.put(id, new PartitionLoad(id.partition(), null, in, null, bytes));
            });
    return loads;
  }

  private Map<Integer, KafkaFuture<Map<String, LogDirDescription>>> askForDisks() {
    List<Integer> alive = context.brokers().stream().filter(Broker::alive).map(Broker::id).toList();
    return new KafkaAdmin(context.admin(), KafkaFutures.BRIEF_TIMEOUT_MS).describeLogDirs(alive);
  }

  private void noteMissing(Map<Integer, Map<String, LogDirDescription>> disks) {
    for (Broker broker : context.brokers()) {
      Map<String, LogDirDescription> own = disks.get(broker.id());
      if (own == null) {
        context.gap(
            "the partitions that only broker %d holds, which %s."
                .formatted(broker.id(), broker.alive() ? "did not answer" : "is down"));
      } else if (own.values().stream().anyMatch(disk -> disk.error() != null)) {
        context.gap(
            "the partitions that only a failed log directory of broker %d holds."
                .formatted(broker.id()));
      }
    }
  }

  private static Map<TopicPartition, Long> sizes(
      Map<Integer, Map<String, LogDirDescription>> disks) {
    Map<TopicPartition, Long> sizes = new HashMap<>();
    disks.values().forEach(broker -> TopicSizeReader.keepLargest(broker.values(), sizes));
    return sizes;
  }
}
