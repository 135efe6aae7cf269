package dev.castellan.operator.kafka.lag;

import dev.castellan.core.lag.NextRecord;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.ClientResponse;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.FetchRequest;
import org.apache.kafka.common.requests.FetchResponse;

/**
 * Finds the next record at many positions, with few requests and bytes. A broker sends a batch
 * whole or not at all, so all positions get a small limit first, and a larger one if that was too
 * small. One instance makes one search.
 */
final class NextRecordFinder {
  /** A few records or markers, a full batch of Java's producer, and one of librdkafka's. */
  private static final List<Integer> LIMITS = List.of(4 << 10, 20 << 10, 1 << 20);

  private static final int BYTES_PER_REQUEST = 1 << 20;
  private static final long BYTES_PER_SEARCH = 64 << 20;

  /** Each response is on the heap whole, and a cluster can have a hundred brokers. */
  private static final int REQUESTS_AT_ONCE = 3;

  /**
   * @param from where to go on, since there is nothing to read between the position and this
   * @param limit an index of {@link #LIMITS}
   */
  private record Attempt(LogPosition position, long from, int limit) {}

  /** What waits for one broker, and the request that it is working on. */
  private static final class BrokerQueue {
    final Node node;
    final Deque<Attempt> waiting = new ArrayDeque<>();
    final Map<TopicPartition, Attempt> sent = new LinkedHashMap<>();
    int requests;

    BrokerQueue(Node node) {
      this.node = node;
    }
  }

  private final Map<LogPosition, NextRecord> results;
  private final Map<String, BrokerQueue> brokers = new HashMap<>();
  private final Set<String> unreadable = new HashSet<>();
  private long bytes;

  /**
   * @param results holds what earlier searches found, and takes what this one finds
   */
  NextRecordFinder(Map<LogPosition, NextRecord> results) {
    this.results = results;
  }

  /** Those added first are asked for first. One whose answer is known is not asked for. */
  void add(LogPosition position, Node leader, long end) {
    NextRecord known = results.getOrDefault(position, NextRecord.noneBefore(position.offset()));
    if (!known.found() && known.offset() < end) {
      brokers
          .computeIfAbsent(leader.idString(), id -> new BrokerQueue(leader))
          .waiting
          .add(new Attempt(position, known.offset(), 0));
    }
  }

  /**
   * Each broker gets its first request even after the deadline.
   *
   * @return the topics that the operator may not read
   */
  Set<String> search(Map<String, ?> securitySettings, ReadDeadline deadline) {
    if (brokers.isEmpty()) {
      return unreadable;
    }
    // Nothing else ends a handshake with a broker that hangs.
    ReadDeadline giveUp = ReadDeadline.in(Duration.ofMillis(FetchClient.TIMEOUT_MS));
    try (FetchClient client = new FetchClient(securitySettings)) {
      while (!brokers.isEmpty() && !(deadline.hasPassed() && giveUp.hasPassed())) {
        sendNext(client);
        Set<String> answered = new HashSet<>();
        for (ClientResponse response : client.poll()) {
          answered.add(response.destination());
          receive(Objects.requireNonNull(brokers.get(response.destination())), response);
        }
        boolean spent = deadline.hasPassed() || bytes >= BYTES_PER_SEARCH;
        brokers
            .values()
            .removeIf(
                broker ->
                    isFinished(broker, spent)
                        || (client.isDisconnected(broker.node)
                            && !answered.contains(broker.node.idString())));
      }
    }
    return unreadable;
  }

  /** Connects to all brokers, so that one which hangs takes no turn from the others. */
  private void sendNext(FetchClient client) {
    long awaited = brokers.values().stream().filter(broker -> !broker.sent.isEmpty()).count();
    brokers.values().stream()
        .filter(broker -> broker.sent.isEmpty() && client.ready(broker.node))
        .sorted(Comparator.comparingInt(broker -> broker.requests))
        .toList()
        .stream()
        .limit(REQUESTS_AT_ONCE - awaited)
        .forEach(broker -> send(client, broker));
  }

  private static boolean isFinished(BrokerQueue broker, boolean spent) {
    return broker.sent.isEmpty() && (broker.waiting.isEmpty() || (spent && broker.requests > 0));
  }

  /** A request can name a partition only once, so other positions in it wait for the next. */
  private static void send(FetchClient client, BrokerQueue broker) {
    Map<TopicPartition, FetchRequest.PartitionData> request = new LinkedHashMap<>();
    Deque<Attempt> passedOver = new ArrayDeque<>();
    int room = BYTES_PER_REQUEST;
    while (!broker.waiting.isEmpty() && LIMITS.get(broker.waiting.element().limit()) <= room) {
      Attempt attempt = broker.waiting.remove();
      TopicPartition partition = attempt.position().partition();
      if (broker.sent.putIfAbsent(partition, attempt) != null) {
        passedOver.push(attempt);
        continue;
      }
      int limit = LIMITS.get(attempt.limit());
      room -= limit;
      request.put(
          partition,
          new FetchRequest.PartitionData(
              Uuid.ZERO_UUID, attempt.from(), -1, limit, Optional.empty()));
    }
    passedOver.forEach(broker.waiting::push);
    broker.requests++;
    client.send(broker.node, request);
  }

  private void receive(BrokerQueue broker, ClientResponse response) {
    if (response.responseBody() instanceof FetchResponse fetched) {
      fetched
          .responseData(Map.of(), FetchClient.VERSION)
          .forEach(
              (partition, data) -> {
                Attempt attempt = broker.sent.get(partition);
                if (attempt != null) {
                  receive(broker, attempt, data);
                }
              });
    } else {
      // The first partition's batch may have been too large. The others get another try.
      List<Attempt> failed = new ArrayList<>(broker.sent.values());
      broker.waiting.addAll(failed.subList(1, failed.size()));
    }
    broker.sent.clear();
  }

  private void receive(BrokerQueue broker, Attempt attempt, PartitionData data) {
    if (data.errorCode() == Errors.TOPIC_AUTHORIZATION_FAILED.code()) {
      unreadable.add(attempt.position().partition().topic());
    }
    if (data.errorCode() != Errors.NONE.code()) {
      return;
    }
    bytes += FetchResponse.recordsSize(data);
    NextRecord next = FetchedBatches.nextRecord(data, attempt.from());
    boolean advanced = next.offset() > attempt.from();
    if (next.found() || advanced) {
      results.put(attempt.position(), next);
    }
    // Past the last stable offset, an open transaction has yet to decide what is a record.
    if (next.found() || next.offset() >= data.lastStableOffset()) {
      return;
    }
    int limit = Math.min(attempt.limit() + 1, LIMITS.size() - 1);
    Attempt again = new Attempt(attempt.position(), next.offset(), limit);
    if (limit < LIMITS.size() - 1) {
      // It keeps its turn, unless it would take a whole request from the others.
      broker.waiting.push(again);
    } else if (advanced || limit > attempt.limit()) {
      broker.waiting.add(again);
    }
  }
}
