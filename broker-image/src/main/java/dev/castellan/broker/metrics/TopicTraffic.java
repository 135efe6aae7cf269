package dev.castellan.broker.metrics;

import com.yammer.metrics.core.Meter;
import com.yammer.metrics.core.MetricName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import kafka.server.KafkaBroker;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.metadata.LeaderAndIsr;
import org.apache.kafka.server.metrics.KafkaMetricsGroup;
import org.apache.kafka.server.metrics.KafkaYammerMetrics;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import org.apache.kafka.storage.log.metrics.BrokerTopicMetrics;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.OptionConverters;

/** Samples one topic's replicas on this broker. */
final class TopicTraffic {
  private static final KafkaMetricsGroup METERS =
      new KafkaMetricsGroup("kafka.server", "BrokerTopicMetrics");

  private final KafkaBroker broker;
  private final String topic;
  private final Map<Integer, ReplicaTraffic> replicas = new HashMap<>();
  private @Nullable MetricName readMeterName;
  private @Nullable Meter readMeter;
  private long readBytes;

  /** What clients wrote to this broker, and read from it, between two samples. */
  record Sample(long in, long out) {}

  TopicTraffic(KafkaBroker broker, String topic) {
    this.broker = broker;
    this.topic = topic;
  }

  Collection<ReplicaTraffic> replicas() {
    return replicas.values();
  }

  /**
   * @param first whether this is the broker's first sample, which finds logs of any age
   */
  Sample sample(long millis, boolean first) {
    int self = broker.config().nodeId();
    boolean followersServe = broker.replicaManager().replicaSelectorPlugin().isDefined();
    int partitions = broker.metadataCache().numPartitions(topic).orElse(0);
    replicas.keySet().removeIf(partition -> partition >= partitions);
    List<ReplicaTraffic> serving = new ArrayList<>();
    long in = 0;
    for (int partition = 0; partition < partitions; partition++) {
      UnifiedLog log = log(partition);
      LeaderAndIsr state =
          log == null
              ? null
              : broker.metadataCache().getLeaderAndIsr(topic, partition).orElse(null);
      if (log == null || state == null) {
        replicas.remove(partition);
        continue;
      }
      ReplicaTraffic replica = replicas.get(partition);
      if (replica == null || !replica.log.equals(log)) {
        replica = new ReplicaTraffic(log, !first && state.partitionEpoch() == 0);
        replicas.put(partition, replica);
      }
      boolean leads = state.leader() == self;
      boolean inSync = state.isr().contains(self);
      long written = replica.sampleWrites(inSync, millis);
      in += leads ? written : 0;
      boolean serves = leads || (followersServe && inSync);
      replica.serveConsumers(serves);
      if (serves) {
        serving.add(replica);
      }
    }
    long out = replicas.isEmpty() ? 0 : readSinceLastSample();
    shareReads(out, serving, millis);
    return new Sample(in, out);
  }

  private @Nullable UnifiedLog log(int partition) {
    return OptionConverters.toJava(
            broker.replicaManager().localLog(new TopicPartition(topic, partition)))
        .orElse(null);
  }

  /** Asking BrokerTopicStats for the meter would create one, with an MBean, for each idle topic. */
  private long readSinceLastSample() {
    if (readMeterName == null) {
      readMeterName =
          METERS.metricName(BrokerTopicMetrics.BYTES_OUT_PER_SEC, Map.of("topic", topic));
    }
    if (!(KafkaYammerMetrics.defaultRegistry().allMetrics().get(readMeterName)
        instanceof Meter meter)) {
      return 0;
    }
    long before = meter.equals(readMeter) ? readBytes : 0;
    readMeter = meter;
    readBytes = meter.count();
    return readBytes - before;
  }

  /**
   * Kafka counts reads by topic. Consumers mostly read what was just written, and otherwise what is
   * stored, so partitions get their share by that.
   */
  private static void shareReads(long bytes, List<ReplicaTraffic> serving, long millis) {
    if (bytes == 0) {
      serving.forEach(replica -> replica.addReads(0, millis));
      return;
    }
    long[] weights = serving.stream().mapToLong(ReplicaTraffic::currentWrites).toArray();
    if (Arrays.stream(weights).sum() == 0) {
      weights = serving.stream().mapToLong(replica -> Math.max(1, replica.log.size())).toArray();
    }
    double total = (double) Arrays.stream(weights).sum();
    for (int i = 0; i < weights.length; i++) {
      serving.get(i).addReads(Math.round(bytes * (weights[i] / total)), millis);
    }
  }
}
