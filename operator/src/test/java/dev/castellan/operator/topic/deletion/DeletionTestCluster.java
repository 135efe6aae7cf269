package dev.castellan.operator.topic.deletion;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.topic.TopicResource;
import dev.castellan.operator.topic.TopicRig;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;

/** An operator with the cluster kafka/main, and the steps that deletion tests share. */
final class DeletionTestCluster implements AutoCloseable {
  final TopicRig rig;
  final Clients clients;

  private final EmbeddedKafka kafka;

  DeletionTestCluster(EmbeddedKafka kafka, String... clusterFields) {
    this(kafka, admin -> admin, clusterFields);
  }

  DeletionTestCluster(EmbeddedKafka kafka, UnaryOperator<Admin> between, String... clusterFields) {
    this.kafka = kafka;
    clients = Clients.of(kafka);
    rig = new TopicRig(kafka, between);
    rig.cluster("kafka", "main", clusterFields);
  }

  /** Ready topics that each hold one record, "one", from the client "writer". */
  List<TopicResource> filled(String... names) throws Exception {
    List<TopicResource> topics = Stream.of(names).map(name -> rig.topic(name).apply("")).toList();
    for (TopicResource topic : topics) {
      topic.awaitReady();
      clients.named("writer").write(topic.name(), "one");
    }
    return topics;
  }

  Set<String> topicsInKafka() throws Exception {
    return kafka.admin().listTopics().names().get();
  }

  void awaitDeleted(String... names) {
    eventually().untilAsserted(() -> assertThat(topicsInKafka()).doesNotContain(names));
  }

  void awaitEvent(String... parts) {
    eventually()
        .untilAsserted(
            () -> assertThat(events()).anySatisfy(event -> assertThat(event).contains(parts)));
  }

  List<String> events() {
    return rig.api.events("kafka", "main");
  }

  KafkaClusterStatus status() {
    return rig.clusterStatus("kafka", "main");
  }

  Optional<KafkaClusterStatus.Tombstone> tombstone(String topic) {
    return Objects.requireNonNullElse(
            status().tombstones(), List.<KafkaClusterStatus.Tombstone>of())
        .stream()
        .filter(tombstone -> tombstone.topic().equals(topic))
        .findFirst();
  }

  Resource<KafkaCluster> cluster() {
    return rig.api.client().resources(KafkaCluster.class).inNamespace("kafka").withName("main");
  }

  void annotateCluster(String key, String value) {
    cluster().unlock().accept(live -> live.getMetadata().getAnnotations().put(key, value));
  }

  void restart() throws Exception {
    rig.stop();
    rig.start();
  }

  @Override
  public void close() throws Exception {
    rig.close();
  }
}
