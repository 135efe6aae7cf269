package dev.castellan.core.connector;

import dev.castellan.core.deletion.TopicInUse;
import dev.castellan.core.settings.Globs;
import dev.castellan.core.text.NameList;
import dev.castellan.crds.cluster.TopicRules.InUseIgnore;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorSpec;
import dev.castellan.crds.connector.KafkaConnectorStatus.ConfigError;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Which topics a connector uses, and what that means for their deletion. */
public final class ConnectorTopics {
  private static final int MOST_IN_STATUS = 1000;
  private static final int MOST_NAMED = 5;

  private ConnectorTopics() {}

  /** For its status. The earlier ones stay, since Connect forgets them all when one is deleted. */
  public static List<String> of(ConnectorSnapshot seen, ObservedConnector live) {
    Set<String> topics = new TreeSet<>(live.activeTopics());
    topics.addAll(listed(seen.status().topics()));
    if (live.isSink()) {
      for (String key : List.of("topics", ConnectorConfig.DEAD_LETTER_TOPIC)) {
        Arrays.stream(live.config().getOrDefault(key, "").split(","))
            .map(String::strip)
            .filter(topic -> !topic.isEmpty() && !topic.startsWith("${"))
            .forEach(topics::add);
      }
    }
    return topics.stream()
        .filter(topic -> !seen.deletedTopics().contains(topic) && !seen.text().isSecret(topic))
        .limit(MOST_IN_STATUS)
        .toList();
  }

  /** A running sink would wait for it without failing, at its next bad record. */
  public static Optional<ConfigError> deletedDeadLetterTopic(
      KafkaConnectorSpec spec, Set<String> deletedTopics) {
    return Optional.ofNullable(spec.settings().get(ConnectorConfig.DEAD_LETTER_TOPIC))
        .map(topic -> topic.toString().strip())
        .filter(deletedTopics::contains)
        .map(
            topic ->
                ConnectorValidation.errorAt(
                    spec,
                    ConnectorConfig.DEAD_LETTER_TOPIC,
                    "The topic %s was deleted. Apply a KafkaTopic for it, or name another."
                        .formatted(topic)));
  }

  /**
   * Adds the connectors that use a topic to what is known of its use.
   *
   * @param connectors those of the topic's cluster
   * @param guarded whether the brokers refuse to create a deleted topic. Elsewhere even an idle
   *     producer creates it again, when it refreshes its metadata.
   */
  public static @Nullable TopicInUse use(
      String topic,
      @Nullable TopicInUse known,
      List<KafkaConnector> connectors,
      InUseIgnore ignore,
      boolean guarded) {
    List<KafkaConnector> users =
        connectors.stream()
            .filter(one -> !ObservedConnector.STOPPED.equals(one.status().state()))
            .filter(one -> listed(one.status().topics()).contains(topic))
            .toList();
    List<KafkaConnector> writers = users.stream().filter(one -> writes(one, topic)).toList();
    if (!guarded && !writers.isEmpty()) {
      return TopicInUse.evenIfForced(
          "It is written by KafkaConnector %s, whose producer would create it again on this external cluster. Set the connector's spec.state to stopped until the topic is gone, or delete the connector."
              .formatted(names(writers)));
    }
    // A source may be silent for days, and fails for all its topics when one of them is gone.
    List<KafkaConnector> holders = writers.stream().filter(one -> !isIgnored(one, ignore)).toList();
    if (!holders.isEmpty()) {
      return new TopicInUse(
          "It is written by KafkaConnector %s, which counts as use until it is stopped, deleted or given another config.%s"
              .formatted(names(holders), known == null ? "" : " " + known.evidence()),
          null);
    }
    return known == null || known.gracePeriod() || users.isEmpty()
        ? known
        : new TopicInUse(
            "It is used by KafkaConnector %s. %s".formatted(names(users), known.evidence()),
            known.until());
  }

  /** By the client id that Connect gives its first task's producer. */
  private static boolean isIgnored(KafkaConnector connector, InUseIgnore ignore) {
    return Globs.anyMatches(
        ignore.clientIds(), "connector-producer-" + connector.getMetadata().getName() + "-0");
  }

  private static boolean writes(KafkaConnector connector, String topic) {
    return !ConnectorConfig.SINK.equals(connector.status().type())
        || topic.equals(connector.getSpec().settings().get(ConnectorConfig.DEAD_LETTER_TOPIC));
  }

  private static List<String> listed(@Nullable List<String> topics) {
    return Objects.requireNonNullElse(topics, List.of());
  }

  private static String names(List<KafkaConnector> connectors) {
    return NameList.some(
        connectors,
        MOST_NAMED,
        one -> one.getMetadata().getNamespace() + "/" + one.getMetadata().getName());
  }
}
