package dev.castellan.e2e.harness;

import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A KafkaCluster under test, reached on its plain listener as any client in Kubernetes would. */
public final class TestCluster implements AutoCloseable {
  /**
   * A pool's podTemplate that leaves out the JVM's optimising compiler, which costs a short-lived
   * node more CPU than it saves.
   */
  public static final String QUICK_POD =
      "{spec: {containers: [{name: kafka, env: [{name: JAVA_TOOL_OPTIONS, value: '-XX:TieredStopAtLevel=1'}]}]}}";

  private final String namespace;
  private final String name;
  private Admin admin;

  public TestCluster(String namespace, String name) {
    this.namespace = namespace;
    this.name = name;
  }

  /** The spec of one pool, "nodes", with both roles. Further fields may be appended. */
  public static String nodes(int replicas) {
    return "pools: [{name: nodes, roles: [controller, broker], replicas: %d, storage: {size: 1Gi}, podTemplate: %s}]\n"
        .formatted(replicas, QUICK_POD);
  }

  /** Creates the namespace and the cluster "main" in it, and waits until it is Ready. */
  public static TestCluster start(String namespace, String spec) {
    Kubernetes.namespace(namespace, Map.of());
    TestCluster cluster = new TestCluster(namespace, "main");
    cluster.apply(spec);
    cluster.awaitReady();
    return cluster;
  }

  public static String manifest(String kind, String name, String spec) {
    return "apiVersion: castellan.dev/v1\nkind: %s\nmetadata: {name: %s}\nspec:\n%s"
        .formatted(kind, name, spec.indent(2));
  }

  public String namespace() {
    return namespace;
  }

  public String name() {
    return name;
  }

  public void apply(String spec) {
    Kubernetes.apply(namespace, manifest("KafkaCluster", name, spec));
  }

  public KafkaCluster resource() {
    return Kubernetes.get(KafkaCluster.class, namespace, name);
  }

  public KafkaCluster awaitReady() {
    return Kubernetes.awaitReady(KafkaCluster.class, namespace, name);
  }

  /** Applies a KafkaTopic in the cluster's namespace, and waits until it is Ready. */
  public KafkaTopic topic(String topic, String spec) {
    Kubernetes.apply(namespace, manifest("KafkaTopic", topic, spec));
    return Kubernetes.awaitReady(KafkaTopic.class, namespace, topic);
  }

  public List<Pod> pods() {
    return Kubernetes.CLIENT
        .pods()
        .inNamespace(namespace)
        .withLabel(Labels.CLUSTER, name)
        .list()
        .getItems();
  }

  public String log(String pod) {
    return Pods.log(namespace, pod);
  }

  /** Runs a command in a pod. */
  public Command exec(String pod, String input, String... words) {
    return Command.attempt(input, Pods.enter(namespace, pod, words));
  }

  /** Runs one of Kafka's tools in a pod, against the plain listener. */
  public Command tool(String pod, String tool, String... arguments) {
    return exec(
        pod,
        "",
        Command.words(List.of(tool, "--bootstrap-server", name + "-bootstrap:9092"), arguments));
  }

  /** Each claim's directory on the node, by the claim's name. */
  public Map<String, Path> volumes() {
    Map<String, Path> volumes = new TreeMap<>();
    for (PersistentVolumeClaim claim :
        Kubernetes.CLIENT
            .persistentVolumeClaims()
            .inNamespace(namespace)
            .withLabel(Labels.CLUSTER, name)
            .list()
            .getItems()) {
      volumes.put(
          claim.getMetadata().getName(),
          Pods.directory(
              Kubernetes.CLIENT
                  .persistentVolumes()
                  .withName(claim.getSpec().getVolumeName())
                  .get()));
    }
    return volumes;
  }

