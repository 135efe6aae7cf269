package dev.castellan.core.access;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The addresses that a cluster's nodes were told to advertise. Kafka reads them only at start, so a
 * change for a node that was already listed raises the revision, which restarts the nodes.
 *
 * @param nodes by node id, then by Kafka's name of the listener
 * @param former by node id, for each node that has yet to restart after a change
 */
public record AdvertisedAddresses(
    int revision,
    SortedMap<Integer, SortedMap<String, Address>> nodes,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<Integer, Former> former) {
  public static final AdvertisedAddresses EMPTY =
      new AdvertisedAddresses(0, Collections.emptySortedMap(), Map.of());

  /** What a pod was told before a change. Clients are sent there for as long as it runs. */
  public record Former(String podUid, SortedMap<String, Address> addresses) {}

  public AdvertisedAddresses {
    former = new TreeMap<>(Objects.requireNonNullElse(former, Map.of()));
  }

  public Optional<Address> find(int nodeId, ClientListener listener) {
    return Optional.ofNullable(nodes.get(nodeId))
        .map(addresses -> addresses.get(listener.kafkaName()));
  }

  /** The address that a broker has left, and advertises until it restarts. */
  public Optional<Address> findFormer(int nodeId, ClientListener listener) {
    return Optional.ofNullable(former.get(nodeId))
        .map(pod -> pod.addresses().get(listener.kafkaName()));
  }

  /** The addresses to which a broker may be sending clients, the oldest first. */
  public List<Address> inUse(int nodeId, ClientListener listener) {
    return Stream.concat(findFormer(nodeId, listener).stream(), find(nodeId, listener).stream())
        .toList();
  }

  /** Whether any broker serves this listener. */
  public boolean lists(ClientListener listener) {
    return nodes.values().stream()
        .anyMatch(addresses -> addresses.containsKey(listener.kafkaName()));
  }

  /** Kafka's names of the listeners on which a broker advertises this host. */
  public Set<String> listenersAt(String host) {
    return nodes.values().stream()
        .flatMap(addresses -> addresses.entrySet().stream())
        .filter(listener -> listener.getValue().host().equals(host))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  /** The same addresses, after what one of their hosts stands for has changed. */
  public AdvertisedAddresses revised() {
    return new AdvertisedAddresses(revision + 1, nodes, former);
  }

  /**
   * The addresses that replace these.
   *
   * @param podUids by node id, of the pods that run
   */
  public AdvertisedAddresses with(
      SortedMap<Integer, SortedMap<String, Address>> next, Map<Integer, String> podUids) {
    boolean moved = false;
    Map<Integer, Former> left = new TreeMap<>();
    for (Map.Entry<Integer, SortedMap<String, Address>> node : next.entrySet()) {
      SortedMap<String, Address> before = nodes.getOrDefault(node.getKey(), node.getValue());
      moved |= !before.equals(node.getValue());
      String podUid = podUids.get(node.getKey());
      SortedMap<String, Address> told = new TreeMap<>(before);
      Former earlier = former.get(node.getKey());
      if (earlier != null && earlier.podUid().equals(podUid)) {
        told.putAll(earlier.addresses());
      }
      told.keySet().retainAll(node.getValue().keySet());
      told.entrySet().removeAll(node.getValue().entrySet());
      if (podUid != null && !told.isEmpty()) {
        left.put(node.getKey(), new Former(podUid, told));
      }
    }
    return new AdvertisedAddresses(moved ? revision + 1 : revision, next, left);
  }
}
