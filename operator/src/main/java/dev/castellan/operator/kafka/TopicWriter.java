package dev.castellan.operator.kafka;

import dev.castellan.core.topic.SettingChange;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.core.topic.TopicDecision.Create;
import dev.castellan.core.topic.TopicDecision.Growth;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;

/**
 * Creates and alters topics in as few requests as Kafka's limits allow, with an answer per topic.
 * The Admin client waits out the controller's quota.
 */
public final class TopicWriter {
  /**
   * The controller writes at most this many records for one request: one per topic, partition and
   * setting.
   */
  private static final int RECORDS_PER_REQUEST = 10_000;

  private static final int TIMEOUT_MS = 30_000;

  /** A topic that the controller has accepted. */
  public record Created(String id, int partitions, int replicationFactor, TopicConfig config) {}

  private final KafkaAdmin kafka;

  public TopicWriter(Admin admin) {
    kafka = new KafkaAdmin(admin, TIMEOUT_MS);
  }

  public Map<String, KafkaResult<Created>> create(
      Map<String, Create> topics, int defaultPartitions) {
    Map<String, KafkaResult<Created>> answers = new HashMap<>();
    Map<Map<String, String>, Map<String, String>> shared = new HashMap<>();
    ToIntFunction<Create> records =
        topic ->
            1
                + Objects.requireNonNullElse(topic.partitions(), defaultPartitions)
                + topic.config().size();
    for (Map<String, Create> batch : split(topics, records)) {
      List<NewTopic> request =
          batch.entrySet().stream()
              .map(topic -> newTopic(topic.getKey(), topic.getValue()))
              .toList();
      CreateTopicsResult result = kafka.createTopics(request);
      batch.keySet().forEach(name -> answers.put(name, created(name, result, shared)));
    }
    return answers;
  }

  /**
   * @return the failures; each topic's changes are made all or none
   */
  public Map<String, KafkaException> alter(
      Map<String, List<SettingChange>> topics, boolean dryRun) {
    Map<String, KafkaException> failures = new HashMap<>();
    for (Map<String, List<SettingChange>> batch : split(topics, List::size)) {
      Map<String, List<AlterConfigOp>> request = new HashMap<>();
      batch.forEach(
          (name, changes) ->
              request.put(
                  name, changes.stream().map(c -> KafkaAdmin.change(c.key(), c.to())).toList()));
      failures.putAll(kafka.alterTopics(request, dryRun));
    }
    return failures;
  }

  /**
   * @return the failures
   */
  public Map<String, KafkaException> grow(Map<String, Growth> topics, boolean dryRun) {
    Map<String, KafkaException> failures = new HashMap<>();
    for (Map<String, Growth> batch : split(topics, growth -> growth.to() - growth.from())) {
      Map<String, NewPartitions> request = new HashMap<>();
      batch.forEach(
          (name, growth) ->
              request.put(name, NewPartitions.increaseTo(growth.to(), growth.assignment())));
      failures.putAll(KafkaFutures.failures(kafka.createPartitions(request, dryRun)));
    }
    return failures;
  }

  private static <T> List<Map<String, T>> split(Map<String, T> topics, ToIntFunction<T> records) {
    return RequestBatches.byWeight(
            topics.entrySet(), topic -> records.applyAsInt(topic.getValue()), RECORDS_PER_REQUEST)
        .stream()
        .map(
            batch ->
                batch.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)))
        .toList();
  }

  private static KafkaResult<Created> created(
      String name,
      CreateTopicsResult result,
      Map<Map<String, String>, Map<String, String>> shared) {
    // The details also fail for a caller that may create a topic but not describe it.
    return KafkaResult.of(
        () ->
            new Created(
                KafkaFutures.await(result.topicId(name)).toString(),
                KafkaFutures.await(result.numPartitions(name)),
                KafkaFutures.await(result.replicationFactor(name)),
                TopicReader.config(KafkaFutures.await(result.config(name)), shared)));
  }

  private static NewTopic newTopic(String name, Create create) {
    List<List<Integer>> assignment = create.assignment();
    NewTopic topic =
        assignment != null
            ? new NewTopic(
                name,
                IntStream.range(0, assignment.size())
                    .boxed()
                    .collect(Collectors.toMap(partition -> partition, assignment::get)))
            : new NewTopic(
                name,
                Optional.ofNullable(create.partitions()),
                Optional.ofNullable(create.replicationFactor()).map(Integer::shortValue));
    return topic.configs(create.config());
  }
}
