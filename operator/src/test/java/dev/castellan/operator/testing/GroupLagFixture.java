package dev.castellan.operator.testing;

import dev.castellan.core.lag.PartitionLag;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.lag.LagReader;
import dev.castellan.operator.kafka.lag.LagReaderFactory;
import dev.castellan.operator.kafka.lag.ReadDeadline;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** A group that is named after its topic, and its lag as read over the operator's connections. */
public record GroupLagFixture(KafkaConnections connections, KafkaCluster cluster, String topic) {
  /** Commits in the first partition, and reads the group back. */
  public GroupReading commit(Admin admin, long offset) throws Exception {
    var offsets = Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(offset));
    admin.alterConsumerGroupOffsets(topic, offsets).all().get();
    return GroupReader.read(admin, topic::equals);
  }

  public LagReader reader() {
    return new LagReaderFactory(connections, Clock.systemUTC()).of(cluster);
  }

  /** Throws unless the partition was fetched from, since the time index would tell a time too. */
  public PartitionLag read(GroupReading groups) {
    var reading = reader().read(groups, topic::equals, ReadDeadline.in(Duration.ofSeconds(30)));
    List<PartitionLag> lag = reading.of(topic);
    if (lag.size() != 1 || reading.unreadable() + reading.undated() > 0) {
      throw new AssertionError(reading);
    }
    return lag.get(0);
  }
}
