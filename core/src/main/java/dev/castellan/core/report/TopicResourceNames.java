package dev.castellan.core.report;

import dev.castellan.crds.Condition;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Some of a namespace's KafkaTopics, chosen by what the API server cannot select.
 *
 * @param names the first of them
 */
public record TopicResourceNames(List<String> names, int count) {
  private static final int MOST = 100;

  public static TopicResourceNames unready(Stream<KafkaTopic> topics) {
    return of(
        topics, topic -> Condition.holding(topic.status().conditions(), Condition.READY).isEmpty());
  }

  /** Those whose topic has this name in Kafka, on whichever cluster. */
  public static TopicResourceNames declaring(Stream<KafkaTopic> topics, String topicName) {
    return of(topics, topic -> topic.topicName().equals(topicName));
  }

  private static TopicResourceNames of(Stream<KafkaTopic> topics, Predicate<KafkaTopic> wanted) {
    List<String> all =
        topics.filter(wanted).map(topic -> topic.getMetadata().getName()).sorted().toList();
    return new TopicResourceNames(all.stream().limit(MOST).toList(), all.size());
  }
}
