package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.topic.SettingChange;
import dev.castellan.operator.kafka.TopicWriter;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/**
 * What kafka-topics.sh and kafka-configs.sh would show and do.
 *
 * @param beforeReading lets the brokers catch up with the controller
 */
record KafkaTools(Admin admin, Runnable beforeReading) {
  /** Its readings may come from a broker that lags. */
  KafkaTools(Admin admin) {
    this(admin, () -> {});
  }

  /** With the operator's rights. Its readings show every change that Kafka has acknowledged. */
  static KafkaTools of(EmbeddedKafka kafka) {
    return new KafkaTools(kafka.admin(), kafka::awaitMetadata);
  }

  /** Returns the id once a broker shows the topic. */
  String create(String topic, int partitions, int factor, Map<String, String> config) {
    String id =
        KafkaFutures.await(
                admin
                    .createTopics(
                        List.of(new NewTopic(topic, partitions, (short) factor).configs(config)))
                    .topicId(topic))
            .toString();
    eventually().ignoreExceptions().until(() -> describe(topic).topicId().toString().equals(id));
    return id;
  }

  void delete(String topic) {
    KafkaFutures.await(admin.deleteTopics(List.of(topic)).all());
  }

  /** With ZooKeeper, a broker refuses this until it has heard of the topic. */
  void set(String topic, String key, String value) {
    var change = Map.of(topic, SettingChange.setting(Map.of(key, value)));
    eventually()
        .untilAsserted(() -> assertThat(new TopicWriter(admin).alter(change, false)).isEmpty());
  }

  Set<String> list() {
    beforeReading.run();
    return KafkaFutures.await(admin.listTopics().names());
  }

  TopicDescription describe(String topic) {
    beforeReading.run();
    return KafkaFutures.await(admin.describeTopics(List.of(topic)).topicNameValues().get(topic));
  }

  List<List<Integer>> replicas(String topic) {
    return describe(topic).partitions().stream()
        .map(partition -> partition.replicas().stream().map(Node::id).toList())
        .toList();
  }

  Map<String, String> overrides(String topic) {
    beforeReading.run();
    return KafkaFutures.await(
            admin.describeConfigs(List.of(resource(topic))).values().get(resource(topic)))
        .entries()
        .stream()
        .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
        .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
  }

  void awaitOverrides(String topic, Map<String, String> expected) {
    eventually()
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(overrides(topic)).isEqualTo(expected));
  }

  void awaitAbsent(String topic) {
    eventually().untilAsserted(() -> assertThat(list()).doesNotContain(topic));
  }

  private static ConfigResource resource(String topic) {
    return new ConfigResource(ConfigResource.Type.TOPIC, topic);
  }

  /** The records between the first and the last offset of partition 0. */
  long records(String topic) {
    beforeReading.run();
    return offset(topic, OffsetSpec.latest()) - offset(topic, OffsetSpec.earliest());
  }

  private long offset(String topic, OffsetSpec spec) {
    TopicPartition partition = new TopicPartition(topic, 0);
    return KafkaFutures.await(admin.listOffsets(Map.of(partition, spec)).partitionResult(partition))
        .offset();
  }
}
