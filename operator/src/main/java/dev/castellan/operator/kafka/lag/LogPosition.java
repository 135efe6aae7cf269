package dev.castellan.operator.kafka.lag;

import org.apache.kafka.common.TopicPartition;

/** An offset in a partition. The topic's id sets it apart from one in a topic of the same name. */
record LogPosition(String topicId, TopicPartition partition, long offset) {
  LogPosition at(long other) {
    return other == offset ? this : new LogPosition(topicId, partition, other);
  }
}
