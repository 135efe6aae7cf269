package dev.castellan.operator.cluster;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.topic.TopicResource;
import dev.castellan.operator.topic.TopicRig;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsResult;
import org.apache.kafka.clients.admin.ListTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.internals.KafkaFutureImpl;
import org.junit.jupiter.api.Test;

/** A service that speaks Kafka's protocol from before topics had ids. */
class NoTopicIdsTest {
  private volatile boolean upgraded;

  @Test
  void theClusterStallsAndNoTopicIsCreatedUntilTheServiceHasIds() throws Exception {
    try (EmbeddedKafka kafka = EmbeddedKafka.start();
        TopicRig rig = new TopicRig(kafka, this::withoutIds)) {
      Admin service = withoutIds(kafka.admin());
      rig.api.createNamespace("other", Map.of());
      rig.cluster(
          "other",
          "service",
          "external: {bootstrapServers: '%s'}".formatted(kafka.bootstrapServers()));
      rig.cluster("kafka", "main");
      TopicResource topic = rig.topic("orders").apply("");

      assertCluster(rig, service, "NotSupported");
      assertThat(topic.awaitReason("NotSupported", "no ids"))
          .doesNotContain("does not answer", "inter.broker");
      assertThat(kafka.admin().listTopics().names().get()).isEmpty();

      kafka.admin().createTopics(List.of(new NewTopic("theirs", 1, (short) 1))).all().get();
      eventually().until(() -> !kafka.admin().listTopics().names().get().isEmpty());
      assertCluster(rig, service, "NotSupported");

      upgraded = true;
      assertCluster(rig, service, "InSync");
      topic.awaitReady();
    }
  }

  private static void assertCluster(TopicRig rig, Admin service, String reason) {
    KafkaCluster cluster =
        rig.api
            .client()
            .resources(KafkaCluster.class)
            .inNamespace("other")
            .withName("service")
            .require();
    KafkaConnections connections =
        proxy(KafkaConnections.class, (self, method, arguments) -> service);
    var status =
        new ClusterStatusBuilder(
            rig.kube().status(), rig.kube().events(), rig.kube().clock(), cluster);
    new ExternalClusterReconciler(connections).reconcile(cluster, status);
    assertThat(Condition.find(rig.kube().status().latest(cluster).conditions(), Condition.READY))
        .map(Condition::reason)
        .contains(reason);
  }

  private Admin withoutIds(Admin admin) {
    return proxy(
        Admin.class,
        (self, method, arguments) -> {
          if (!upgraded
              && arguments != null
              && arguments[0] instanceof TopicCollection.TopicIdCollection ids) {
            KafkaFutureImpl<TopicDescription> refused = new KafkaFutureImpl<>();
            refused.completeExceptionally(new UnsupportedVersionException("Metadata version 5"));
            return new DescribeTopicsResult(
                Map.of(ids.topicIds().iterator().next(), refused), null) {};
          }
          Object result = method.invoke(admin, arguments);
          return !upgraded && result instanceof ListTopicsResult listed
              ? withoutIds(listed)
              : result;
        });
  }

  private static ListTopicsResult withoutIds(ListTopicsResult listed) throws Exception {
    Map<String, TopicListing> topics = new HashMap<>(listed.namesToListings().get());
    topics.replaceAll((name, topic) -> new TopicListing(name, Uuid.ZERO_UUID, topic.isInternal()));
    Constructor<ListTopicsResult> result =
        ListTopicsResult.class.getDeclaredConstructor(KafkaFuture.class);
    result.setAccessible(true);
    return result.newInstance(KafkaFuture.completedFuture(topics));
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
