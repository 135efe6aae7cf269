package dev.castellan.core.placement;

import dev.castellan.core.traffic.ByteRates;
import dev.castellan.core.traffic.ClusterTraffic;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** The traffic to expect of each partition, in bytes per second written and read. */
public final class LeaderTraffic {
  /** A topic's traffic has ended when it is down to this part of its mean. */
  private static final double ENDED = 0.25;

  private LeaderTraffic() {}

  /** The sustained rates, except where they only remember a burst, such as a bulk load. */
  public static Map<TopicPartition, Long> of(ClusterTraffic sustained, ClusterTraffic current) {
    Map<String, Long> mean = byTopic(sustained);
    Map<String, Long> now = byTopic(current);
    Map<TopicPartition, Long> rates = new HashMap<>();
    for (TopicPartition id : sustained.partitions().keySet()) {
      boolean ended = now.getOrDefault(id.topic(), 0L) < ENDED * mean.getOrDefault(id.topic(), 0L);
      rates.put(id, sum((ended ? current : sustained).rates(id)));
    }
    return rates;
  }

  /**
   * The rates just after a rebalance. A replica that has moved knows nothing of earlier traffic, so
   * those from before it stand, except for a topic whose traffic has since doubled.
   */
  public static Map<TopicPartition, Long> afterMoves(
      Map<TopicPartition, Long> before, Map<TopicPartition, Long> fresh) {
    Map<String, Long> growth = new HashMap<>();
    fresh.forEach((id, rate) -> growth.merge(id.topic(), rate, Long::sum));
    before.forEach((id, rate) -> growth.merge(id.topic(), -2 * rate, Long::sum));
    Map<TopicPartition, Long> rates = new HashMap<>(fresh);
    rates.keySet().removeIf(id -> growth.getOrDefault(id.topic(), 0L) <= 0);
    before.forEach(
        (id, rate) -> {
          if (growth.getOrDefault(id.topic(), 0L) <= 0) {
            rates.put(id, rate);
          }
        });
    return rates;
  }

  private static Map<String, Long> byTopic(ClusterTraffic traffic) {
    Map<String, Long> sums = new HashMap<>();
    traffic.partitions().forEach((id, rates) -> sums.merge(id.topic(), sum(rates), Long::sum));
    return sums;
  }

  private static long sum(ByteRates rates) {
    return rates.in() + rates.out();
  }
}
