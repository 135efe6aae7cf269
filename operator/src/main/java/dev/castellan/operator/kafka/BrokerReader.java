package dev.castellan.operator.kafka;

import dev.castellan.core.topic.Broker;
import dev.castellan.core.topic.BrokerDefaults;
import dev.castellan.operator.kafka.connect.Answers;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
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
    return settings(brokers).map(BrokerDefaults::of);
  }

  /** The settings of that broker; none if the operator may not see them. */
  public Optional<Map<String, String>> settings(List<Broker> brokers) {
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
        return Optional.of(Map.of());
      }
      if (answer.value() != null) {
        return Optional.ofNullable(answer.value().get(resource)).map(BrokerReader::values);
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

  private static Map<String, String> values(Config config) {
    return config.entries().stream()
        .filter(entry -> entry.value() != null)
        .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
  }
}
