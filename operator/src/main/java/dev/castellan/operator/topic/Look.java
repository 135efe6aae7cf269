package dev.castellan.operator.topic;

import dev.castellan.core.topic.TopicState;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The fresh reads of one pass. Each topic is read at most once. */
final class Look {
  private final ClusterState state;
  private final Set<String> asked = new HashSet<>();
  private final Set<String> settled = new HashSet<>();
  private final Map<String, String> hidden = new HashMap<>();

  Look(ClusterState state) {
    this.state = state;
  }

  /**
   * Reads the members' topics into the snapshot, and the settings that it lacks.
   *
   * @param withSettings those whose settings are read in any case
   * @return whether anything changed
   */
  boolean at(List<Member> members, List<Member> withSettings) {
    Set<String> names =
        members.stream()
            .map(member -> member.topicName)
            .filter(asked::add)
            .collect(Collectors.toSet());
    if (names.isEmpty()) {
      return false;
    }
    Set<String> settings =
        names.stream()
            .filter(name -> state.snapshot.config(name) == null)
            .collect(Collectors.toCollection(HashSet::new));
    withSettings.forEach(member -> settings.add(member.topicName));
    TopicReading reading = new TopicReader(state.admin()).read(names, settings);
    boolean changed = !state.snapshot.merge(reading).isEmpty();
    hidden.putAll(reading.hidden());
    settled.addAll(reading.gone());
    reading
        .topics()
        .forEach(
            (name, read) -> {
              TopicState known = state.snapshot.topic(name);
              if (known != null
                  && known.id().equals(read.id())
                  && state.snapshot.config(name) != null) {
                settled.add(name);
              }
            });
    return changed;
  }

  /** Whether this pass has seen the topic, or has the controller's word that there is none. */
  boolean settled(String name) {
    return settled.contains(name);
  }

  /** Why a topic is not settled, for status. */
  String obstacle(String name) {
    String refusal = hidden.get(name);
    return refusal != null
        ? KafkaRefusals.notAuthorized(refusal)
        : "The brokers and the controller do not agree on topic %s yet. It is tried again by itself; if this lasts, look for a broker that lags."
            .formatted(name);
  }
}
