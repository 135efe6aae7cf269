package dev.castellan.broker.guard;

import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.ClientUse;
import java.net.InetAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.jspecify.annotations.Nullable;

/**
 * The last read and write of each topic by each client. A known client costs one map lookup and a
 * short scan. Memory is bounded: past the limits a use is still counted, but not whose it was.
 */
final class UseLog {
  static final int MAX_TOPICS = 50_000;
  static final int MAX_CLIENTS_PER_TOPIC = 32;
  static final int MAX_CLIENTS = 40_000;

  /** Times are rounded up to this, so that request threads rarely write to shared memory. */
  private static final long RESOLUTION_MS = 100;

  /** An entry stays this long, so that many clients do not keep evicting each other. */
  private static final long EVICT_AFTER_MS = 10_000;

  private static final int MAX_TOPIC_NAME = 249;

  private final Map<String, Topic> topics = new ConcurrentHashMap<>();
  private final AtomicInteger clientCount = new AtomicInteger();
  private volatile long overflowedAt;

  private static final class Client {
    final String id;
    final String principal;
    final @Nullable InetAddress address;
    volatile long read;
    volatile long written;

    Client(String id, String principal, @Nullable InetAddress address) {
      this.id = id;
      this.principal = principal;
      this.address = address;
    }

    void touch(boolean write, long at) {
      if (write && at > written) {
        written = at;
      } else if (!write && at > read) {
        read = at;
      }
    }

    long last() {
      return Math.max(read, written);
    }
  }

  private static final class Topic {
    final AtomicReference<Client[]> clients = new AtomicReference<>(new Client[0]);
    final Client others = new Client("", "", null);

    Client[] known() {
      return Objects.requireNonNull(clients.get());
    }

    long last() {
      return Arrays.stream(known()).mapToLong(Client::last).reduce(others.last(), Math::max);
    }
  }

  void note(String topic, AuthorizableRequestContext request, boolean write) {
    long now = (System.currentTimeMillis() / RESOLUTION_MS + 1) * RESOLUTION_MS;
    note(
        topic,
        request.clientId(),
        request.principal().getName(),
        request.clientAddress(),
        write,
        now);
  }

  /** A null address stands for the clients that were not told apart. */
  void note(
      String name,
      @Nullable String clientId,
      String principal,
      @Nullable InetAddress address,
      boolean write,
      long at) {
    Topic topic = topics.get(name);
    if (topic == null) {
      // Kafka authorizes a name before it looks whether such a topic exists.
      if (name.length() > MAX_TOPIC_NAME) {
        return;
      }
      if (topics.size() >= MAX_TOPICS) {
        overflowedAt = at;
        return;
      }
      topic = topics.computeIfAbsent(name, absent -> new Topic());
    }
    Client client =
        address == null
            ? topic.others
            : findOrAdd(
                topic, ClientText.truncate(clientId), ClientText.truncate(principal), address, at);
    client.touch(write, at);
  }

  private Client findOrAdd(
      Topic topic, String id, String principal, InetAddress address, long now) {
    while (true) {
      Client[] known = topic.known();
      int oldest = -1;
      for (int i = 0; i < known.length; i++) {
        Client client = known[i];
        if (address.equals(client.address)
            && client.id.equals(id)
            && client.principal.equals(principal)) {
          return client;
        }
        if (oldest < 0 || client.last() < known[oldest].last()) {
          oldest = i;
        }
      }
      boolean room = known.length < MAX_CLIENTS_PER_TOPIC && clientCount.get() < MAX_CLIENTS;
      if (!room && (oldest < 0 || now - known[oldest].last() < EVICT_AFTER_MS)) {
        return topic.others;
      }
      Client added = new Client(id, principal, address);
      Client[] next = Arrays.copyOf(known, known.length + (room ? 1 : 0));
      next[room ? known.length : oldest] = added;
      if (topic.clients.compareAndSet(known, next)) {
        if (room) {
          clientCount.incrementAndGet();
        } else {
          topic.others.touch(false, known[oldest].read);
          topic.others.touch(true, known[oldest].written);
        }
        return added;
      }
    }
  }

  /** The last time that a use went unrecorded for lack of room. */
  @Nullable Instant overflowedAt() {
    return instant(overflowedAt);
  }

  boolean isOverHalfFull() {
    return topics.size() > MAX_TOPICS / 2;
  }

  Set<String> topics() {
    return topics.keySet();
  }

  /** Drops a topic's record, unless it has been used since {@code idleSince}. */
  void forget(String name, Instant idleSince) {
    Topic topic = topics.get(name);
    if (topic != null && topic.last() <= idleSince.toEpochMilli() && topics.remove(name, topic)) {
      clientCount.addAndGet(-topic.known().length);
    }
  }

  List<ClientUse> report(Collection<String> names) {
    List<ClientUse> uses = new ArrayList<>();
    for (String name : names) {
      Topic topic = topics.get(name);
      if (topic != null) {
        Arrays.stream(topic.known()).forEach(client -> add(uses, name, client));
        add(uses, name, topic.others);
      }
    }
    return uses;
  }

  private static void add(List<ClientUse> uses, String topic, Client client) {
    InetAddress address = client.address;
    if (client.last() > 0) {
      uses.add(
          new ClientUse(
              topic,
              client.id,
              address == null ? "" : "User:" + client.principal,
              address == null ? "" : address.getHostAddress(),
              instant(client.read),
              instant(client.written)));
    }
  }

  private static @Nullable Instant instant(long millis) {
    return millis == 0 ? null : Instant.ofEpochMilli(millis);
  }
}
