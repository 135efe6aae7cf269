package dev.castellan.backup.restore;

import dev.castellan.core.restore.OffsetTranslator;
import dev.castellan.core.restore.TopicCut;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * What a target must hold after the copy.
 *
 * @param partitions in order of their number; the target may have more than the source
 */
record RestoredTopic(TopicCut cut, Uuid id, List<Partition> partitions) {
  /**
   * @param lastBatch empty if this process wrote none
   */
  record Partition(
      TopicPartition name,
      TargetOffsetRange offsets,
      TargetOffsetRange lastBatch,
      long lastChecksum,
      OffsetTranslator translator) {}

  String name() {
    return cut.source().target();
  }
}
