package dev.castellan.operator.query;

import dev.castellan.core.model.TopicState;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.KafkaResult;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads one kind of offset from the leaders. A partition whose leader does not answer is left out.
 */
final class OffsetReader {
  private OffsetReader() {}

  static Map<TopicPartition, ListOffsetsResultInfo> read(
      Admin admin, Collection<TopicState> topics, OffsetSpec kind) {
    Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
    topics.forEach(
        topic ->
            topic.partitions().stream()
                .filter(partition -> !partition.offline())
                .forEach(
                    partition ->
                        wanted.put(new TopicPartition(topic.name(), partition.id()), kind)));
    var result = new KafkaAdmin(admin).listOffsets(wanted);
    Map<TopicPartition, ListOffsetsResultInfo> offsets = new HashMap<>();
    for (TopicPartition partition : wanted.keySet()) {
      Optional.ofNullable(KafkaResult.to(result.partitionResult(partition)).value())
          .ifPresent(offset -> offsets.put(partition, offset));
    }
    return offsets;
  }
}
