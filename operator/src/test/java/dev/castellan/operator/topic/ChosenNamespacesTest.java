package dev.castellan.operator.topic;

import dev.castellan.operator.kafka.connect.SecretConnections;
import dev.castellan.operator.kafka.reassign.ThrottledReassignments;
import dev.castellan.operator.kube.Settings;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ChosenNamespacesTest {
  @Test
  void oneNamespacesListDoesNotEvictAnothersTopics() throws Exception {
    Set<String> watched = Set.of("a", "b", "c");
    Settings settings = new Settings("0.1.0", "castellan", watched, "example.test", List.of());
    TestOperator.Feature topics =
        (sdk, kube) -> {
          SecretConnections connections = new SecretConnections(kube);
          var reassignments = new ThrottledReassignments(kube, connections);
          AutoCloseable feature = Topics.start(kube, connections, reassignments);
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
