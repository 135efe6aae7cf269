package dev.castellan.operator.topic.deletion;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.crds.Annotations;
import dev.castellan.operator.topic.TopicResource;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeClusterResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Node;
import org.junit.jupiter.api.Test;

/** A broker is down during a deletion, with a replica of the topic and the group's offsets. */
class DeletionDuringOutageTest {
  private final AtomicInteger oldListsGiven = new AtomicInteger();
  private volatile DescribeClusterResult oldList;

  @Test
  void whatKafkaLeavesBehindIsRemovedAndUseSurvivesTheRestart() throws Exception {
    try (EmbeddedKafka kafka = EmbeddedKafka.builder().nodes(2).dedicatedController().start();
        DeletionTestCluster scene =
            new DeletionTestCluster(
                kafka, this::lagging, "topics: {inUseWindow: 1h, gracePeriod: 0s}")) {
      NewTopic offsets = new NewTopic("__consumer_offsets", Map.of(0, List.of(1)));
      kafka.admin().createTopics(List.of(offsets)).all().get();
      TopicResource orders = scene.rig.topic("orders").apply("assignment: [[0, 1]]");
      TopicResource busy = scene.rig.topic("busy").apply("assignment: [[1]]");
      orders.awaitReady();
      busy.awaitReady();
      Clients billing = scene.clients.with("group.id", "billing");
      scene.clients.write("orders", "1", "2", "3", "4", "5");
      billing.read("orders", 5);
      scene.clients.named("before-restart").write("busy", "one");

      kafka.stop(1);
      orders.annotate(Annotations.FORCE_DELETE, "true").delete().awaitGone();
      orders.apply("assignment: [[0]]").awaitReason("WaitingForDeletion", "__consumer_offsets");
      assertThat(directories(kafka.dataDir(1))).contains("orders-0");
      DescribeClusterResult duringOutage =
          kafka.admin().describeCluster(new DescribeClusterOptions().includeFencedBrokers(true));
      assertThat(duringOutage.nodes().get()).anyMatch(Node::isFenced);
      kafka.start(1);

      orders.awaitReady();
      scene.awaitEvent("OffsetsRemoved", "group \"billing\"", "orders");
      String[] fresh = {"a", "b", "c", "d", "e", "f", "g"};
      scene.clients.write("orders", fresh);
      assertThat(billing.read("orders", 1)).startsWith("a");
      eventually()
          .untilAsserted(
              () ->
                  assertThat(directories(kafka.dataDir(1)))
                      .contains("busy-0")
                      .noneMatch(name -> name.startsWith("orders")));

      oldList = duringOutage;
      eventually().until(() -> oldListsGiven.get() > 1);
      busy.delete().awaitReason("InUse", "before-restart");
    }
  }

  /** On a large cluster the list of brokers that is read in the background can be seconds old. */
  private Admin lagging(Admin admin) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (oldList != null
              && method.getName().equals("describeCluster")
              && Thread.currentThread().getName().startsWith("observer-")) {
            oldListsGiven.incrementAndGet();
            return oldList;
          }
          return method.invoke(admin, arguments);
        };
    return (Admin)
        Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Admin.class}, handler);
  }

  private static List<String> directories(Path volume) throws IOException {
    try (Stream<Path> entries = Files.list(volume)) {
      return entries.map(entry -> entry.getFileName().toString()).toList();
    }
  }
}
