package dev.castellan.operator.topic;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * The topic feature on one healthy cluster of three nodes. The cases use their own topics, and run
 * at once.
 */
class TopicFeatureTest {
  static EmbeddedKafka kafka;
  static TopicRig rig;
  static KafkaTools tools;
  static Clients clients;

  @BeforeAll
  static void start() {
    kafka =
        EmbeddedKafka.builder()
            .nodes(3)
            .settings(
                Map.of(
                    "default.replication.factor",
                    "3",
                    "min.insync.replicas",
                    "2",
                    "log.retention.check.interval.ms",
                    "500",
                    "log.cleaner.backoff.ms",
                    "500"))
            .start();
    tools = KafkaTools.of(kafka);
    clients = Clients.of(kafka);
    rig = new TopicRig(kafka);
    rig.cluster(
        "kafka",
        "main",
        "topics: {inUseWindow: 0s, gracePeriod: 0s, massDeletion: {limit: 1000}, ignore: [\"app-*\"]}",
        """
        tenants: [{namespaceSelector: {matchLabels: {kafka: main}}, maxPartitions: 5},
                  {namespaceSelector: {matchLabels: {kafka: shared}}, prefix: shared.},
                  {namespaceSelector: {matchLabels: {kafka: dashed}}, prefix: "{namespace}-"}]""");
  }

  @AfterAll
  static void stop() throws Exception {
    rig.close();
    kafka.close();
  }

  @Nested
  @Execution(ExecutionMode.CONCURRENT)
  class Records extends RecordCases {}

  @Nested
  @Execution(ExecutionMode.CONCURRENT)
  class Validation extends ValidationCases {}

  @Nested
  @Execution(ExecutionMode.CONCURRENT)
  class Lifecycle extends LifecycleCases {}

  @Nested
  @Execution(ExecutionMode.CONCURRENT)
  class Identity extends IdentityCases {}

  @Nested
  @Execution(ExecutionMode.CONCURRENT)
  class Tenants extends TenantCases {}
}
