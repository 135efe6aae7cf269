package dev.castellan.broker.metrics;

import com.yammer.metrics.core.Meter;
import com.yammer.metrics.core.MetricName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import kafka.server.KafkaBroker;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.image.TopicImage;
import org.apache.kafka.metadata.PartitionRegistration;
import org.apache.kafka.metadata.Replicas;
import org.apache.kafka.server.metrics.KafkaMetricsGroup;
import org.apache.kafka.server.metrics.KafkaYammerMetrics;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import org.apache.kafka.storage.log.metrics.BrokerTopicMetrics;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.OptionConverters;

/** Samples one topic's replicas on this broker. */
final class TopicTrafficSampler {
  private static final KafkaMetricsGroup METERS =
      new KafkaMetricsGroup("kafka.server", "BrokerTopicMetrics");

  private final KafkaBroker broker;
  private final MetricName readMeterName;
  private final Map<Integer, ReplicaTrafficSampler> replicas = new HashMap<>();
  private final List<ReplicaTrafficSampler> serving = new ArrayList<>();
  private TopicImage metadata;
  private boolean replicasMatchMetadata;
  private @Nullable Meter readMeter;
  private long readBytes;

  /** What clients wrote to this broker, and read from it, between two samples. */
  record Sample(long in, long out) {}

  TopicTrafficSampler(KafkaBroker broker, TopicImage metadata) {
    this.broker = broker;
    this.metadata = metadata;
    readMeterName =
        METERS.metricName(BrokerTopicMetrics.BYTES_OUT_PER_SEC, Map.of("topic", metadata.name()));
  }

  Collection<ReplicaTrafficSampler> replicas() {
    return replicas.values();
  }

  void follow(TopicImage current) {
    replicasMatchMetadata &= current.equals(metadata);
    metadata = current;
  }

  /**
   * @param first whether this is the broker's first sample, which finds logs of any age
   */
  Sample sample(long millis, boolean first) {
    if (!replicasMatchMetadata) {
      replicasMatchMetadata = findReplicas(first);
    }
    long in = 0;
    for (ReplicaTrafficSampler replica : replicas.values()) {
      in += replica.sampleWrites(millis);
    }
    long out = readSinceLastSample();
    shareReads(out, millis);
    return new Sample(in, out);
  }

  /** Returns whether all were found: the broker makes logs after it publishes the metadata. */
  private boolean findReplicas(boolean first) {
    int self = broker.config().nodeId();
    boolean followersServe = broker.replicaManager().replicaSelectorPlugin().isDefined();
    Map<Integer, ReplicaTrafficSampler> known = new HashMap<>(replicas);
    replicas.clear();
    serving.clear();
    boolean complete = true;
    for (var partition : metadata.partitions().entrySet()) {
      PartitionRegistration state = partition.getValue();
      if (!Replicas.contains(state.replicas, self)) {
        continue;
      }
      UnifiedLog log = log(partition.getKey());
      if (log == null) {
        complete = false;
        continue;
      }
      ReplicaTrafficSampler replica = known.get(partition.getKey());
      if (replica == null || !replica.log.equals(log)) {
        replica = new ReplicaTrafficSampler(log, !first && state.partitionEpoch == 0);
      }
      replicas.put(partition.getKey(), replica);
      boolean leads = state.leader == self;
      boolean inSync = Replicas.contains(state.isr, self);
      boolean serves = leads || (followersServe && inSync);
      replica.setRole(leads, inSync, serves);
      if (serves) {
        serving.add(replica);
      }
    }
    return complete;
  }

  /** Never that of a deleted topic of the same name. */
  private @Nullable UnifiedLog log(int partition) {
    return OptionConverters.toJava(
            broker.replicaManager().localLog(new TopicPartition(metadata.name(), partition)))
        .filter(log -> log.topicId().equals(Optional.of(metadata.id())))
        .orElse(null);
  }

  /** Asking BrokerTopicStats for the meter would create one, with an MBean, for each idle topic. */
  private long readSinceLastSample() {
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
  private void shareReads(long bytes, long millis) {
    if (bytes == 0) {
      serving.forEach(replica -> replica.addReads(0, millis));
      return;
    }
    long[] weights = serving.stream().mapToLong(ReplicaTrafficSampler::currentWrites).toArray();
    if (Arrays.stream(weights).sum() == 0) {
      weights = serving.stream().mapToLong(replica -> Math.max(1, replica.log.size())).toArray();
    }
    double total = (double) Arrays.stream(weights).sum();
    for (int i = 0; i < weights.length; i++) {
      serving.get(i).addReads(Math.round(bytes * (weights[i] / total)), millis);
    }
  }
}
