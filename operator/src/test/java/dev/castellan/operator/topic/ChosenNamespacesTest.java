package dev.castellan.operator.topic;

import dev.castellan.operator.kafka.client.SecretKafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.TestWiring;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ChosenNamespacesTest {
  @Test
  void oneNamespacesListDoesNotEvictAnothersTopics() throws Exception {
    Set<String> watched = Set.of("a", "b", "c");
    OperatorSettings settings =
        new OperatorSettings(
            "0.1.0", "castellan", watched, "example.test", List.of(), 30, List.of(), false);
    TestOperator.Feature topics =
        (sdk, kube) -> {
          SecretKafkaConnections connections = TestWiring.connections(kube);
          var reassignments = TestWiring.reassignments(kube, connections);
          AutoCloseable feature =
              TestWiring.startTopics(
                  kube,
                  connections,
                  new MarkerCaches(kube.client(), kube.clusters(), connections),
                  reassignments);
          return () -> {
            feature.close();
            reassignments.close();
            connections.close();
          };
        };
    try (MockApi api = new MockApi()) {
      List<TopicResource> existing =
          watched.stream().map(name -> new TopicResource(api, name, "t").apply("")).toList();

      TestOperator operator =
          new TestOperator(api, settings, Clock.systemUTC(), () -> true, topics);
      try (operator) {
        for (TopicResource topic : existing) {
          topic.awaitReason("ClusterNotFound", topic.namespace());
        }
      }
    }
  }
}
