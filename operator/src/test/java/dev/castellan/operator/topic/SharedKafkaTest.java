package dev.castellan.operator.topic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.crds.Annotations;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Topics on a Kafka that several KafkaClusters reach, or that does not do all that it accepts. */
class SharedKafkaTest {
  private static final String MIN_ISR = "min.insync.replicas";
  private static EmbeddedKafka kafka;
  private static KafkaTools tools;
  private static String external;

  @BeforeAll
  static void start() {
    kafka = EmbeddedKafka.start();
    tools = KafkaTools.of(kafka);
    external = "external: {bootstrapServers: \"%s\"}".formatted(kafka.bootstrapServers());
  }

  @AfterAll
  static void stop() {
    kafka.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theResourceThatCameFirstOwnsTheTopic(boolean firstIsExternal) throws Exception {
    String name = "shared-" + firstIsExternal;
    try (TopicRig rig = new TopicRig(kafka)) {
      rig.api.createNamespace("other", Map.of());
      rig.cluster("kafka", "main", firstIsExternal ? external : "logging: {}", "topics: {}");
      rig.cluster("other", "main", external, "topics: {}");
      TopicResource first = rig.topic(name).apply("config: {retention.ms: 7d}");
      first.awaitReady();
      Clients.of(kafka).write(name, "kept");

      TopicResource second = rig.topic("other", name).apply("config: {retention.ms: 14d}");
      second.awaitReason("NameConflict", "kafka/" + name, "the same Kafka");
      rig.stop();
      rig.start();
      second.apply("config: {retention.ms: 15d}").awaitReason("NameConflict");
      second
          .annotate(Annotations.FORCE_DELETE, "true")
          .annotate(Annotations.PURGE, "true")
          .delete()
          .awaitGone();

      assertThat(tools.records(name)).isEqualTo(1);
      assertThat(tools.overrides(name)).isEqualTo(Map.of("retention.ms", "604800000"));

      second.apply("").awaitReason("NameConflict");
      String id = first.awaitReady().topicId();
      first.apply("deletionPolicy: Retain, config: {retention.ms: 7d}").delete().awaitGone();
      assertThat(second.awaitReady().topicId()).isEqualTo(id);
    }
  }

  @Test
  void aSettingThatTheServiceDropsStallsTheTopicAfterOneTry() throws Exception {
    AtomicInteger tries = new AtomicInteger();
    try (TopicRig rig = new TopicRig(kafka, admin -> droppingMinIsr(admin, tries))) {
      rig.cluster("kafka", "main", external);
      TopicResource topic = rig.topic("ignored").apply("");
      topic.awaitReady();

      topic
          .apply("config: {min.insync.replicas: 1, segment.ms: 1h}")
          .awaitReason(
              "NotSupported", "ignores spec.config.min.insync.replicas (it holds no value)");
      tools.set("ignored", "max.message.bytes", "4096");
      topic.awaitStatus(status -> assertThat(status.config()).containsKey("max.message.bytes"));

      topic.awaitReason("NotSupported");
      assertThat(tries).hasValue(1);
      assertThat(topic.apply("config: {segment.ms: 1h}").awaitReady().config())
          .containsKey("segment.ms");
    }
  }

  @Test
  void deletingMostOfTheTopicsThatHoldRecordsIsHeld() throws Exception {
    try (TopicRig rig = new TopicRig(kafka)) {
      rig.cluster("kafka", "main", "topics: {}");
      List<TopicResource> topics =
          IntStream.range(0, 9)
              .mapToObj(
                  i -> rig.topic("most-" + i).apply("").annotate(Annotations.FORCE_DELETE, "true"))
              .toList();
      topics.forEach(TopicResource::awaitReady);
      for (TopicResource topic : topics.subList(0, 5)) {
        Clients.of(kafka).write(topic.name(), "kept");
      }

      topics.subList(0, 3).forEach(TopicResource::delete);

      for (TopicResource topic : topics.subList(0, 3)) {
        topic.awaitReason("MassDeletionHeld", "more than half");
        assertThat(Clients.of(kafka).read(topic.name(), 1)).containsExactly("kept");
      }
    }
  }

  /** No Kafka does this, so the calls are changed on their way. */
  @SuppressWarnings("unchecked")
  private static Admin droppingMinIsr(Admin admin, AtomicInteger tries) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("incrementalAlterConfigs")) {
            Map<ConfigResource, Collection<AlterConfigOp>> changes =
                new HashMap<>((Map<ConfigResource, Collection<AlterConfigOp>>) arguments[0]);
            changes.replaceAll(
                (resource, all) ->
                    all.stream().filter(one -> !one.configEntry().name().equals(MIN_ISR)).toList());
            tries.addAndGet(changes.equals(arguments[0]) ? 0 : 1);
            arguments[0] = changes;
          }
          return method.invoke(admin, arguments);
        };
    return (Admin)
        Proxy.newProxyInstance(Admin.class.getClassLoader(), new Class<?>[] {Admin.class}, handler);
  }
}
