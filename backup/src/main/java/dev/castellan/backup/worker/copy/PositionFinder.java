package dev.castellan.backup.worker.copy;

import dev.castellan.backup.archive.DamagedArchiveException;
import dev.castellan.backup.store.ParallelRequests;
import dev.castellan.core.backup.ArchivedPartition;
import dev.castellan.core.backup.ArchivedTopic;
import dev.castellan.core.backup.Checkpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds where the copying of partitions goes on. An offset counts only if its object is stored. */
record PositionFinder(WorkerContext context) {
  private static final Logger LOG = LoggerFactory.getLogger(PositionFinder.class);

  /**
   * @param id the archive's
   * @param known null for a partition that was just assigned; otherwise one that Kafka has refused
   * @param diverged the consumer has seen that the log was truncated
   */
  record Request(String id, @Nullable CopyPosition known, boolean diverged) {}

  record Found(CopyPosition position, long logStart) {}

  private record Candidate(String id, CopyPosition position, boolean needsObject) {}

  private record Stored(String id, String object) {}

  /** Leaves out the partitions that do not answer, and those whose archive has ended. */
  Map<TopicPartition, Found> find(Map<TopicPartition, Request> requests) {
    Map<TopicPartition, CopyPosition> stored =
        requests.values().stream().anyMatch(request -> request.known() == null)
            ? stored(requests)
            : Map.of();
    Map<TopicPartition, Found> found = new HashMap<>();
    Map<String, String> truncated = new HashMap<>();
    context
        .kafka()
        .logs(requests.keySet(), context.topics()::isListed)
        .forEach(
            (partition, log) -> {
              Request request = Objects.requireNonNull(requests.get(partition));
              CopyPosition known = request.known();
              if (known == null) {
                found.put(
                    partition,
                    new Found(
                        stored.getOrDefault(partition, new CopyPosition(0, null)), log.from()));
              } else if (request.diverged() || known.offset() > log.to()) {
                truncated.put(partition.topic(), request.id());
              } else {
                found.put(partition, new Found(known, log.from()));
              }
            });
    if (!truncated.isEmpty()) {
      // A topic that was created again looks the same to a consumer.
      truncated.entrySet().retainAll(context.topics().refresh().ids().entrySet());
    }
    truncated.forEach(
        (topic, id) -> {
          LOG.warn(
              "Kafka has lost records of {} that were copied. They stay in the archive {}, and the topic gets a new one.",
              topic,
              id);
          context.topics().endArchive(id);
        });
    return found;
  }

  /** The further of the group's committed offset and the latest checkpoint's. */
  private Map<TopicPartition, CopyPosition> stored(Map<TopicPartition, Request> requests) {
    Map<TopicPartition, OffsetAndMetadata> commits =
        context.kafka().committed(context.settings().group());
    Map<String, ArchivedTopic> archived = archived();
    Map<TopicPartition, List<Candidate>> candidates = new HashMap<>();
    requests.forEach(
        (partition, request) -> {
          List<Candidate> all = new ArrayList<>();
          CopyPosition.committed(commits.get(partition), context.archive(), request.id())
              .ifPresent(position -> all.add(new Candidate(request.id(), position, true)));
          ArchivedTopic topic = archived.get(request.id());
          if (topic != null && partition.partition() < topic.partitions().size()) {
            ArchivedPartition last = topic.partitions().get(partition.partition());
            all.add(
                new Candidate(
                    request.id(),
                    new CopyPosition(last.archived(), last.lastObject()),
                    last.archived() > last.start()));
          }
          candidates.put(partition, all);
        });
    Set<Stored> present = ConcurrentHashMap.newKeySet();
    ParallelRequests.forEach(
        candidates.values().stream()
            .flatMap(List::stream)
            .filter(Candidate::needsObject)
            .map(PositionFinder::object)
            .distinct()
            .toList(),
        object -> {
          if (context.archive().topic(object.id()).has(object.object())) {
            present.add(object);
          }
        });
    Map<TopicPartition, CopyPosition> positions = new HashMap<>();
    candidates.forEach(
        (partition, all) ->
            all.stream()
                .filter(
                    candidate -> !candidate.needsObject() || present.contains(object(candidate)))
                .map(Candidate::position)
                .reduce((first, second) -> first.offset() >= second.offset() ? first : second)
                .ifPresent(position -> positions.put(partition, position)));
    return positions;
  }

  private Map<String, ArchivedTopic> archived() {
    try {
      return context.archive().latest().map(Checkpoint::topics).orElse(Map.of());
    } catch (DamagedArchiveException damaged) {
      LOG.warn("{}", damaged.getMessage());
      return Map.of();
    }
  }

  private static Stored object(Candidate candidate) {
    return new Stored(candidate.id(), String.valueOf(candidate.position().object()));
  }
}
