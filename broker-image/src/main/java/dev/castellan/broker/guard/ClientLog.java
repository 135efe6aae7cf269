package dev.castellan.broker.guard;

import dev.castellan.core.marker.ClientReport;
import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.SeenClient;
import java.net.InetAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.jspecify.annotations.Nullable;

/**
 * The clients that this node has served, by listener, so that the operator can tell whom a stricter
 * setting would lock out. While ACLs are not enforced it also keeps what each client did. Memory is
 * bounded, and a report says when that has cost it something.
 */
final class ClientLog {
  static final int MAX_CLIENTS = 20_000;
  static final int MAX_PERMISSIONS = 100_000;
  private static final int NOT_GRANTED_SHOWN = 3;

  /** Times are rounded up to this, so that request threads rarely write to shared memory. */
  private static final long RESOLUTION_MS = 1000;

  /** One client on one listener. */
  record Client(
      String listener,
      String user,
      String clientId,
      InetAddress address,
      boolean foreignCertificate) {}

  /** When a client was last served, and when it last used each permission. */
  static final class Activity {
    final AtomicLong lastSeen = new AtomicLong();
    final Map<AclPermission, Long> permissions = new ConcurrentHashMap<>();
  }

  private final Map<Client, Activity> clients = new ConcurrentHashMap<>();
  private final AtomicInteger permissionCount = new AtomicInteger();
  private final AtomicLong startedAt = new AtomicLong();
  private final AtomicLong droppedUntil = new AtomicLong();

  /**
   * @param used the actions that an ACL would have to allow, if ACLs were enforced
   */
  void note(AuthorizableRequestContext request, List<Action> used) {
    long now = (System.currentTimeMillis() / RESOLUTION_MS + 1) * RESOLUTION_MS;
    Activity activity =
        note(
            new Client(
                request.listenerName(),
                ClientText.truncate(request.principal().getName()),
                ClientText.truncate(request.clientId()),
                request.clientAddress(),
                GuardPrincipal.hasForeignCertificate(request.principal())),
            now);
    for (Action action : used) {
      // Kafka clears this when it filters a list, or only tests for a wider grant.
      if (activity != null && action.logIfDenied()) {
        note(activity, AclPermission.of(action), now);
      }
    }
  }

  /** Null when there is no room for another client. */
  @Nullable Activity note(Client client, long at) {
    Activity activity = clients.get(client);
    if (activity == null) {
      if (clients.size() >= MAX_CLIENTS) {
        noteDropped(at);
        return null;
      }
      activity = clients.computeIfAbsent(client, absent -> new Activity());
    }
    if (at > activity.lastSeen.get()) {
      activity.lastSeen.set(at);
    }
    return activity;
  }

  void note(Activity activity, AclPermission permission, long at) {
    Long last = activity.permissions.get(permission);
    if (last == null && permissionCount.get() >= MAX_PERMISSIONS) {
      noteDropped(at);
    } else if ((last == null || at > last) && activity.permissions.put(permission, at) == null) {
      permissionCount.incrementAndGet();
    }
  }

  /** Clients may have been served before this time, and not be in the log. */
  void noteStarted(long at) {
    startedAt.accumulateAndGet(at, Math::max);
  }

  /** A use at this time is not in the log, for lack of room. */
  void noteDropped(long at) {
    droppedUntil.accumulateAndGet(at, Math::max);
  }

  long startedAt() {
    return startedAt.get();
  }

  long droppedUntil() {
    return droppedUntil.get();
  }

  Map<Client, Activity> clients() {
    return clients;
  }

  /** Once the log is three quarters full, drops the older half. */
  void makeRoom() {
    if (clients.size() > MAX_CLIENTS / 4 * 3) {
      dropUntil(median(clients.values().stream().map(activity -> activity.lastSeen.get())));
    }
    if (permissionCount.get() > MAX_PERMISSIONS / 4 * 3) {
      dropUntil(
          median(
              clients.values().stream()
                  .flatMap(activity -> activity.permissions.values().stream())));
    }
  }

  ClientReport report(Instant since, AllowAcls acls) {
    long from = since.toEpochMilli();
    List<SeenClient> seen = new ArrayList<>();
    clients.forEach(
        (client, activity) -> {
          if (activity.lastSeen.get() >= from) {
            String principal = KafkaPrincipal.USER_TYPE + ":" + client.user();
            String address = client.address().getHostAddress();
            seen.add(
                new SeenClient(
                    client.listener(),
                    principal,
                    client.clientId(),
                    address,
                    client.foreignCertificate(),
                    activity.permissions.entrySet().stream()
                        .filter(use -> use.getValue() >= from)
                        .map(Map.Entry::getKey)
                        .filter(permission -> !acls.allow(principal, address, permission))
                        .sorted(AclPermission.BY_OPERATION)
                        .limit(NOT_GRANTED_SHOWN)
                        .map(AclPermission::describe)
                        .toList()));
          }
        });
    return new ClientReport(coverage(from), seen);
  }

  private ClientReport.Coverage coverage(long from) {
    if (droppedUntil() >= from) {
      return ClientReport.Coverage.OVERFLOWED;
    }
    return startedAt() >= from
        ? ClientReport.Coverage.STARTED_RECENTLY
        : ClientReport.Coverage.COMPLETE;
  }

  private void dropUntil(long time) {
    noteDropped(time);
    clients.values().removeIf(activity -> activity.lastSeen.get() <= time);
    clients.values().forEach(activity -> activity.permissions.values().removeIf(at -> at <= time));
    permissionCount.set(
        clients.values().stream().mapToInt(activity -> activity.permissions.size()).sum());
  }

  private static long median(Stream<Long> times) {
    long[] sorted = times.mapToLong(Long::longValue).sorted().toArray();
    return sorted.length == 0 ? 0 : sorted[sorted.length / 2];
  }
}
