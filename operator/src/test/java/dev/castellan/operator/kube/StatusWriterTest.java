package dev.castellan.operator.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import io.fabric8.kubernetes.api.model.Event;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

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
    kube.status().write(cluster, Priority.URGENT, counting(1));
    assertThat(settled().getStatus()).isEqualTo(counting(1));
    int writes = api.writes().size();
    kube.status().write(cluster, Priority.URGENT, counting(1));
    settled();
    assertThat(api.writes()).hasSize(writes);
  }

  @Test
  void aUsersEditSinceTheResourceWasReadSurvives() {
    api.apply(KafkaCluster.class, CLUSTER.formatted("b:2"));
    kube.status().write(cluster, Priority.URGENT, counting(1));
    KafkaCluster live = settled();
    assertThat(live.spec().external().bootstrapServers()).isEqualTo("b:2");
    assertThat(live.getStatus()).isEqualTo(counting(1));
  }

  @Test
  void onlyTheLatestValueIsWrittenAfterAnOutage() {
    api.fail(request -> request.startsWith("PATCH"));
    int before = api.writes().size();
    IntStream.rangeClosed(1, 50)
        .forEach(topics -> kube.status().write(cluster, Priority.DETAIL, counting(topics)));
    api.fail(request -> false);
    assertThat(settled().getStatus()).isEqualTo(counting(50));
    assertThat(api.writes().size() - before)
        .as("the latest, and at most one under way")
        .isLessThanOrEqualTo(2);
  }

  @Test
  void aWriteThatArrivesAfterANewerOneIsUndone() {
    kube.status().write(cluster, Priority.URGENT, counting(2));
    KafkaCluster late = settled();
    late.setStatus(counting(1));
    assertThat(api.client().resource(late).updateStatus().getStatus()).isEqualTo(counting(1));

    await()
        .atMost(Duration.ofSeconds(60))
        .untilAsserted(() -> assertThat(settled().getStatus()).isEqualTo(counting(2)));
  }

  @Test
  void aCopyFromBeforeTheWriteCausesNoOther() {
    kube.status().write(cluster, Priority.URGENT, counting(1));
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
