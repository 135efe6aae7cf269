package dev.castellan.core.marker;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the guards of a cluster's brokers know of the use of its topics. A client that used a topic
 * and is now denied by the ACLs still uses it: its application runs, and only its user is gone.
 */
public final class ClusterUse {
  private final Map<Integer, UseReport> reports;
  private final Map<String, List<ClientUse>> byTopic;

  public ClusterUse(Map<Integer, UseReport> reports) {
    this.reports = Map.copyOf(reports);
    Map<List<String>, ClientUse> merged = new HashMap<>();
    Consumer<ClientUse> add =
        use ->
            merged.merge(
                List.of(use.topic(), use.clientId(), use.principal(), use.address()),
                use,
                ClusterUse::merge);
    reports.values().forEach(report -> report.clients().forEach(add));
    List<DeniedRequest> denied =
        reports.values().stream().flatMap(report -> report.denied().stream()).toList();
    if (!denied.isEmpty()) {
      attribute(denied, merged.values()).forEach(add);
    }
    byTopic =
        merged.values().stream()
            .sorted(Comparator.comparing(ClientUse::lastUse).reversed())
            .collect(Collectors.groupingBy(ClientUse::topic));
  }

  /** By node id. A broker that did not answer has none. */
  public Map<Integer, UseReport> reports() {
    return reports;
  }

  /** The topic's clients on all brokers, the latest first. */
  public List<ClientUse> clients(String topic) {
    return byTopic.getOrDefault(topic, List.of());
  }

  /**
   * Since when all these brokers have kept a record; empty if one of them gave no report. A crash
   * may have cost a record its last minute, see {@link UseReport#blindUntil}.
   */
  public Optional<Instant> knownSince(Collection<Integer> brokers) {
    if (!reports.keySet().containsAll(brokers)) {
      return Optional.empty();
    }
    return reports.entrySet().stream()
        .filter(report -> brokers.contains(report.getKey()))
        .map(report -> report.getValue().since())
        .max(Comparator.naturalOrder());
  }

  /**
   * A request for a topic counts if its principal has used that topic, since a pod that restarts
   * has another address. One that names no topic counts for the topics of that very client.
   */
  private static List<ClientUse> attribute(List<DeniedRequest> denied, Collection<ClientUse> uses) {
    Map<List<String>, List<ClientUse>> byPrincipalAndTopic =
        uses.stream().collect(Collectors.groupingBy(use -> List.of(use.principal(), use.topic())));
    Map<List<String>, List<ClientUse>> byClient =
        uses.stream()
            .collect(
                Collectors.groupingBy(
                    use -> List.of(use.principal(), use.clientId(), use.address())));
    List<ClientUse> attempts = new ArrayList<>();
    for (DeniedRequest request : denied) {
      List<ClientUse> earlier =
          byClient.getOrDefault(
              List.of(request.principal(), request.clientId(), request.address()), List.of());
      if (!request.topic().isEmpty()) {
        earlier = earlier.stream().filter(use -> use.topic().equals(request.topic())).toList();
        if (earlier.isEmpty()) {
          earlier =
              byPrincipalAndTopic.getOrDefault(
                  List.of(request.principal(), request.topic()), List.of());
        }
      }
      earlier.forEach(use -> attempts.add(repeat(use, request)));
    }
    return attempts;
  }

  /**
   * A request for metadata does not say whether it is to read or to write; the earlier use does.
   */
  private static ClientUse repeat(ClientUse earlier, DeniedRequest request) {
    return new ClientUse(
        earlier.topic(),
        request.clientId(),
        request.principal(),
        request.address(),
        earlier.lastRead() == null ? null : request.at(),
        earlier.lastWrite() == null ? null : request.at());
  }

  private static ClientUse merge(ClientUse a, ClientUse b) {
    return new ClientUse(
        a.topic(),
        a.clientId(),
        a.principal(),
        a.address(),
        later(a.lastRead(), b.lastRead()),
        later(a.lastWrite(), b.lastWrite()));
  }

  private static @Nullable Instant later(@Nullable Instant a, @Nullable Instant b) {
    return a == null || (b != null && b.isAfter(a)) ? b : a;
  }
}
