package dev.castellan.e2e.upgrade;

import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;

/** An application that read its KafkaUser's Secret once, and has a group of the same name. */
record Client(TestCluster cluster, String name, Map<String, Object> login) {

  static Client create(TestCluster cluster, String name, String spec) throws IOException {
    Kubernetes.apply(cluster.namespace(), TestCluster.manifest("KafkaUser", name, spec));
    Kubernetes.awaitReady(KafkaUser.class, cluster.namespace(), name);
    String encoded =
        Kubernetes.get(Secret.class, cluster.namespace(), name).getData().get("client.properties");
    Properties file = new Properties();
    file.load(new ByteArrayInputStream(Base64.getDecoder().decode(encoded)));
    return new Client(cluster, name, Utils.propsToMap(file));
  }

  Map<String, Object> settings(Map<String, ?> overrides) {
    Map<String, Object> settings = new HashMap<>(login);
    settings.putAll(overrides);
    return settings;
  }

  void write(String topic, List<String> values) {
    try (var producer = cluster.producer(login)) {
      values.stream()
          .map(value -> producer.send(new ProducerRecord<>(topic, value, value)))
          .toList()
          .forEach(Wait::result);
    }
  }

  /** Reads from the group's offsets to the end, and commits. With no offsets, it reads all. */
  List<String> consume(String topic) {
    Map<String, ?> group =
        Map.of("group.id", name, "auto.offset.reset", "earliest", "enable.auto.commit", false);
    try (var consumer = cluster.consumer(settings(group))) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
      consumer.assign(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      List<String> values = new ArrayList<>();
      Wait.until(name + " to read " + topic)
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(200)).forEach(record -> values.add(record.value()));
                return partitions.stream()
                    .allMatch(partition -> consumer.position(partition) >= ends.get(partition));
              });
      consumer.commitSync();
      return values;
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
