package dev.castellan.operator.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicStatus;
import dev.castellan.operator.testing.Kube;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import io.fabric8.kubernetes.api.model.Event;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatusWriterTest {
  private static final String CLUSTER =
      """
      apiVersion: castellan.dev/v1
      kind: KafkaCluster
      metadata: {name: main, namespace: kafka}
      spec: {external: {bootstrapServers: "%s"}}
      """;

  private final MockApi api = new MockApi();
  private final Kube kube =
      Kube.start(
          api.client(),
          TestOperator.SETTINGS,
          Clock.systemUTC(),
          new PrometheusMeterRegistry(PrometheusConfig.DEFAULT),
          () -> true);
  private final KafkaCluster cluster = api.apply(KafkaCluster.class, CLUSTER.formatted("a:1"));

  @AfterEach
  void stop() {
    kube.close();
    api.close();
  }

  private static KafkaClusterStatus counting(int topics) {
    return KafkaClusterStatus.EMPTY.withTopics(
        new KafkaClusterStatus.TopicCounts(topics, 0, 0, 0), null, null, null);
  }

  private KafkaCluster settled() {
    await().atMost(Duration.ofSeconds(60)).until(() -> kube.writes().size() == 0);
    return api.client().resource(cluster).get();
  }

  @Test
  void anUnchangedStatusIsNotWrittenAgainEvenFromAStaleCopy() {
    kube.status().write(cluster, WritePriority.URGENT, counting(1));
    assertThat(settled().getStatus()).isEqualTo(counting(1));
    int writes = api.writes().size();
    kube.status().write(cluster, WritePriority.URGENT, counting(1));
    settled();
    assertThat(api.writes()).hasSize(writes);
  }

  @Test
  void aUsersEditSinceTheResourceWasReadSurvives() {
    api.apply(KafkaCluster.class, CLUSTER.formatted("b:2"));
    kube.status().write(cluster, WritePriority.URGENT, counting(1));
    KafkaCluster live = settled();
    assertThat(live.spec().external().bootstrapServers()).isEqualTo("b:2");
    assertThat(live.getStatus()).isEqualTo(counting(1));
  }

  @Test
  void onlyTheLatestValueIsWrittenAfterAnOutage() {
    api.fail(request -> request.startsWith("PATCH"));
    int before = api.writes().size();
    IntStream.rangeClosed(1, 50)
        .forEach(topics -> kube.status().write(cluster, WritePriority.DETAIL, counting(topics)));
    api.fail(request -> false);
    assertThat(settled().getStatus()).isEqualTo(counting(50));
    assertThat(api.writes().size() - before)
        .as("the latest, and at most one under way")
        .isLessThanOrEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 403, 422})
  void aRefusedWriteIsSentAgain(int code) {
    AtomicInteger refusals = new AtomicInteger();
    api.fail(request -> request.startsWith("PATCH") && refusals.incrementAndGet() <= 2, code);

    kube.status().write(cluster, WritePriority.URGENT, counting(1));

    assertThat(settled().getStatus()).isEqualTo(counting(1));
  }

  @Test
  void textIsEscapedWhereverItIsAndCausesNoSecondWrite() {
    String raw = "größe" + (char) 0x7f + (char) 0x1b + (char) 0xd800;
    String escaped = "größe\\u007f\\u001b\\ud800";
    KafkaTopic topic =
        api.apply(KafkaTopic.class, "metadata: {name: orders, namespace: kafka}\nspec: {}");
    kube.status().write(topic, WritePriority.URGENT, mentioning(raw));
    kube.events().warning(topic, "Odd", raw);
    settled();
    int writes = api.writes().size();

    KafkaTopic live = api.client().resource(topic).get();
    kube.status().seen(live);
    kube.status().write(live, WritePriority.URGENT, mentioning(raw));
    settled();

    assertThat(live.getStatus()).isEqualTo(mentioning(escaped));
    assertThat(api.events("kafka", "orders")).containsExactly("Odd: " + escaped);
    assertThat(api.writes()).hasSize(writes);
  }

  private KafkaTopicStatus mentioning(String text) {
    return api.client()
        .getKubernetesSerialization()
        .convertValue(
            Map.of(
                "config", Map.of(text, text),
                "declaredKeys", List.of(text),
                "consumerGroups", List.of(Map.of("name", text, "state", "Empty", "members", 0))),
            KafkaTopicStatus.class);
  }

  @Test
  void aWriteThatArrivesAfterANewerOneIsUndone() {
    kube.status().write(cluster, WritePriority.URGENT, counting(2));
    KafkaCluster late = settled();
    late.setStatus(counting(1));
    assertThat(api.client().resource(late).updateStatus().getStatus()).isEqualTo(counting(1));

    await()
        .atMost(Duration.ofSeconds(60))
        .untilAsserted(() -> assertThat(settled().getStatus()).isEqualTo(counting(2)));
  }

  @Test
  void aCopyFromBeforeTheWriteCausesNoOther() {
    kube.status().write(cluster, WritePriority.URGENT, counting(1));
    settled();
    int writes = api.writes().size();
    kube.status().seen(cluster);
    settled();
    assertThat(api.writes()).hasSize(writes);
  }

  @Test
  void aRepeatedEventRaisesItsCount() {
    kube.events().normal(cluster, "Updated", "same");
    settled();
    kube.events().normal(cluster, "Updated", "same");
    settled();
    assertThat(api.client().v1().events().inNamespace("kafka").list().getItems())
        .extracting(Event::getCount)
        .containsExactly(2);
  }
}
