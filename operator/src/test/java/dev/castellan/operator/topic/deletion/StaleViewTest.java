package dev.castellan.operator.topic.deletion;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.crds.Annotations;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.topic.TopicResource;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsResult;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Nothing is destroyed, and no safeguard dropped, on the word of a cache or of one broker. */
class StaleViewTest {
  private static EmbeddedKafka kafka;

  /** What threads with a name that starts with {@link #misled} are told of these topics. */
  private final Map<String, TopicDescription> outdated = new ConcurrentHashMap<>();

  private final AtomicInteger loopsReadings = new AtomicInteger();
  private volatile String misled = "";
  private DeletionTestCluster scene;

  @BeforeAll
  static void start() {
    kafka = EmbeddedKafka.builder().start();
  }

  @AfterEach
  void stopOperator() throws Exception {
    scene.close();
  }

  @AfterAll
  static void stop() {
    kafka.close();
  }

  @Test
  void aRestoreThatTheCacheHasNotSeenStopsThePurge() throws Exception {
    scene =
        new DeletionTestCluster(
            kafka, "topics: {inUseWindow: 0s, gracePeriod: 1h, massDeletion: {limit: 1000}}");
    List<TopicResource> topics = scene.filled("wanted", "unwanted");
    topics.forEach(TopicResource::delete);
    topics.forEach(TopicResource::awaitGone);
    scene.restart();
    scene.rig.kube().topics().close();
    topics.get(0).apply("");

    Instant now = Instant.now();
    MarkerCache markers = MarkerCache.inKafka(kafka::admin);
    markers.refresh();
    MarkerCache.require(
        markers.put(
            markers.current().all(Marker.Closed.class).stream()
                .filter(one -> one.topic().endsWith("wanted"))
                .map(
                    one ->
                        new Marker.Closed(
                            one.topic(), one.topicId(), "kafka", one.name(), now, now))
                .toList()));

    scene.awaitEvent("Purged", "unwanted");
    assertThat(scene.topicsInKafka()).contains("wanted");
  }

  @Test
  void aTopicStaysOwnedWhileItsNamespaceIsNotWatched() throws Exception {
    scene =
        new DeletionTestCluster(
            kafka, "tenants: [{namespaceSelector: {matchLabels: {kind: team}}}]");
    scene.rig.api.createNamespace("team", Map.of("kind", "team"));
    scene
        .rig
        .topic("team", "team.unwatched")
        .apply("cluster: {name: main, namespace: kafka}")
        .awaitReady();
    scene.rig.stop();
    Marker orphan = new Marker.Owner("orphan", "kafka", "orphan", null, Set.of(), false, false);
    MarkerCache.require(MarkerCache.inKafka(kafka::admin).put(List.of(orphan)));
    eventually().until(() -> markers().owner("orphan") != null);

    scene.rig.start(
        new OperatorSettings(
            "0.1.0",
            "castellan",
            Set.of("kafka"),
            "example.test",
            List.of(),
            30,
            List.of(),
            false));

    eventually().until(() -> markers().owner("orphan") == null);
    assertThat(markers().owner("team.unwatched")).isNotNull();
  }

  @Test
  void aBrokerThatStillShowsADeletedTopicDoesNotLiftItsTombstone() throws Exception {
    scene = new DeletionTestCluster(kafka, this::lagging);
    scene.rig.stop();
    List<String> names = List.of("really-deleted", "never-deleted");
    var created =
        kafka
            .admin()
            .createTopics(names.stream().map(name -> new NewTopic(name, 1, (short) 1)).toList());
    freeze("really-deleted");
    kafka.admin().deleteTopics(List.of("really-deleted")).all().get();
    for (String name : names) {
      String id = created.topicId(name).get().toString();
      Marker old =
          new Marker.Tombstone(name, id, Instant.now().minusSeconds(60), false, false, List.of());
      MarkerCache.require(MarkerCache.inKafka(kafka::admin).put(List.of(old)));
    }
    eventually().until(() -> markers().tombstone("never-deleted") != null);

    scene.rig.start();

    eventually().until(() -> markers().tombstone("never-deleted") == null);
    assertThat(markers().tombstone("really-deleted")).isNotNull();
  }

  @Test
  void recordsInAPartitionThatWasAddedDuringTheWaitGetTheirGracePeriod() throws Exception {
    scene =
        new DeletionTestCluster(
            kafka,
            this::lagging,
            "topics: {inUseWindow: 0s, gracePeriod: 1h, massDeletion: {limit: 1000}}");
    TopicResource topic = scene.rig.topic("grown").apply("partitions: 1, deletionPolicy: Protect");
    topic.awaitReady();
    topic.annotate(Annotations.FORCE_DELETE, "true").delete().awaitReason("Protected");
    misled = "observer-";
    freeze("grown");
    kafka.admin().createPartitions(Map.of("grown", NewPartitions.increaseTo(2))).all().get();
    try (var producer = scene.clients.producer()) {
      producer.send(new ProducerRecord<>("grown", 1, null, "late")).get();
    }

    int before = loopsReadings.get();
    topic.apply("partitions: 1, deletionPolicy: Delete");
    eventually().until(() -> loopsReadings.get() > before || topic.handle().get() == null);
    outdated.clear();

    topic.awaitGone();
    scene.awaitEvent("Deleted", "grown is closed to clients");
  }

  private void freeze(String topic) {
    outdated.put(
        topic,
        eventually()
            .ignoreExceptions()
            .until(
                () -> kafka.admin().describeTopics(List.of(topic)).allTopicNames().get().get(topic),
                description -> !description.partitions().isEmpty()));
  }

  private static MarkerSet markers() {
    return MarkerCache.read(kafka.admin());
  }

  private Admin lagging(Admin admin) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          Object result = method.invoke(admin, arguments);
          if (!(result instanceof DescribeTopicsResult described)
              || described.topicNameValues() == null) {
            return result;
          }
          Map<String, KafkaFuture<TopicDescription>> answers =
              new HashMap<>(described.topicNameValues());
          if (Thread.currentThread().getName().startsWith(misled)) {
            outdated.forEach(
                (name, old) -> answers.replace(name, KafkaFuture.completedFuture(old)));
          } else if (answers.keySet().containsAll(outdated.keySet())) {
            loopsReadings.incrementAndGet();
          }
          return new DescribeTopicsResult(null, answers) {};
        };
    return (Admin)
        Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Admin.class}, handler);
  }
}
