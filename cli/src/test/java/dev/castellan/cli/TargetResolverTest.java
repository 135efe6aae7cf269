package dev.castellan.cli;

import static dev.castellan.cli.Installation.manifest;
import static dev.castellan.cli.Installation.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.TestWiring;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The namespace has the cluster main, and a KafkaTopic for Old_Orders on another. That one does not
 * exist, so the operator's refusal shows which cluster the plugin asked about.
 */
class TargetResolverTest {
  private static final String TOPICS = "GET /apis/castellan.dev/v1/namespaces/kafka/kafkatopics";
  private static final String OTHER_CLUSTER = "elsewhere/old";

  private static MockApi api;
  private static TestOperator operator;
  private static Laptop laptop;

  @BeforeAll
  static void start(@TempDir Path directory) throws Exception {
    api = new MockApi();
    api.createNamespace("kafka", Map.of());
    api.apply(KafkaCluster.class, "metadata: {name: main, namespace: kafka}\nspec: {}");
    api.apply(
        KafkaTopic.class,
        manifest(
            "kafka",
            "orders",
            "topicName: Old_Orders, cluster: {name: old, namespace: elsewhere}"));
    operator =
        new TestOperator(api, (sdk, kube) -> TestWiring.registerQueries(sdk, kube, null, null));
    laptop = Laptop.of(directory, api.client().getMasterUrl().toString());
  }

  @AfterEach
  void reset() {
    api.fail(request -> false);
    api.answer(request -> false, "");
  }

  @AfterAll
  static void stop() throws Exception {
    operator.close();
    api.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"top Old_Orders", "access Old_Orders", "who Old_Orders", "top orders"})
  void aTopicIsLookedForOnTheClusterThatItsKafkaTopicNames(String command) {
    assertThat(laptop.run(command).error()).contains(OTHER_CLUSTER);
  }

  @Test
  void amongManyKafkaTopicsTheOperatorFindsItAndTheyAreNotListed() {
    firstPageIsNotTheLast();
    api.fail(TOPICS::equals);

    patiently()
        .untilAsserted(
            () -> assertThat(laptop.run("top Old_Orders").error()).contains(OTHER_CLUSTER));
  }

  @Test
  void theyAreListedIfTheOperatorCannotBeAsked() {
    firstPageIsNotTheLast();
    var queries = new AtomicInteger();
    api.fail(
        request ->
            request.startsWith("POST")
                && request.contains("/kafkaqueries")
                && queries.getAndIncrement() == 0,
        422);

    assertThat(laptop.run("top Old_Orders").error()).contains(OTHER_CLUSTER);
    assertThat(queries).hasValue(2);
  }

  private static void firstPageIsNotTheLast() {
    api.answer(
        request -> request.startsWith(TOPICS + "?limit="),
        "{\"metadata\": {\"continue\": \"more\"}, \"items\": []}");
  }
}
