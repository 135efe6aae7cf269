package dev.castellan.operator.kafka;

import dev.castellan.core.model.Broker;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.LogDirDescription;
import org.apache.kafka.common.TopicPartition;

/** Reads the sizes of topics and partitions. What a broker does not answer is left out. */
public record TopicSizeReader(Admin admin) {

  /** The bytes of one copy of each topic: the sum of each partition's largest replica. */
  public Map<String, Long> sizes(List<Broker> brokers) {
    Map<String, Long> sizes = new HashMap<>();
    partitionSizes(brokers.stream().filter(Broker::alive).map(Broker::id).toList())
        .forEach((partition, size) -> sizes.merge(partition.topic(), size, Long::sum));
    return sizes;
  }

  /** The bytes of each partition's largest replica on these brokers. */
  public Map<TopicPartition, Long> partitionSizes(Collection<Integer> brokers) {
    Map<TopicPartition, Long> largest = new HashMap<>();
    // One broker at a time, since each answer lists all of its replicas.
    for (int broker : brokers) {
      KafkaFutures.answers(new KafkaAdmin(admin).describeLogDirs(List.of(broker)))
          .values()
          .forEach(directories -> keepLargest(directories.values(), largest));
    }
    return largest;
  }

  /** Keeps, of each partition, the size of its largest replica. */
  public static void keepLargest(
      Collection<LogDirDescription> disks, Map<TopicPartition, Long> sizes) {
    for (LogDirDescription disk : disks) {
      disk.replicaInfos().forEach((id, replica) -> sizes.merge(id, replica.size(), Math::max));
    }
  }
}
