package dev.castellan.operator.kafka;

import dev.castellan.core.model.Broker;
import dev.castellan.core.topic.BrokerDefaults;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;

/** Reads a cluster's brokers and what they give a topic by default. */
public record BrokerReader(Admin admin) {

  /** In order of id. Kafka before 4.0 lists only the live ones. */
  public List<Broker> brokers() {
    return new KafkaAdmin(admin)
        .registeredBrokers().stream()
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
    KafkaAdmin kafka = new KafkaAdmin(admin, KafkaAdmin.TIMEOUT_MS / 5);
    for (Broker broker : brokers.stream().filter(Broker::alive).toList()) {
      KafkaResult<Config> result =
          KafkaResult.to(kafka.describeConfig(KafkaAdmin.broker(broker.id())));
      if (result.isDeniedOrUnsupported()) {
        return Optional.of(Map.of());
      }
      if (result.value() != null) {
        return Optional.of(values(result.value()));
      }
    }
    return Optional.empty();
  }

  private static Map<String, String> values(Config config) {
    return config.entries().stream()
        .filter(entry -> entry.value() != null)
        .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
  }
}
