package dev.castellan.core.access;

import java.util.Collections;
import java.util.Optional;
import java.util.SortedMap;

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
