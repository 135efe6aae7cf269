package dev.castellan.broker.guard;

import static dev.castellan.core.marker.ClientText.quote;

import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.Marker.Blocked;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.TombstoneAdvice;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The clients that were refused the creation of a deleted topic. They retry forever, so each is
 * logged once. The log is written by {@link #flush}, off the request threads.
 */
final class RefusedCreationLog {
  static final int MAX_ENTRIES = 2_000;
  static final int MAX_CLIENTS_PER_TOPIC = 10;

  private static final Logger LOG = LoggerFactory.getLogger(Guard.class);

  /** Only the operator can name a client's pod. It answers with a marker, if it is running. */
  private static final Duration WAIT_FOR_POD = Duration.ofSeconds(10);

  private record Entry(Instant at, boolean automatic, AtomicBoolean logged) {
    Entry(boolean automatic) {
      this(Instant.now(), automatic, new AtomicBoolean());
    }

    boolean olderThan(Duration age) {
      return at.plus(age).isBefore(Instant.now());
    }
  }

  private final Map<String, Map<Blocked, Entry>> byTopic = new ConcurrentHashMap<>();

  void note(String topic, AuthorizableRequestContext request) {
    if (byTopic.size() >= MAX_ENTRIES && !byTopic.containsKey(topic)) {
      return;
    }
    Map<Blocked, Entry> clients =
        byTopic.computeIfAbsent(topic, absent -> new ConcurrentHashMap<>());
    if (clients.size() < MAX_CLIENTS_PER_TOPIC) {
      String clientId = ClientText.truncate(request.clientId());
      String address = request.clientAddress().getHostAddress();
      clients.putIfAbsent(
          new Blocked(topic, clientId, address, null),
          new Entry(GuardPrincipal.isAutoCreating(request.principal())));
    }
  }

  /** The refusals that the operator has yet to report. */
  List<Blocked> unreported(MarkerSet markers) {
    return byTopic.values().stream()
        .flatMap(clients -> clients.keySet().stream())
        .filter(client -> markers.find(Blocked.class, client.subject()) == null)
        .toList();
  }

  void flush(MarkerSet markers) {
    byTopic.forEach(
        (topic, clients) -> {
          clients.forEach((client, entry) -> logOnce(client, entry, markers));
          Tombstone tombstone = markers.tombstone(topic);
          clients
              .values()
              .removeIf(
                  entry ->
                      entry.logged().get()
                          && (tombstone == null || tombstone.deletedAt().isAfter(entry.at())));
          byTopic.computeIfPresent(topic, (name, left) -> left.isEmpty() ? null : left);
        });
  }

  private static void logOnce(Blocked client, Entry entry, MarkerSet markers) {
    Blocked reported = markers.find(Blocked.class, client.subject());
    if ((reported != null || entry.olderThan(WAIT_FOR_POD)) && !entry.logged().getAndSet(true)) {
      String pod = reported == null ? null : reported.pod();
      LOG.warn(
          "Refused to {} the deleted topic {} for client {} at {}{}. {}",
          entry.automatic() ? "auto-create" : "create",
          client.topic(),
          quote(client.clientId()),
          client.address(),
          pod == null ? "" : " (pod " + pod + ")",
          TombstoneAdvice.remedy(client.topic(), markers));
    }
  }
}
