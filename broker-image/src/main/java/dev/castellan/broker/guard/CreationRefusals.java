package dev.castellan.broker.guard;

import static dev.castellan.core.marker.ClientText.quote;

import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.Marker.Blocked;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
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
 * Logs why the guard refused, since a client reads only "authorization failed". Clients retry
 * forever, so each is logged once. The log is written by {@link #flush}, off the request threads.
 */
final class Refusals {
  static final int MAX_ENTRIES = 2_000;
  static final int MAX_CLIENTS_PER_TOPIC = 10;

  private static final Logger LOG = LoggerFactory.getLogger(Guard.class);

  /** Only the operator can name a client's pod. It answers with a marker, if it is running. */
  private static final Duration WAIT_FOR_POD = Duration.ofSeconds(10);

  private static final Duration REPEAT_DELETION_AFTER = Duration.ofMinutes(1);

  private record Entry(Instant at, AtomicBoolean logged) {
    Entry() {
      this(Instant.now(), new AtomicBoolean());
    }

    boolean olderThan(Duration age) {
      return at.plus(age).isBefore(Instant.now());
    }
  }

  private final Map<String, Map<Blocked, Entry>> resurrections = new ConcurrentHashMap<>();
  private final Map<String, Entry> deletions = new ConcurrentHashMap<>();

  void resurrection(String topic, AuthorizableRequestContext request) {
    if (resurrections.size() >= MAX_ENTRIES && !resurrections.containsKey(topic)) {
      return;
    }
    Map<Blocked, Entry> clients =
        resurrections.computeIfAbsent(topic, absent -> new ConcurrentHashMap<>());
    if (clients.size() < MAX_CLIENTS_PER_TOPIC) {
      String clientId = ClientText.truncate(request.clientId());
      String address = request.clientAddress().getHostAddress();
      clients.putIfAbsent(new Blocked(topic, clientId, address, null), new Entry());
    }
  }

  void deletion(String what, String topic, AuthorizableRequestContext request, String reason) {
    if (deletions.size() < MAX_ENTRIES) {
      deletions.putIfAbsent(
          "Refused to delete %s %s for client %s (%s) at %s: %s"
              .formatted(
                  what,
                  topic,
                  quote(ClientText.truncate(request.clientId())),
                  ClientText.escape(request.principal().toString()),
                  request.clientAddress().getHostAddress(),
                  reason),
          new Entry());
    }
  }

  /** The refused auto-creations that the operator has yet to report. */
  List<Blocked> unreported(MarkerSet markers) {
    return resurrections.values().stream()
        .flatMap(clients -> clients.keySet().stream())
        .filter(client -> markers.find(Blocked.class, client.subject()) == null)
        .toList();
  }

  void flush(MarkerSet markers) {
    deletions.forEach(
        (message, entry) -> {
          if (!entry.logged().getAndSet(true)) {
            LOG.warn("{}", message);
          } else if (entry.olderThan(REPEAT_DELETION_AFTER)) {
            deletions.remove(message);
          }
        });
    resurrections.forEach(
        (topic, clients) -> {
          clients.forEach((client, entry) -> logOnce(client, entry, markers));
          Tombstone tombstone = markers.tombstone(topic);
          clients
              .values()
              .removeIf(
                  entry ->
                      entry.logged().get()
                          && (tombstone == null || tombstone.deletedAt().isAfter(entry.at())));
          resurrections.computeIfPresent(topic, (name, left) -> left.isEmpty() ? null : left);
        });
  }

  private static void logOnce(Blocked client, Entry entry, MarkerSet markers) {
    Blocked reported = markers.find(Blocked.class, client.subject());
    if ((reported != null || entry.olderThan(WAIT_FOR_POD)) && !entry.logged().getAndSet(true)) {
      String pod = reported == null ? null : reported.pod();
      LOG.warn(
          "Refused to auto-create the deleted topic {} for client {} at {}{}. Remove the name from"
              + " that client, or create the topic on purpose.",
          client.topic(),
          quote(client.clientId()),
          client.address(),
          pod == null ? "" : " (pod " + pod + ")");
    }
  }
}
