package dev.castellan.operator.kafka;

import dev.castellan.core.model.Broker;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** Reads the figures that move with traffic. What a broker does not answer is left out. */
public record SizeAndLagReader(Admin admin) {

  /** The bytes of one copy of each topic: the sum of each partition's largest replica. */
  public Map<String, Long> sizes(List<Broker> brokers) {
    Map<TopicPartition, Long> largest = new HashMap<>();
    // One broker at a time, since each answer lists all of its replicas.
    for (Broker broker : brokers.stream().filter(Broker::alive).toList()) {
      KafkaFutures.answers(new KafkaAdmin(admin).describeLogDirs(List.of(broker.id())))
          .values()
          .forEach(directories -> keepLargest(directories.values(), largest));
    }
    Map<String, Long> sizes = new HashMap<>();
    largest.forEach((partition, size) -> sizes.merge(partition.topic(), size, Long::sum));
    return sizes;
  }

  /** Keeps, of each partition, the size of its largest replica. */
  public static void keepLargest(
      Collection<LogDirDescription> disks, Map<TopicPartition, Long> sizes) {
    for (LogDirDescription disk : disks) {
      disk.replicaInfos().forEach((id, replica) -> sizes.merge(id, replica.size(), Math::max));
    }
  }

  /**
   * The records that each group has yet to consume, by group and then topic, in the topics that
   * pass the test.
   */
  public Map<String, Map<String, Long>> lags(GroupReading groups, Predicate<String> topics) {
    Map<String, Map<String, Long>> lags = new HashMap<>();
    Map<String, Map<TopicPartition, Long>> positions = new HashMap<>(groups.offsets());
    // A share group may have acknowledged records past its start offset, which only Kafka can
    // count.
    for (var group : groups.shareOffsets().entrySet()) {
      for (var start : group.getValue().entrySet()) {
        Optional<Long> lag = start.getValue().lag();
        if (lag.isEmpty()) {
          positions
              .computeIfAbsent(group.getKey(), any -> new HashMap<>())
              .put(start.getKey(), start.getValue().startOffset());
        } else if (topics.test(start.getKey().topic())) {
          GroupReading.add(lags, group.getKey(), start.getKey(), lag.get());
        }
      }
    }
    Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
    positions.values().stream()
        .flatMap(offsets -> offsets.keySet().stream())
        .filter(partition -> topics.test(partition.topic()))
        .forEach(partition -> wanted.put(partition, OffsetSpec.latest()));
    var ends =
        KafkaFutures.answers(new KafkaAdmin(admin, KafkaAdmin.TIMEOUT_MS / 5).listOffsets(wanted));
    positions.forEach(
        (group, offsets) ->
            offsets.forEach(
                (partition, offset) -> {
                  var end = ends.get(partition);
                  if (end != null) {
                    GroupReading.add(lags, group, partition, Math.max(0, end.offset() - offset));
                  }
                }));
    return lags;
  }
}
