package dev.castellan.core.report;

import dev.castellan.core.model.Partition;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.topic.TopicConfig;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a manifest must say to describe an existing topic.
 *
 * @param replicationFactor null when its partitions differ in it, or are being moved
 * @param config its overrides
 */
public record ImportedTopic(
    String name, int partitions, @Nullable Integer replicationFactor, Map<String, String> config) {

  public static ImportedTopic of(TopicState topic, TopicConfig config) {
    int factor = topic.replicationFactor();
    boolean even = topic.count(partition -> partition.replicas().size() != factor) == 0;
    Map<String, String> overrides = new TreeMap<>(config.overrides());
    if (topic.count(Partition::moving) > 0) {
      // The operator may have lowered it for the length of the move.
      overrides.remove(TopicConfig.MIN_ISR, Integer.toString(factor));
    }
    return new ImportedTopic(
        topic.name(), topic.partitions().size(), even ? factor : null, overrides);
  }
}
