package dev.castellan.core.marker;

import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the guards of a cluster's brokers know of the use of its topics. */
public final class ClusterUse {
  private final Map<Integer, UseReport> reports;
  private final Map<String, List<ClientUse>> byTopic;

  public ClusterUse(Map<Integer, UseReport> reports) {
    this.reports = Map.copyOf(reports);
    Map<List<String>, ClientUse> merged = new HashMap<>();
    for (UseReport report : reports.values()) {
      for (ClientUse use : report.clients()) {
        merged.merge(
            List.of(use.topic(), use.clientId(), use.principal(), use.address()),
            use,
            ClusterUse::merge);
      }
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

  public Optional<Instant> lastRead(String topic) {
    return Optional.ofNullable(fold(topic)).map(ClientUse::lastRead);
  }

  public Optional<Instant> lastWrite(String topic) {
    return Optional.ofNullable(fold(topic)).map(ClientUse::lastWrite);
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

  private @Nullable ClientUse fold(String topic) {
    return clients(topic).stream().reduce(ClusterUse::merge).orElse(null);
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
