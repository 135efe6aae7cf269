package dev.castellan.core.access;

import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;

/**
 * The addresses that a cluster's nodes were told to advertise. Kafka reads them only at start, so a
 * change for a node that was already listed raises the revision, which restarts the nodes.
 *
 * @param nodes by node id, then by Kafka's name of the listener
 */
public record AdvertisedAddresses(
    int revision, SortedMap<Integer, SortedMap<String, Address>> nodes) {
  public static final AdvertisedAddresses EMPTY =
      new AdvertisedAddresses(0, Collections.emptySortedMap());

  public Optional<Address> find(int nodeId, ClientListener listener) {
    return Optional.ofNullable(nodes.get(nodeId))
        .map(addresses -> addresses.get(listener.kafkaName()));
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
    return new AdvertisedAddresses(revision + 1, nodes);
  }

  /** The addresses that replace these. */
  public AdvertisedAddresses with(SortedMap<Integer, SortedMap<String, Address>> next) {
    boolean moved =
        next.entrySet().stream()
            .anyMatch(
                node ->
                    !nodes.getOrDefault(node.getKey(), node.getValue()).equals(node.getValue()));
    return new AdvertisedAddresses(moved ? revision + 1 : revision, next);
  }
}
