package dev.castellan.core.report;

import dev.castellan.crds.Condition;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.List;
import java.util.stream.Stream;

/**
 * A namespace's KafkaTopics that are not Ready, which the API server cannot select.
 *
 * @param names the first of them
 */
public record UnreadyTopics(List<String> names, int count) {
  private static final int MOST = 100;

  public static UnreadyTopics among(Stream<KafkaTopic> topics) {
    List<String> all =
        topics
            .filter(
                topic -> Condition.holding(topic.status().conditions(), Condition.READY).isEmpty())
            .map(topic -> topic.getMetadata().getName())
            .sorted()
            .toList();
    return new UnreadyTopics(all.stream().limit(MOST).toList(), all.size());
  }
}
