package dev.castellan.core.traffic;

import dev.castellan.core.traffic.TrafficReport.Replica;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * The rates of a cluster's partitions.
 *
 * @param partitions those with traffic
 * @param measuredSeconds by topic with traffic, for how long its rates have been measured
 * @param unanswered the live brokers that gave no rates, so that their share is missing
 */
public record ClusterTraffic(
    Map<TopicPartition, ByteRates> partitions,
    Map<String, Long> measuredSeconds,
    List<Integer> unanswered) {

  /**
   * Every replica sees the same writes, so the one that has measured longest speaks for them. Reads
   * add up, since followers may serve consumers too.
   */
  public static ClusterTraffic of(Collection<TrafficReport> reports, List<Integer> unanswered) {
    Map<TopicPartition, Replica> merged = new HashMap<>();
    for (TrafficReport report : reports) {
      report.replicas().forEach(one -> merged.merge(one.partition(), one, ClusterTraffic::merge));
    }
    Map<TopicPartition, ByteRates> partitions = new HashMap<>();
    Map<String, Long> seconds = new HashMap<>();
    merged.forEach(
        (partition, replica) -> {
          partitions.put(partition, replica.rates());
          seconds.merge(partition.topic(), replica.seconds(), Math::max);
        });
    return new ClusterTraffic(partitions, seconds, unanswered);
  }

  public ByteRates rates(TopicPartition partition) {
    return partitions.getOrDefault(partition, ByteRates.IDLE);
  }

  private static Replica merge(Replica first, Replica second) {
    Replica longest = second.seconds() > first.seconds() ? second : first;
    return new Replica(
        longest.partition(),
        new ByteRates(longest.rates().in(), first.rates().out() + second.rates().out()),
        longest.seconds());
  }
}
