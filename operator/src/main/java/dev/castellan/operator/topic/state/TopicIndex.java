package dev.castellan.operator.topic.state;

import dev.castellan.operator.kubernetes.ResourceCache;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The resources of one cluster, by name and by the topic that they ask for. */
public final class TopicIndex {
  private final Map<String, TrackedTopic> byId = new HashMap<>();
  private final Map<String, List<TrackedTopic>> byKey = new HashMap<>();
  private final Map<String, Integer> countByNamespace = new HashMap<>();

  public @Nullable TrackedTopic get(String id) {
    return byId.get(id);
  }

  public Collection<TrackedTopic> all() {
    return byId.values();
  }

  public Set<String> namespaces() {
    return countByNamespace.keySet();
  }

  public List<TrackedTopic> withKey(String key) {
    return byKey.getOrDefault(key, List.of());
  }

  public List<TrackedTopic> withKeys(List<String> keys) {
    return keys.stream().flatMap(key -> withKey(key).stream()).toList();
  }

  public boolean contains(TrackedTopic tracked) {
    return byId.get(ResourceCache.idOf(tracked.resource())) == tracked;
  }

  public void add(TrackedTopic tracked) {
    byId.put(ResourceCache.idOf(tracked.resource()), tracked);
    countByNamespace.merge(tracked.namespace(), 1, Integer::sum);
    byKey.put(
        tracked.key, Stream.concat(withKey(tracked.key).stream(), Stream.of(tracked)).toList());
  }

  public void remove(TrackedTopic tracked) {
    byId.remove(ResourceCache.idOf(tracked.resource()));
    countByNamespace.computeIfPresent(
        tracked.namespace(), (namespace, count) -> count == 1 ? null : count - 1);
    List<TrackedTopic> others =
        withKey(tracked.key).stream().filter(other -> other != tracked).toList();
    if (others.isEmpty()) {
      byKey.remove(tracked.key);
    } else {
      byKey.put(tracked.key, others);
    }
  }
}
