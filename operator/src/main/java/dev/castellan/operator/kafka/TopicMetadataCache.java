package dev.castellan.operator.kafka;

import dev.castellan.core.model.Partition;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.core.topic.TopicNames;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's topics as last read, with the operator's own acknowledged writes laid over them,
 * since any broker may lag behind the controller. For one thread.
 */
public final class TopicMetadataCache {
  /**
   * How long a write of settings outweighs what brokers say. Past that, a broker that still lags
   * costs one needless write.
   */
  private static final long OVERLAY_NANOS = TimeUnit.SECONDS.toNanos(3);

  private static final long DELETED_ID_NANOS = TimeUnit.MINUTES.toNanos(10);

  private static final class Entry {
    @Nullable TopicState state;
    @Nullable TopicConfig config;

    /** A reading that started before these is old news. */
    long stateAt;

    long configAt;

    Entry(long at) {
      stateAt = at;
      configAt = at;
    }
  }

  /**
   * An entry without a state keeps a slow reading from bringing back a topic that has gone since.
   */
  private final Map<String, Entry> entries = new HashMap<>();

  private final Map<String, String> namesByCollisionKey = new HashMap<>();
  private final Map<String, Long> deletedIds = new HashMap<>();

  public @Nullable TopicState topic(String name) {
    Entry entry = entries.get(name);
    return entry == null ? null : entry.state;
  }

  /** Null until the topic's settings have been read. */
  public @Nullable TopicConfig config(String name) {
    Entry entry = entries.get(name);
    return entry == null ? null : entry.config;
  }

  public List<TopicState> topics() {
    return entries.values().stream().map(entry -> entry.state).filter(Objects::nonNull).toList();
  }

  /** The topic that has this name, or one that Kafka cannot tell from it. */
  public @Nullable String holderOf(String name) {
    return namesByCollisionKey.get(TopicNames.collisionKey(name));
  }

  /** Whether the controller has accepted partitions that no broker has described yet. */
  public static boolean awaitsBrokers(TopicState topic) {
    return topic.partitions().isEmpty()
        || topic.partitions().get(topic.partitions().size() - 1).replicas().isEmpty();
  }

  /**
   * @return the topics that changed
   */
  public Set<String> merge(TopicReading reading) {
    long at = reading.startedAt();
    Set<String> changed = new HashSet<>();
    reading
        .topics()
        .forEach(
            (name, state) -> {
              if (mergeState(state, at) | mergeConfig(state, reading.configs().get(name), at)) {
                changed.add(name);
              }
            });
    for (String name :
        Stream.concat(reading.gone().stream(), reading.hidden().keySet().stream()).toList()) {
      Entry entry = entries.get(name);
      if (entry != null
          && entry.state != null
          && at - entry.stateAt >= 0
          && !reading.topics().containsKey(name)) {
        if (reading.gone().contains(name)) {
          deletedIds.put(entry.state.id(), at);
        }
        put(name, null, at);
        changed.add(name);
      }
    }
    return changed;
  }

  public void created(String name, TopicWriter.Created topic) {
    long now = System.nanoTime();
    Entry entry =
        put(name, new TopicState(name, topic.id(), extended(List.of(), topic.partitions())), now);
    entry.config = topic.config();
    entry.configAt = now + OVERLAY_NANOS;
  }

  public void grown(TopicState topic, int partitions) {
    put(
        topic.name(),
        new TopicState(topic.name(), topic.id(), extended(topic.partitions(), partitions)),
        System.nanoTime());
  }

  public void altered(String name, TopicConfig config) {
    Entry entry = entries.get(name);
    if (entry != null) {
      entry.config = config;
      entry.configAt = System.nanoTime() + OVERLAY_NANOS;
    }
  }

  public void deleted(String name, String id) {
    long now = System.nanoTime();
    deletedIds.put(id, now);
    TopicState known = topic(name);
    if (known == null || known.id().equals(id)) {
      put(name, null, now);
    }
  }

  /** Frees what is kept about topics that went long ago. */
  public void prune() {
    long now = System.nanoTime();
    deletedIds.values().removeIf(at -> now - at > DELETED_ID_NANOS);
    entries
        .values()
        .removeIf(entry -> entry.state == null && now - entry.stateAt > DELETED_ID_NANOS);
  }

  private boolean mergeState(TopicState state, long at) {
    Entry entry = entries.get(state.name());
    if (deletedIds.containsKey(state.id())
        || state.partitions().isEmpty()
        || (entry != null && at - entry.stateAt < 0)) {
      return false;
    }
    TopicState known = entry == null ? null : entry.state;
    if (entry != null && state.equals(known)) {
      entry.stateAt = at;
      return false;
    }
    // Partitions never shrink, so fewer of them is a broker that lags.
    if (known != null
        && known.id().equals(state.id())
        && state.partitions().size() < known.partitions().size()) {
      return false;
    }
    put(state.name(), state, at);
    return true;
  }

  private boolean mergeConfig(TopicState state, @Nullable TopicConfig config, long at) {
    Entry entry = entries.get(state.name());
    if (config == null
        || entry == null
        || entry.state == null
        || !entry.state.id().equals(state.id())
        || at - entry.configAt < 0) {
      return false;
    }
    boolean changed = !config.equals(entry.config);
    entry.config = config;
    entry.configAt = at;
    return changed;
  }

  private Entry put(String name, @Nullable TopicState state, long at) {
    Entry entry = entries.computeIfAbsent(name, any -> new Entry(at));
    if (state == null || entry.state == null || !entry.state.id().equals(state.id())) {
      entry.config = null;
      entry.configAt = at;
    }
    entry.state = state;
    entry.stateAt = at;
    if (state == null) {
      namesByCollisionKey.remove(TopicNames.collisionKey(name), name);
    } else {
      namesByCollisionKey.put(TopicNames.collisionKey(name), name);
    }
    return entry;
  }

  private static List<Partition> extended(List<Partition> known, int count) {
    return Stream.concat(
            known.stream(),
            IntStream.range(known.size(), count)
                .mapToObj(
                    id ->
                        new Partition(id, null, List.of(), List.of(), null, List.of(), List.of())))
        .toList();
  }
}
