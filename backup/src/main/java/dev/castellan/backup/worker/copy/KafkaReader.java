package dev.castellan.backup.worker.copy;

import dev.castellan.backup.pod.Threads;
import dev.castellan.core.backup.OffsetRange;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsResult;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Reads in bulk through the Admin API, leaving out what Kafka does not answer. */
public record KafkaReader(Admin admin) {
  /** The value of each future that succeeds. */
  public static <K, V> Map<K, V> answers(
      Map<K, ? extends Future<V>> futures, BiConsumer<K, KafkaException> failed) {
    Map<K, V> answers = new HashMap<>();
    futures.forEach(
        (key, future) -> {
          try {
            answers.put(key, Threads.await(future));
          } catch (KafkaException failure) {
            failed.accept(key, failure);
          }
        });
    return answers;
  }

  public static <T> List<List<T>> batches(Collection<T> items, int size) {
    List<T> all = List.copyOf(items);
    return IntStream.iterate(0, first -> first < all.size(), first -> first + size)
        .mapToObj(first -> all.subList(first, Math.min(all.size(), first + size)))
        .toList();
  }

  /**
   * From the log start to the high watermark.
   *
   * @param exists asked again and again, since the client retries a deleted topic until its timeout
   */
  public Map<TopicPartition, OffsetRange> logs(
      Collection<TopicPartition> partitions, Predicate<String> exists) {
    Map<TopicPartition, KafkaFuture<Long>> starts = offsets(partitions, OffsetSpec.earliest());
    Map<TopicPartition, KafkaFuture<Long>> ends = offsets(partitions, OffsetSpec.latest());
    Map<TopicPartition, OffsetRange> logs = new HashMap<>();
    for (TopicPartition partition : partitions) {
      CompletableFuture<OffsetRange> log =
          Objects.requireNonNull(starts.get(partition))
              .toCompletionStage()
              .thenCombine(
                  Objects.requireNonNull(ends.get(partition)).toCompletionStage(),
                  (start, end) -> new OffsetRange(partition.partition(), Math.min(start, end), end))
              .toCompletableFuture();
      while (!log.isDone() && exists.test(partition.topic())) {
        CompletableFuture<Boolean> woken = new CompletableFuture<>();
        log.whenComplete((range, failure) -> woken.complete(true));
        Threads.await(woken.completeOnTimeout(false, 100, TimeUnit.MILLISECONDS));
      }
      if (log.isDone() && !log.isCompletedExceptionally()) {
        logs.put(partition, log.join());
      }
    }
    return logs;
  }

  public Map<String, KafkaFuture<Map<TopicPartition, OffsetAndMetadata>>> committed(
      Collection<String> groups) {
    ListConsumerGroupOffsetsResult result =
        admin.listConsumerGroupOffsets(
            groups.stream()
                .collect(Collectors.toMap(id -> id, id -> new ListConsumerGroupOffsetsSpec())));
    return groups.stream()
        .collect(Collectors.toMap(id -> id, result::partitionsToOffsetAndMetadata));
  }

  public Map<TopicPartition, OffsetAndMetadata> committed(String group) {
    return Threads.await(Objects.requireNonNull(committed(List.of(group)).get(group)));
  }

  /**
   * Whether Kafka does not know the id, which it also says of a topic that the worker may not see.
   */
  public boolean isUnknown(String topicId) {
    List<KafkaException> failures = new ArrayList<>();
    describe(List.of(topicId), (id, failure) -> failures.add(failure));
    return failures.stream().anyMatch(UnknownTopicIdException.class::isInstance);
  }

  /** The names that no topic has. Asked by name, Kafka tells that from a lack of rights. */
  public Set<String> absent(Collection<String> names) {
    Set<String> absent = new HashSet<>();
    if (!names.isEmpty()) {
      answers(
          admin.describeTopics(names).topicNameValues(),
          (name, failure) -> {
            if (failure instanceof UnknownTopicOrPartitionException) {
              absent.add(name);
            }
          });
    }
    return absent;
  }

  public Map<Uuid, TopicDescription> describe(
      Collection<String> topicIds, BiConsumer<Uuid, KafkaException> failed) {
    if (topicIds.isEmpty()) {
      return Map.of();
    }
    List<Uuid> ids = topicIds.stream().distinct().map(Uuid::fromString).toList();
    return answers(admin.describeTopics(TopicCollection.ofTopicIds(ids)).topicIdValues(), failed);
  }

  /** Kafka's id of the topic that has this name now. */
  KafkaFuture<String> topicId(String name) {
    return admin
        .describeTopics(List.of(name))
        .allTopicNames()
        .thenApply(topics -> Objects.requireNonNull(topics.get(name)).topicId().toString());
  }

  private Map<TopicPartition, KafkaFuture<Long>> offsets(
      Collection<TopicPartition> partitions, OffsetSpec spec) {
    ListOffsetsResult result =
        admin.listOffsets(partitions.stream().collect(Collectors.toMap(key -> key, key -> spec)));
    return partitions.stream()
        .collect(
            Collectors.toMap(
                key -> key,
                key ->
                    result
                        .partitionResult(key)
                        .thenApply(ListOffsetsResult.ListOffsetsResultInfo::offset)));
  }
}
