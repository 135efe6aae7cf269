package dev.castellan.operator.kafka;

import dev.castellan.core.approval.InheritedSettings;
import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.approval.RiskyChange;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.TemporarySettings;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kafka.reassignment.LayoutReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;

/** Finds the topics whose records a change of the brokers' defaults can discard. */
public record BrokerDefaultsImpactReader(Supplier<Admin> connection) {
  /** The defaults that the brokers have now; empty when none says. */
  public Optional<InheritedSettings> current() {
    try {
      BrokerReader reader = new BrokerReader(connection.get());
      return reader.settings(reader.brokers()).map(InheritedSettings::of);
    } catch (KafkaException | ClusterUnavailableException unanswered) {
      return Optional.empty();
    }
  }

  /**
   * One sentence for each risk that concerns a topic with records. While Kafka does not answer, any
   * may.
   */
  public List<String> effects(InheritedSettings before, InheritedSettings after, Instant now) {
    try {
      return count(connection.get(), before, after, now);
    } catch (KafkaException | ClusterUnavailableException unanswered) {
      return before.risksOfGoingTo(after).stream()
          .map(risk -> InheritedSettings.describe(risk, List.of(), RecordCount.UNKNOWN))
          .toList();
    }
  }

  /** The topics whose records the change can discard. Throws unless Kafka shows every topic. */
  public List<TopicState> endangered(InheritedSettings before, InheritedSettings after) {
    Admin admin = connection.get();
    Set<String> names = new LayoutReader(admin).topics().keySet();
    TopicReading reading = new TopicReader(admin).read(names, names);
    if (reading.topics().size() + reading.gone().size() < names.size()) {
      throw new KafkaException("The broker does not show every topic yet.");
    }
    MarkerSet markers = MarkerCache.read(admin);
    return before.risksOfGoingTo(after).stream()
        .flatMap(risk -> inheriting(risk, before, after, reading, markers).stream())
        .distinct()
        .toList();
  }

  private static List<TopicState> inheriting(
      RiskyChange risk,
      InheritedSettings before,
      InheritedSettings after,
      TopicReading reading,
      MarkerSet markers) {
    return reading.topics().values().stream()
        .filter(
            topic -> {
              TopicConfig config = reading.configs().getOrDefault(topic.name(), TopicConfig.NONE);
              return before.endangers(
                  risk,
                  after,
                  topic.name(),
                  TemporarySettings.withRetention(topic, config, markers, Map.of()));
            })
        .toList();
  }

  private static List<String> count(
      Admin admin, InheritedSettings before, InheritedSettings after, Instant now) {
    Set<String> names = new LayoutReader(admin).topics().keySet();
    TopicReading reading = new TopicReader(admin).read(names, names);
    MarkerSet markers = MarkerCache.read(admin);
    List<String> effects = new ArrayList<>();
    for (RiskyChange risk : before.risksOfGoingTo(after)) {
      List<TopicState> inheriting = inheriting(risk, before, after, reading, markers);
      Map<String, RecordCount> counts =
          new TreeMap<>(
              new RecordCounter(admin)
                  .count(inheriting, topic -> risk.newRetention().map(now::minus)));
      // A topic that this broker does not describe yet may be any of these.
      names.stream()
          .filter(name -> !reading.topics().containsKey(name) && !reading.gone().contains(name))
          .forEach(name -> counts.put(name, RecordCount.UNKNOWN));
      counts.values().removeIf(count -> !count.mayHoldRecords());
      counts.values().stream()
          .reduce(RecordCount::plus)
          .ifPresent(sum -> effects.add(InheritedSettings.describe(risk, counts.keySet(), sum)));
    }
    return effects;
  }
}
