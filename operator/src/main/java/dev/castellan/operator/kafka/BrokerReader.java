package dev.castellan.operator.kafka;

import dev.castellan.core.topic.Broker;
import dev.castellan.core.topic.BrokerDefaults;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.operator.kafka.connect.Answers;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.config.ConfigResource;

/** Reads a cluster's brokers and what they give a topic by default. */
public final class BrokerReader {
  private final Admin admin;

  public BrokerReader(Admin admin) {
    this.admin = admin;
  }

  /** In order of id. Kafka before 4.0 lists only the live ones. */
  public List<Broker> brokers() {
    Answer<Collection<Node>> all = nodes(true);
    return (all.withheld() ? nodes(false) : all)
        .orThrow().stream()
            .map(node -> new Broker(node.id(), node.host(), node.rack(), !node.isFenced()))
            .sorted(Comparator.comparingInt(Broker::id))
            .toList();
  }

  /** What the first live broker that answers says; empty when none does. */
  public Optional<BrokerDefaults> defaults(List<Broker> brokers) {
    for (Broker broker : brokers.stream().filter(Broker::alive).toList()) {
      ConfigResource resource =
          new ConfigResource(ConfigResource.Type.BROKER, Integer.toString(broker.id()));
      Answer<Map<ConfigResource, Config>> answer =
          Answer.to(
              admin
                  .describeConfigs(
                      List.of(resource),
                      new DescribeConfigsOptions().timeoutMs(TopicReader.TIMEOUT_MS / 5))
                  .all());
      if (answer.withheld()) {
        return Optional.of(BrokerDefaults.UNKNOWN);
      }
      if (answer.value() != null) {
        return Optional.ofNullable(answer.value().get(resource)).map(BrokerReader::defaults);
      }
    }
    return Optional.empty();
  }

  private Answer<Collection<Node>> nodes(boolean withFenced) {
    DescribeClusterOptions options =
        new DescribeClusterOptions()
            .includeFencedBrokers(withFenced)
            .timeoutMs(TopicReader.TIMEOUT_MS);
    return Answer.to(Answers.soonest(() -> admin.describeCluster(options).nodes()));
  }

  private static BrokerDefaults defaults(Config config) {
    Map<String, String> settings = new HashMap<>();
    value(config, "min.insync.replicas")
        .ifPresent(value -> settings.put(TopicConfig.MIN_ISR, value));
    value(config, "log.cleanup.policy")
        .ifPresent(value -> settings.put(TopicConfig.CLEANUP_POLICY, value));
    value(config, "log.retention.bytes")
        .ifPresent(value -> settings.put(TopicConfig.RETENTION_BYTES, value));
    for (String key : TopicConfig.COMPACTION_DELAYS) {
      value(config, "log.cleaner." + key).ifPresent(value -> settings.put(key, value));
    }
    value(config, "log.retention.ms")
        .map(Long::valueOf)
        .or(
            () ->
                value(config, "log.retention.minutes")
                    .map(minutes -> TimeUnit.MINUTES.toMillis(Long.parseLong(minutes))))
        .or(
            () ->
                value(config, "log.retention.hours")
                    .map(hours -> TimeUnit.HOURS.toMillis(Long.parseLong(hours))))
        .ifPresent(
            millis -> settings.put(TopicConfig.RETENTION_MS, Long.toString(Math.max(-1, millis))));
    return new BrokerDefaults(
        value(config, "num.partitions").map(Integer::valueOf).orElse(1),
        value(config, "default.replication.factor").map(Integer::valueOf).orElse(null),
        Map.copyOf(settings));
  }

  private static Optional<String> value(Config config, String key) {
    return Optional.ofNullable(config.get(key)).map(ConfigEntry::value);
  }
}
