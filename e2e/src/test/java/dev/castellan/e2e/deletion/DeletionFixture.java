package dev.castellan.e2e.deletion;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus.Tombstone;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The three-node cluster that most scenarios share, a pod for clients, and their common steps. */
final class DeletionFixture {
  static final String NAMESPACE = "kafka";
  static final TestCluster CLUSTER = new TestCluster(NAMESPACE, "main");

  /** The pod, in namespace shop, that Kafka's own clients and tools run in. */
  static final String CLIENT_POD = "shop/web";

  private static final String RULES =
      "inUseWindow: 8s, gracePeriod: 0s, massDeletion: {limit: 1000, window: 10m}";

  // One copy of the offsets, so that one broker going down takes some offline.
  private static final String SPEC =
      TestCluster.nodes(3)
          + """
          config:
            auto.create.topics.enable: true
            log.segment.delete.delay.ms: 1000
            group.initial.rebalance.delay.ms: 0
            offsets.topic.num.partitions: 3
            offsets.topic.replication.factor: 1
          topics: {%s, inUseIgnore: {groups: ["mirror*"]}}
          """
              .formatted(RULES);

  private static boolean started;

  private DeletionFixture() {}

  /** Starts the cluster if need be, and puts its rules back. */
  static synchronized void ensure() {
    if (!started) {
      started = true;
      Kubernetes.namespace(NAMESPACE, Map.of());
      CLUSTER.apply(SPEC);
      CLUSTER.awaitReady();
      startPod("shop", "web", brokerImage(), "read forever");
    }
    rules(RULES);
    CLUSTER.awaitReady();
  }

  /** Frees the machine for a scenario that needs a cluster of its own. */
  static synchronized void close() {
    if (started) {
      started = false;
      CLUSTER.close();
    }
  }

  static String brokerImage() {
    return CLUSTER.pods().get(0).getSpec().getContainers().get(0).getImage();
  }

  /** Runs a shell script in a pod of the broker image, and returns the pod's address. */
  static String startPod(String namespace, String name, String image, String script) {
    Kubernetes.namespace(namespace, Map.of());
    Kubernetes.apply(
        namespace,
        """
        apiVersion: v1
        kind: Pod
        metadata: {name: %s}
        spec:
          terminationGracePeriodSeconds: 0
          securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}}
          containers:
            - name: main
              image: "%s"
              stdin: true
              command: [sh, -c, %s]
              env: [{name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]
              securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        """
            .formatted(name, image, Kubernetes.CLIENT.getKubernetesSerialization().asJson(script)));
    return Wait.until("pod " + name)
        .until(() -> Kubernetes.get(Pod.class, namespace, name), Readiness::isPodReady)
        .getStatus()
        .getPodIP();
  }

  /** Kafka's Java console producer in the client pod. It writes each line that it is told. */
  static Program javaProducer(String topic, String clientId) {
    return new Program(
        Pods.enter(
            "shop",
            "web",
            "kafka-console-producer.sh",
            "--bootstrap-server",
            CLUSTER.bootstrap(),
            "--topic",
            topic,
            "--command-property",
            "client.id=" + clientId,
            "--command-property",
            "metadata.max.age.ms=1000",
            "--command-property",
            "metadata.max.idle.ms=3600000"));
  }

  /** Changes fields of spec.topics, given as the inside of a YAML flow mapping. */
  static void rules(String fields) {
    Kubernetes.patch(KafkaCluster.class, NAMESPACE, "main", "spec: {topics: {" + fields + "}}");
  }

  static KafkaTopic filled(String topic, String... values) {
    KafkaTopic resource = CLUSTER.topic(topic, "partitions: 1");
    CLUSTER.write(topic, values);
    return resource;
  }

  static void applyAll(List<String> topics) {
    Kubernetes.apply(
        NAMESPACE,
        topics.stream()
            .map(
                name ->
                    TestCluster.manifest("KafkaTopic", name, "partitions: 1\nreplicationFactor: 1"))
            .collect(Collectors.joining("---\n")));
  }

  static void deleteAll(List<String> topics) {
    List<String> words =
        new ArrayList<>(List.of("delete", "-n", NAMESPACE, "--wait=false", "kafkatopics"));
    words.addAll(topics);
    Kubernetes.kubectl(words.toArray(String[]::new));
  }

  static void delete(String topic) {
    Kubernetes.delete(KafkaTopic.class, NAMESPACE, topic);
  }

  static void annotate(String topic, String annotation) {
    Kubernetes.annotate(KafkaTopic.class, NAMESPACE, topic, annotation, "true");
  }

  static void setPolicy(String topic, String policy) {
    Kubernetes.patch(KafkaTopic.class, NAMESPACE, topic, "spec: {deletionPolicy: " + policy + "}");
  }

  /** Waits for this reason, with a message that holds all of the words. */
  static void awaitReason(String topic, String reason, String... words) {
    Kubernetes.awaitCondition(
        KafkaTopic.class,
        NAMESPACE,
        topic,
        ready ->
            ready.reason().equals(reason)
                && List.of(words).stream().allMatch(ready.message()::contains));
  }

  static String message(String topic) {
    return Kubernetes.ready(Kubernetes.get(KafkaTopic.class, NAMESPACE, topic))
        .orElseThrow()
        .message();
  }

  static void awaitReleased(String topic) {
    Kubernetes.awaitGone(KafkaTopic.class, NAMESPACE, topic);
  }

  /** The resource is gone, and so is the topic: not just closed. */
  static void awaitDeleted(String topic) {
    awaitReleased(topic);
    Wait.until(topic + " to be deleted")
        .untilAsserted(
            () -> {
              assertThat(tombstone(topic))
                  .hasValueSatisfying(one -> assertThat(one.purgeAt()).isNull());
              assertThat(CLUSTER.topicNames()).doesNotContain(topic);
            });
  }

  /** The lines that the running nodes have logged. */
  static Stream<String> brokerLog() {
    return CLUSTER.pods().stream().flatMap(pod -> CLUSTER.log(pod.getMetadata().getName()).lines());
  }

  static Optional<Tombstone> tombstone(String topic) {
    return Optional.ofNullable(CLUSTER.resource().status().tombstones()).orElse(List.of()).stream()
        .filter(tombstone -> tombstone.topic().equals(topic))
        .findFirst();
  }

  /** Reads partition 0 from the group's offset to the end, and commits. */
  static List<String> consume(String topic, String group) {
    TopicPartition partition = new TopicPartition(topic, 0);
    List<String> values = new ArrayList<>();
    try (var consumer =
        CLUSTER.consumer(
            Map.of(
                "group.id", group, "auto.offset.reset", "earliest", "enable.auto.commit", false))) {
      consumer.assign(List.of(partition));
      Wait.until(group + " to read " + topic)
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(300)).forEach(record -> values.add(record.value()));
                return consumer.position(partition)
                    >= consumer.endOffsets(List.of(partition)).get(partition);
              });
      consumer.commitSync(Map.of(partition, new OffsetAndMetadata(consumer.position(partition))));
    }
    return values;
  }
}
