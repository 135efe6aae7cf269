package dev.castellan.operator.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.castellan.core.report.CompressedJson;
import dev.castellan.crds.query.KafkaQuery;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.TestWiring;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The life of a query that needs no Kafka. The plugin's tests cover the answers. */
class QueryReconcilerTest {
  private static Map<String, String> errorsBySpec() {
    return Map.ofEntries(
        Map.entry("question: status", "has no KafkaCluster"),
        Map.entry("question: plan", "spec.manifests is missing"),
        Map.entry(plan("not-base64!"), "spec.manifests cannot be read"),
        Map.entry(plan(CompressedJson.pack("x".repeat(9 << 20))), "more than 8MiB"),
        Map.entry(
            plan(CompressedJson.pack(Collections.nCopies(1_000_000, Map.of()))),
            "spec.manifests cannot be read"),
        Map.entry(
            plan(CompressedJson.pack(Collections.nCopies(30_000, Map.of()))), "more than 20000"),
        Map.entry(plan(CompressedJson.pack(List.of(Map.of()))), "has no name"),
        Map.entry(planOfUser("x".repeat(1 << 20), "orders", 500), "more than 253 characters"),
        Map.entry(planOfUser("app", "x".repeat(1 << 20), 500), "more than 253 characters"),
        Map.entry(planOfUser("app", "orders", 100_000), "more than 30000 ACLs"));
  }

  private static String planOfUser(String name, String topic, int operations) {
    var grant = Map.of("topic", topic, "allow", Collections.nCopies(operations, "read"));
    var user = Map.of("metadata", Map.of("name", name), "spec", Map.of("access", List.of(grant)));
    return "%s, planRequest: '%s'"
        .formatted(
            plan(CompressedJson.pack(List.of())),
            CompressedJson.pack(Map.of("users", List.of(user))));
  }

  @Test
  void aQueryWrittenByHandGetsAnErrorThatSaysWhy() throws Exception {
    try (MockApi api = new MockApi();
        TestOperator operator = operator(api, Clock.systemUTC())) {
      for (Map.Entry<String, String> one : errorsBySpec().entrySet()) {
        KafkaQuery query = ask(api, one.getKey());

        await()
            .atMost(Duration.ofMinutes(1))
            .untilAsserted(
                () ->
                    assertThat(operator.kube().client().resource(query).get().status().error())
                        .contains(one.getValue()));
      }
    }
  }

  @Test
  void aQueryThatNobodyRemovedGoesAfterTenMinutes() throws Exception {
    try (MockApi api = new MockApi();
        TestOperator operator =
            operator(api, Clock.offset(Clock.systemUTC(), Duration.ofMinutes(11)))) {
      KafkaQuery query = ask(api, "question: status");

      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(() -> assertThat(operator.kube().client().resource(query).get()).isNull());
    }
  }

  private static TestOperator operator(MockApi api, Clock clock) {
    return new TestOperator(
        api,
        TestOperator.SETTINGS,
        clock,
        () -> true,
        (sdk, kube) -> TestWiring.registerQueries(sdk, kube, null, null));
  }

  private static KafkaQuery ask(MockApi api, String spec) {
    return api.apply(
        KafkaQuery.class,
        "metadata: {name: q-%s, namespace: kafka}\nspec: {%s}".formatted(UUID.randomUUID(), spec));
  }

  private static String plan(String manifests) {
    return "question: plan, manifests: '" + manifests + "'";
  }
}
