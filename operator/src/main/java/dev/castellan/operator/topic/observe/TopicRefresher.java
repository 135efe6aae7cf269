package dev.castellan.operator.topic.observe;

import dev.castellan.core.model.TopicState;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.TopicReading;
import dev.castellan.operator.topic.state.TopicControllerState;
import dev.castellan.operator.topic.state.TrackedTopic;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The fresh reads of one batch. Each topic is read at most once. */
public final class TopicRefresher {
  private final TopicControllerState state;
  private final Set<String> asked = new HashSet<>();
  private final Set<String> confirmed = new HashSet<>();
  private final Map<String, String> hidden = new HashMap<>();

  public TopicRefresher(TopicControllerState state) {
    this.state = state;
  }

  /**
   * Reads these resources' topics into the snapshot, and the settings that it lacks.
   *
   * @param withSettings those whose settings are read in any case
   * @return whether anything changed
   */
  public boolean refresh(List<TrackedTopic> trackedTopics, List<TrackedTopic> withSettings) {
    Set<String> names = new HashSet<>();
    trackedTopics.stream().map(tracked -> tracked.topicName).filter(asked::add).forEach(names::add);
    if (names.isEmpty()) {
      return false;
    }
    Set<String> settings = new HashSet<>(names);
    settings.removeIf(name -> state.snapshot.config(name) != null);
    withSettings.forEach(tracked -> settings.add(tracked.topicName));
    TopicReading reading = new TopicReader(state.admin()).read(names, settings);
    boolean changed = !state.snapshot.merge(reading).isEmpty();
    hidden.putAll(reading.hidden());
    confirmed.addAll(reading.gone());
    for (TopicState read : reading.topics().values()) {
      TopicState known = state.snapshot.topic(read.name());
      if (known != null
          && known.id().equals(read.id())
          && state.snapshot.config(read.name()) != null) {
        confirmed.add(read.name());
      }
    }
    return changed;
  }

  /** Whether this batch has seen the topic, or has Kafka's word that there is none. */
  public boolean confirmed(String name) {
    return confirmed.contains(name);
  }

  /** Why a topic is not confirmed, for status. */
  public String whyUnconfirmed(String name) {
    String refusal = hidden.get(name);
    return refusal != null
        ? KafkaErrorClassifier.notAuthorized(refusal)
        : "The brokers and the controller do not agree on topic %s yet. It is tried again by itself; if this lasts, look for a broker that lags."
            .formatted(name);
  }
}
