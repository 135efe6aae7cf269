package dev.castellan.broker.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.guard.DiscardingSettings.Current;
import dev.castellan.core.approval.InheritedSettings;
import dev.castellan.core.approval.RecordLoss;
import dev.castellan.core.topic.TopicConfig;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.server.config.ServerTopicConfigSynonyms;
import org.apache.kafka.storage.internals.log.LogConfig;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Over all of Kafka's topic settings, what the guard refuses a client also waits in a spec. */
class GuardAndApprovalTest {
  /** No client may make these changes, although they discard nothing. */
  private static final Set<String> HARMLESS =
      Set.of(
          "cleanup.policy to compact",
          "remote.storage.enable to true",
          "remote.log.delete.on.disable to false",
          "remote.log.copy.disable",
          "local.retention.ms",
          "local.retention.bytes",
          "remote.copy.lag.ms",
          "remote.copy.lag.bytes");

  private final DiscardingSettings guard = new DiscardingSettings(Map.of());

  record Change(String key, String from, String to) {
    boolean isHarmless() {
      return HARMLESS.contains(key) || HARMLESS.contains(key + " to " + to);
    }
  }

  static Stream<Change> ofTopics() {
    return LogConfig.configKeys().values().stream()
        .flatMap(
            key -> {
              List<String> values =
                  switch (key.type) {
                    case BOOLEAN -> List.of("true", "false");
                    case DOUBLE -> List.of("0.2", "0.8");
                    case LIST -> List.of("compact", "compact,delete");
                    case STRING -> List.of("CreateTime", "LogAppendTime");
                    default -> List.of("1", "2");
                  };
              return Stream.of(
                  new Change(key.name, values.get(0), values.get(1)),
                  new Change(key.name, values.get(1), values.get(0)));
            });
  }

  static Stream<Change> ofBrokers() {
    return ofTopics()
        .filter(
            change -> ServerTopicConfigSynonyms.TOPIC_CONFIG_SYNONYMS.containsKey(change.key()));
  }

  @ParameterizedTest
  @MethodSource("ofTopics")
  void theyAgreeOnATopicsSetting(Change change) {
    Map<String, String> before = Map.of(change.key(), change.from());
    Map<String, String> after = Map.of(change.key(), change.to());

    assertAgree(
        change,
        guard.ofTopic(after, new Current(before, Map.of())),
        RecordLoss.between(new TopicConfig(before, Map.of()), new TopicConfig(after, Map.of())));
  }

  @ParameterizedTest
  @MethodSource("ofBrokers")
  void theyAgreeOnTheBrokersDefault(Change change) {
    String key = ServerTopicConfigSynonyms.TOPIC_CONFIG_SYNONYMS.get(change.key());
    Map<String, String> before = Map.of(key, change.from());
    Map<String, String> after = Map.of(key, change.to());

    assertAgree(
        change,
        guard.ofBrokers(after, new Current(Map.of(), before)),
        InheritedSettings.of(before).risksOfGoingTo(InheritedSettings.of(after)));
  }

  private static void assertAgree(Change change, List<?> refused, List<?> waiting) {
    if (change.isHarmless()) {
      assertThat(refused).hasSize(1);
      assertThat(waiting).isEmpty();
    } else {
      assertThat(waiting).hasSameSizeAs(refused);
    }
  }
}
