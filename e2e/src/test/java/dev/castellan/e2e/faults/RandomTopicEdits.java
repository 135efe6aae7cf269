package dev.castellan.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;

/**
 * Creates, changes and deletes KafkaTopics at random, and remembers what Kafka must hold in the
 * end.
 */
final class RandomTopicEdits {
  private static final int SETTLED_TOPICS = 8;

  private record Wish(int partitions, int factor, long retention, boolean retain) {
    String spec() {
      return "{partitions: %d, replicationFactor: %d, config: {retention.ms: %d}, deletionPolicy: %s}"
          .formatted(partitions, factor, retention, retain ? "Retain" : "Delete");
    }
  }

  private final TestCluster cluster;
  private final Random seeds;
  private final String prefix;
  private final Map<String, Wish> wanted = new TreeMap<>();

  /** The ids of the topics that hold a record, unless a user asked for them to go. */
  private final Map<String, String> kept = new TreeMap<>();

  private final Set<String> deleted = new TreeSet<>();

  /** Stays connected, and asks for the first topics by name for as long as the seed lasts. */
  private final KafkaProducer<String, String> idleClient;

  private final IdWatch ids;

  /** New at each request, whose number of draws depends on how far the operator has come. */
  private Random random;

  private int created;

  /** Starts with some topics that are Ready and hold a record. */
  RandomTopicEdits(TestCluster cluster, Random seeds, String prefix) {
    this.cluster = cluster;
    this.seeds = seeds;
    this.prefix = prefix;
    random = new Random(seeds.nextLong());
    ids = new IdWatch(cluster.namespace());
    IntStream.range(0, SETTLED_TOPICS).forEach(i -> create(prefix + created++, 3, i % 3 == 0));
    idleClient = cluster.producer(Map.of("client.id", "idle", "metadata.max.age.ms", 1000));
    for (String name : wanted.keySet()) {
      kept.put(
          name,
          Kubernetes.awaitReady(KafkaTopic.class, cluster.namespace(), name).status().topicId());
      Wait.result(idleClient.send(new ProducerRecord<>(name, name)));
    }
  }

  /** A few requests, none of which waits for its result. */
  void work() {
    for (int i = 0; i < 4; i++) {
      random = new Random(seeds.nextLong());
      int dice = random.nextInt(11);
      if (dice < 4 || wanted.isEmpty()) {
        create(prefix + created++, 2 + random.nextInt(2), false);
      } else if (dice == 10) {
        applyADeletedNameAgain();
      } else {
        String name = List.copyOf(wanted.keySet()).get(random.nextInt(wanted.size()));
        if (dice < 8) {
          change(name);
        } else {
          delete(name);
        }
      }
    }
  }

  private long retention() {
    return Duration.ofHours(1 + random.nextInt(1000)).toMillis();
  }

  private void applyADeletedNameAgain() {
    deleted.stream()
        .filter(name -> Kubernetes.get(KafkaTopic.class, cluster.namespace(), name) == null)
        .findFirst()
        .ifPresent(
            name -> {
              deleted.remove(name);
              create(name, 3, false);
            });
  }

  private void create(String name, int factor, boolean retain) {
    Wish wish = new Wish(1 + random.nextInt(2), factor, retention(), retain);
    wanted.put(name, wish);
    Kubernetes.CLIENT
        .resource(TestCluster.manifest("KafkaTopic", name, wish.spec()))
        .inNamespace(cluster.namespace())
        .create();
  }

  private void change(String name) {
    Wish was = wanted.get(name);
    Wish wish =
        new Wish(
            was.partitions() + random.nextInt(3) / 2,
            2 + random.nextInt(2),
            // A shorter one would wait for approval.
            was.retention() + retention(),
            was.retain());
    wanted.put(name, wish);
    Kubernetes.patch(KafkaTopic.class, cluster.namespace(), name, "spec: " + wish.spec());
  }

  private void delete(String name) {
    if (!wanted.remove(name).retain()) {
      deleted.add(name);
      kept.remove(name);
    }
    Kubernetes.delete(KafkaTopic.class, cluster.namespace(), name);
  }

  void assertKafkaHoldsWhatTheyAskedFor() {
    awaitOnlyWantedResources();
    wanted.forEach(this::assertMatches);
    ids.assertEachResourceHadOneTopic(wanted.keySet());
    Wait.until("the deleted topics to go")
        .untilAsserted(() -> assertThat(cluster.topicNames()).noneMatch(deleted::contains));
    kept.forEach(
        (name, id) -> {
          assertThat(cluster.describe(name).topicId()).as(name).hasToString(id);
          assertThat(cluster.read(name)).containsExactly(name);
        });
    Wait.until("no throttle to be left")
        .untilAsserted(
            () -> {
              List<ConfigResource> all =
                  Stream.concat(
                          cluster.topicNames().stream()
                              .map(name -> new ConfigResource(ConfigResource.Type.TOPIC, name)),
                          Stream.of("0", "1", "2")
                              .map(id -> new ConfigResource(ConfigResource.Type.BROKER, id)))
                      .toList();
              assertThat(Wait.result(cluster.admin().describeConfigs(all).all()))
                  .allSatisfy(
                      (resource, config) ->
                          assertThat(config.entries())
                              .as(resource.name())
                              .filteredOn(entry -> entry.source().name().startsWith("DYNAMIC"))
                              .map(ConfigEntry::name)
                              .noneMatch(key -> key.contains("throttled")));
            });
  }

  private void awaitOnlyWantedResources() {
    Wait.until("the deleted resources to go")
        .untilAsserted(
            () ->
                assertThat(
                        Kubernetes.CLIENT
                            .resources(KafkaTopic.class)
                            .inNamespace(cluster.namespace())
                            .list()
                            .getItems())
                    .map(topic -> topic.getMetadata().getName())
                    .filteredOn(name -> name.startsWith(prefix))
                    .containsExactlyInAnyOrderElementsOf(wanted.keySet()));
  }

  private void assertMatches(String name, Wish wish) {
    Kubernetes.awaitReady(KafkaTopic.class, cluster.namespace(), name);
    Wait.until(name + " to match " + wish)
        .untilAsserted(
            () -> {
              var topic = cluster.describe(name);
              var status = Kubernetes.get(KafkaTopic.class, cluster.namespace(), name).status();
              assertThat(topic.topicId()).hasToString(status.topicId());
              assertThat(status.partitions()).isEqualTo(wish.partitions());
              assertThat(status.replicationFactor()).isEqualTo(wish.factor());
              assertThat(status.underReplicatedPartitions()).isZero();
              assertThat(topic.partitions())
                  .hasSize(wish.partitions())
                  .allMatch(partition -> partition.replicas().size() == wish.factor());
              assertThat(cluster.config(ConfigResource.Type.TOPIC, name))
                  .containsEntry("retention.ms", Long.toString(wish.retention()));
            });
  }

  /**
   * Deletes the rest, so that the next seed starts as light as this one did. Meanwhile the idle
   * client goes on asking for names that were deleted earlier, and none may come back.
   */
  void leave() {
    ids.close();
    Set<String> gone = Set.copyOf(deleted);
    List.copyOf(wanted.keySet()).forEach(this::delete);
    awaitOnlyWantedResources();
    assertThat(cluster.topicNames()).noneMatch(gone::contains);
    idleClient.close();
  }
}