  /** The topic's partition directories on all volumes, those that Kafka renamed included. */
  public List<Path> directories(String topic) {
    String partition = java.util.regex.Pattern.quote(topic) + "-\\d+(\\..*)?";
    List<Path> found = new ArrayList<>();
    for (Path volume : volumes().values()) {
      try (Stream<Path> paths = Files.walk(volume, 3)) {
        paths.filter(path -> path.getFileName().toString().matches(partition)).forEach(found::add);
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
    return found;
  }

  public String bootstrap() {
    return new ClusterNames(namespace, name).bootstrapHost() + ":9092";
  }

  /** Client settings for the plain listener, with the given ones on top. */
  public Map<String, Object> settings(Map<String, ?> overrides) {
    Map<String, Object> settings =
        new HashMap<>(
            Map.of(
                "bootstrap.servers",
                bootstrap(),
                "socket.connection.setup.timeout.ms",
                2000,
                "socket.connection.setup.timeout.max.ms",
                4000));
    settings.putAll(overrides);
    return settings;
  }

  /** Shared; closed with the cluster. */
  public synchronized Admin admin() {
    if (admin == null) {
      admin = Admin.create(settings(Map.of("request.timeout.ms", 10_000)));
    }
    return admin;
  }

  public KafkaProducer<String, String> producer(Map<String, ?> overrides) {
    return new KafkaProducer<>(settings(overrides), new StringSerializer(), new StringSerializer());
  }

  public KafkaConsumer<String, String> consumer(Map<String, ?> overrides) {
    return new KafkaConsumer<>(
        settings(overrides), new StringDeserializer(), new StringDeserializer());
  }

  public Set<String> topicNames() {
    return Wait.result(admin().listTopics().names());
  }

  public TopicDescription describe(String topic) {
    return Wait.result(admin().describeTopics(List.of(topic)).allTopicNames()).get(topic);
  }

  /** The settings in force, defaults included. */
  public Map<String, String> config(ConfigResource.Type type, String resource) {
    ConfigResource key = new ConfigResource(type, resource);
    return Wait.result(admin().describeConfigs(List.of(key)).all()).get(key).entries().stream()
        .filter(entry -> entry.value() != null)
        .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
  }

  /** Writes the values with acks=all. */
  public void write(String topic, String... values) {
    try (var producer = producer(Map.of())) {
      Stream.of(values)
          .map(value -> producer.send(new ProducerRecord<>(topic, value, value)))
          .toList()
          .forEach(Wait::result);
    }
  }

  /** Every value that the topic holds, read with no group. */
  public List<String> read(String topic) {
    return read(topic, Map.of());
  }

  public List<String> read(String topic, Map<String, ?> overrides) {
    try (var consumer = consumer(overrides)) {
      List<TopicPartition> partitions = awaitPartitions(consumer, topic);
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      List<String> values = new ArrayList<>();
      Wait.until("the end of " + topic)
          .pollInterval(Duration.ofMillis(1))
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(200)).forEach(record -> values.add(record.value()));
                return partitions.stream()
                    .allMatch(partition -> consumer.position(partition) >= ends.get(partition));
              });
      return values;
    }
  }

  /** A broker that has not yet heard of a new topic names no partitions. A refusal is thrown. */
  static List<TopicPartition> awaitPartitions(KafkaConsumer<?, ?> consumer, String topic) {
    return Wait.until("the partitions of " + topic)
        .ignoreNoExceptions()
        .until(() -> consumer.partitionsFor(topic), found -> !found.isEmpty())
        .stream()
        .map(info -> new TopicPartition(topic, info.partition()))
        .toList();
  }

  /**
   * Deletes the cluster and its namespace, and waits until its pods are gone, since they would slow
   * the next test. Its volumes go too, or the next cluster of this name would get its records.
   */
  @Override
  public synchronized void close() {
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
    Kubernetes.CLIENT.namespaces().withName(namespace).delete();
    Kubernetes.CLIENT.resources(KafkaCluster.class).inNamespace(namespace).delete();
    Kubernetes.CLIENT.apps().statefulSets().inNamespace(namespace).delete();
    Wait.until("the pods of " + namespace + " to go")
        .until(
            () -> {
              List<Pod> pods = Kubernetes.CLIENT.pods().inNamespace(namespace).list().getItems();
              pods.forEach(pod -> Kubernetes.CLIENT.resource(pod).withGracePeriod(0).delete());
              return pods.isEmpty();
            });
    for (PersistentVolume volume : Kubernetes.CLIENT.persistentVolumes().list().getItems()) {
      ObjectReference claim = volume.getSpec().getClaimRef();
      if (claim != null && namespace.equals(claim.getNamespace())) {
        Kubernetes.CLIENT.resource(volume).delete();
      }
    }
  }
}
