package dev.castellan.core.placement;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A layout while it is being planned, with the running totals that the choices depend on. */
final class LayoutBuilder {
  /** One partition and the replicas planned for it. */
  static final class Entry {
    final PlacementPartition partition;
    final List<Integer> replicas = new ArrayList<>();

    /** Set when nothing more may change it in this plan. */
    boolean fixed;

    /** Its topic's replicas per broker, which the topic's entries share. */
    private final Map<Integer, Integer> topicCounts;

    private Entry(PlacementPartition partition, Map<Integer, Integer> topicCounts) {
      this.partition = partition;
      this.topicCounts = topicCounts;
    }

    boolean changed() {
      return !replicas.equals(partition.state().target());
    }

    boolean copies() {
      return !partition.replicas().containsAll(replicas);
    }

    boolean isLedBy(int broker) {
      return replicas.get(0) == broker;
    }

    /** Whether a reordering, which copies nothing, can make this broker the preferred leader. */
    boolean canBeLedBy(int broker) {
      return !fixed && replicas.contains(broker);
    }

    /** The copies that it takes to have a replica on this broker: none if one is there. */
    int copiesFor(int broker) {
      return partition.replicas().contains(broker) ? 0 : 1;
    }
  }

  /** What is planned for one broker. */
  private static final class Totals {
    int replicas;
    int leaders;
    long bytes;
    long traffic;

    /** The bytes that it has yet to copy. */
    long reserved;
  }

  private record Change(Entry entry, List<Integer> before) {}

  private final Map<Integer, PlacementBroker> brokers = new HashMap<>();
  private final Set<Integer> leaving;
  private final List<Entry> entries = new ArrayList<>();
  private final Map<Integer, Totals> totals = new HashMap<>();
  private final List<Change> changes = new ArrayList<>();
  private final boolean hasRacks;

  LayoutBuilder(ReplicaLayout layout, Set<Integer> leaving) {
    this.leaving = leaving;
    layout.brokers().forEach(broker -> brokers.put(broker.id(), broker));
    hasRacks = brokers.keySet().stream().map(this::rack).distinct().count() > 1;
    Map<String, Map<Integer, Integer>> topicCounts = new HashMap<>();
    for (PlacementPartition partition : layout.partitions()) {
      Entry entry =
          new Entry(
              partition, topicCounts.computeIfAbsent(partition.topic(), t -> new HashMap<>()));
      entries.add(entry);
      entry.replicas.addAll(partition.state().target());
      tally(entry, 1);
      partition.state().adding().forEach(b -> totals(b).reserved += partition.bytes());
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
    return brokers.keySet().stream().filter(this::isOpen).sorted().toList();
  }

  List<Integer> staying() {
    return brokers.keySet().stream().filter(id -> !isLeaving(id)).sorted().toList();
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
    return bytes == 0 || (broker != null && bytes <= broker.room() - totals(id).reserved);
  }

  /** Whether more is to be copied to a broker than it has room for. */
  boolean isOverfull(int id) {
    PlacementBroker broker = brokers.get(id);
    return broker == null || totals(id).reserved > broker.room();
  }

  int count(int broker) {
    return totals(broker).replicas;
  }

  int leaders(int broker) {
    return totals(broker).leaders;
  }

  long bytes(int broker) {
    return totals(broker).bytes;
  }

  /** Of the partitions whose preferred leader it is. */
  long traffic(int broker) {
    return totals(broker).traffic;
  }

  long capacity(int id) {
    PlacementBroker broker = brokers.get(id);
    return broker == null ? 0 : broker.capacity();
  }

  /** Whether there are several racks, and one of them holds two of the entry's replicas. */
  boolean sharesARack(Entry entry) {
    return hasRacks && entry.replicas.stream().anyMatch(b -> sameRackCount(entry, b, b) > 0);
  }

  int topicCount(Entry entry, int broker) {
    return entry.topicCounts.getOrDefault(broker, 0);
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
    return canReplaceGivenRoom(entry, from, to) && hasRoom(entry, to);
  }

  boolean canReplaceGivenRoom(Entry entry, int from, int to) {
    return !entry.fixed
        && entry.replicas.contains(from)
        && !entry.replicas.contains(to)
        && isOpen(to)
        && isLive(to)
        && (entry.copiesFor(to) == 1 || entry.partition.state().isr().contains(to))
        && (!hasRacks || sameRackCount(entry, to, from) <= sameRackCount(entry, from, from));
  }

  void add(Entry entry, int broker) {
    List<Integer> replicas = new ArrayList<>(entry.replicas);
    replicas.add(broker);
    set(entry, replicas);
  }

  void replace(Entry entry, int from, int to) {
    List<Integer> replicas = new ArrayList<>(entry.replicas);
    replicas.set(replicas.indexOf(from), to);
    set(entry, replicas);
  }

  /** Makes one of the replicas the preferred leader. */
  void lead(Entry entry, int leader) {
    List<Integer> replicas = new ArrayList<>(entry.replicas);
    Collections.swap(replicas, 0, replicas.indexOf(leader));
    set(entry, replicas);
  }

  void set(Entry entry, List<Integer> replicas) {
    changes.add(new Change(entry, List.copyOf(entry.replicas)));
    put(entry, replicas);
  }

  /** A point that {@link #rollBack} can return to. */
  int checkpoint() {
    return changes.size();
  }

  void rollBack(int checkpoint) {
    while (changes.size() > checkpoint) {
      Change last = changes.remove(changes.size() - 1);
      put(last.entry(), last.before());
    }
  }

  private void put(Entry entry, List<Integer> replicas) {
    tally(entry, -1);
    entry.replicas.clear();
    entry.replicas.addAll(replicas);
    tally(entry, 1);
  }

  private void tally(Entry entry, int sign) {
    for (int broker : entry.replicas) {
      entry.topicCounts.merge(broker, sign, Integer::sum);
      Totals of = totals(broker);
      of.replicas += sign;
      of.bytes += sign * entry.partition.bytes();
      of.reserved += sign * entry.partition.bytes() * entry.copiesFor(broker);
      if (entry.isLedBy(broker)) {
        of.leaders += sign;
        of.traffic += sign * entry.partition.traffic();
      }
    }
  }

  private Totals totals(int broker) {
    return totals.computeIfAbsent(broker, id -> new Totals());
  }

  private String rack(int id) {
    PlacementBroker broker = brokers.get(id);
    return broker == null ? "" : Objects.requireNonNullElse(broker.state().rack(), "");
  }
}
