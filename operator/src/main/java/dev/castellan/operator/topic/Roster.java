package dev.castellan.operator.topic;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The resources of one cluster, by name and by the topic that they ask for. */
final class Roster {
  private final Map<String, Member> byId = new HashMap<>();
  private final Map<String, List<Member>> byKey = new HashMap<>();
  private final Map<String, Integer> countByNamespace = new HashMap<>();

  @Nullable Member get(String id) {
    return byId.get(id);
  }

  Collection<Member> all() {
    return byId.values();
  }

  Set<String> namespaces() {
    return countByNamespace.keySet();
  }

  List<Member> withKey(String key) {
    return byKey.getOrDefault(key, List.of());
  }

  List<Member> withKeys(List<String> keys) {
    return keys.stream().flatMap(key -> withKey(key).stream()).toList();
  }

  boolean contains(Member member) {
    return byId.get(Member.idOf(member.resource())) == member;
  }

  void add(Member member) {
    byId.put(Member.idOf(member.resource()), member);
    countByNamespace.merge(member.namespace(), 1, Integer::sum);
    byKey.put(member.key, Stream.concat(withKey(member.key).stream(), Stream.of(member)).toList());
  }

  void remove(Member member) {
    byId.remove(Member.idOf(member.resource()));
    countByNamespace.computeIfPresent(
        member.namespace(), (namespace, count) -> count == 1 ? null : count - 1);
    List<Member> others = withKey(member.key).stream().filter(other -> other != member).toList();
    if (others.isEmpty()) {
      byKey.remove(member.key);
    } else {
      byKey.put(member.key, others);
    }
  }
}
