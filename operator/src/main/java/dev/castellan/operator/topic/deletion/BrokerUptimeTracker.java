package dev.castellan.operator.topic.deletion;

import dev.castellan.core.model.Broker;
import dev.castellan.core.model.TopicState;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Since when brokers have been up or down, as far as this operator has watched. */
final class BrokerUptimeTracker {
  /** In a longer gap between two polls, a broker may have come and gone. */
  private static final Duration LONGEST_GAP = Duration.ofSeconds(30);

  private final Map<Integer, Instant> downSince = new HashMap<>();
  private Map<Integer, String> hosts = Map.of();
  private @Nullable Instant allUpSince;
  private Instant observedAt = Instant.EPOCH;

  void observe(List<Broker> brokers, Instant now) {
    if (now.isAfter(observedAt.plus(LONGEST_GAP))) {
      downSince.clear();
      allUpSince = null;
    }
    observedAt = now;
    hosts =
        brokers.stream().filter(Broker::alive).collect(Collectors.toMap(Broker::id, Broker::host));
    downSince.keySet().removeAll(hosts.keySet());
    brokers.stream()
        .filter(one -> !one.alive())
        .forEach(one -> downSince.putIfAbsent(one.id(), now));
    if (hosts.size() < brokers.size() || brokers.isEmpty()) {
      allUpSince = null;
    } else if (allUpSince == null) {
      allUpSince = now;
    }
  }

  /** The hosts of the live brokers, by node id. */
  Map<Integer, String> hosts() {
    return hosts;
  }

  /** A replica on a broker that is not even registered is down too. */
  Map<Integer, Instant> downSince(Collection<TopicState> topics, Instant now) {
    topics.stream()
        .flatMap(topic -> topic.brokers().stream())
        .filter(replica -> !hosts.containsKey(replica))
        .forEach(replica -> downSince.putIfAbsent(replica, now));
    return Map.copyOf(downSince);
  }

  /** Null while a registered broker is down. */
  @Nullable Instant allUpSince() {
    return allUpSince;
  }
}
