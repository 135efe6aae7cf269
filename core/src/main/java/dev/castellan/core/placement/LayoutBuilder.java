package dev.castellan.core.placement;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** A layout while it is being planned, with the running totals that the choices depend on. */
final class LayoutBuilder {
  /** One partition and the replicas planned for it. */
  static final class Entry {
    final PlacementPartition partition;
    final List<Integer> replicas = new ArrayList<>();

    /** Set when nothing more may change it in this plan. */
    boolean fixed;

    Entry(PlacementPartition partition) {
      this.partition = partition;
    }

    boolean changed() {
      return !replicas.equals(partition.state().target());
    }

    /** The copies that it takes to have a replica on this broker: none if one is there. */
    int copiesFor(int broker) {
      return partition.replicas().contains(broker) ? 0 : 1;
    }
  }

  private final Map<Integer, PlacementBroker> brokers = new TreeMap<>();
  private final Set<Integer> leaving;
  private final List<Entry> entries = new ArrayList<>();
  private final Map<Integer, Integer> counts = new HashMap<>();
  private final Map<String, Map<Integer, Integer>> topicCounts = new HashMap<>();
  private final Map<Integer, Long> reservedBytes = new HashMap<>();

  LayoutBuilder(ReplicaLayout layout, Set<Integer> leaving) {
    this.leaving = leaving;
    layout.brokers().forEach(broker -> brokers.put(broker.id(), broker));
    for (PlacementPartition partition : layout.partitions()) {
      Entry entry = new Entry(partition);
      entries.add(entry);
      set(entry, partition.state().target());
      partition.state().adding().forEach(b -> reservedBytes.merge(b, partition.bytes(), Long::sum));
    }
    entries.sort(
        Comparator.comparing((Entry e) -> e.partition.topic())
            .thenComparingInt(e -> e.partition.id().partition()));
  }

  List<Entry> entries() {
    return entries;
  }

  /** The brokers that may take new replicas, now or when they are back. */
  List<Integer> open() {
    return brokers.keySet().stream().filter(this::isOpen).toList();
  }

  List<Integer> staying() {
    return brokers.keySet().stream().filter(id -> !isLeaving(id)).toList();
  }

  boolean isOpen(int id) {
    PlacementBroker broker = brokers.get(id);
    return broker != null && !broker.cordoned() && !leaving.contains(id);
  }

  boolean isLive(int id) {
    PlacementBroker broker = brokers.get(id);
    return broker != null && broker.state().alive();
  }

  boolean isLeaving(int id) {
    return leaving.contains(id);
  }

  boolean hasRoom(Entry entry, int id) {
    PlacementBroker broker = brokers.get(id);
    long bytes = entry.partition.bytes() * entry.copiesFor(id);
    return bytes == 0
        || (broker != null && bytes <= broker.room() - reservedBytes.getOrDefault(id, 0L));
  }

  int count(int broker) {
    return counts.getOrDefault(broker, 0);
  }

  int topicCount(Entry entry, int broker) {
    return topicCounts.getOrDefault(entry.partition.topic(), Map.of()).getOrDefault(broker, 0);
  }

  /**
   * How many of the entry's replicas, apart from the one on {@code except}, share a broker's rack.
   */
  int sameRackCount(Entry entry, int broker, int except) {
    int count = 0;
    for (int replica : entry.replicas) {
      if (replica != except && rack(replica).equals(rack(broker))) {
        count++;
      }
    }
    return count;
  }

  /** Whether a replica can go elsewhere without crowding a rack, filling a disk or losing sync. */
  boolean canReplace(Entry entry, int from, int to) {
    return !entry.fixed
        && entry.replicas.contains(from)
        && !entry.replicas.contains(to)
        && isOpen(to)
        && isLive(to)
        && (entry.copiesFor(to) == 1 || entry.partition.state().isr().contains(to))
        && hasRoom(entry, to)
        && sameRackCount(entry, to, from) <= sameRackCount(entry, from, from);
  }

  void replace(Entry entry, int from, int to) {
    set(entry, entry.replicas.stream().map(b -> b == from ? to : b).toList());
  }

  void set(Entry entry, List<Integer> replicas) {
    tally(entry, -1);
    entry.replicas.clear();
    entry.replicas.addAll(replicas);
    tally(entry, 1);
  }

  private void tally(Entry entry, int sign) {
    Map<Integer, Integer> ofTopic =
        topicCounts.computeIfAbsent(entry.partition.topic(), t -> new HashMap<>());
    for (int broker : entry.replicas) {
      counts.merge(broker, sign, Integer::sum);
      ofTopic.merge(broker, sign, Integer::sum);
      reservedBytes.merge(
          broker, sign * entry.copiesFor(broker) * entry.partition.bytes(), Long::sum);
    }
  }

  private String rack(int id) {
    PlacementBroker broker = brokers.get(id);
    return broker == null ? "" : Objects.requireNonNullElse(broker.state().rack(), "");
  }
}
