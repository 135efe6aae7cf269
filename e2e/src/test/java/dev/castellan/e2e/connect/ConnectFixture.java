package dev.castellan.e2e.connect;

import dev.castellan.core.launch.PropertiesText;
import dev.castellan.crds.Labels;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * What the suite's classes share: a one-node cluster with TLS, logins and ACLs, and a tenant's
 * KafkaConnect on it. A class removes its connectors, and leaves the KafkaConnect Ready.
 */
final class ConnectFixture {
  static final TestCluster CLUSTER = new TestCluster("secured", "main");

  /** The tenant. Its topics and groups start with "shop.", and its connectors may use them all. */
  static final String NAMESPACE = "shop";

  static final String CONNECT = "etl";
  static final ConnectNames NAMES = new ConnectNames(NAMESPACE, CONNECT);

  /** The first line of the tenant's specs. */
  static final String ON_CLUSTER = "cluster: {name: main, namespace: secured}\n";

  /** Makes a worker start sooner, as {@link TestCluster#QUICK_POD} does a node. */
  static final String QUICK_POD = TestCluster.QUICK_POD.replace("name: kafka", "name: connect");

  /** A KafkaUser in the cluster's namespace that may do everything. */
  static final String TESTER = "tester";

  private static final List<String> PLUGINS = new ArrayList<>();
  private static boolean started;
  private static Admin admin;

  private ConnectFixture() {}

  static synchronized void start() throws IOException {
    if (!started) {
      started = true;
      Pods.state();
      Kubernetes.namespace(CLUSTER.namespace(), Map.of());
      Kubernetes.namespace(NAMESPACE, Map.of("kafka", "secured"));
      CLUSTER.apply(
          TestCluster.nodes(1)
              + """
          listeners: [{name: apps, port: 9093, tls: true, authentication: scram-sha-512}]
          tenants: [{namespaceSelector: {matchLabels: {kafka: secured}}}]
          config: {group.initial.rebalance.delay.ms: 0}
          topics: {inUseWindow: 10s, gracePeriod: 0s}
          """);
      Kubernetes.apply(
          CLUSTER.namespace(),
          TestCluster.manifest(
              "KafkaUser",
              TESTER,
              "access: [{topic: '*', allow: [all]}, {group: '*', allow: [all]}, {cluster: true, allow: [describe]}]"));
      byte[] debezium = Files.readAllBytes(Path.of(Command.run("e2e/lib/debezium").strip()));
      PLUGINS.add(PluginServer.serve("postgres", debezium));
      PLUGINS.add(PluginServer.serve("counter", TestPlugin.jar()));
      apply(2);
    }
    awaitReady();
  }

  /** Applies the KafkaConnect, with any further entries of spec.plugins. */
  static void apply(int replicas, String... morePlugins) {
    Kubernetes.apply(
        NAMESPACE,
        TestCluster.manifest(
            "KafkaConnect",
            CONNECT,
            ON_CLUSTER
                + """
        replicas: %d
        access: [{topic: 'shop.*', allow: [read, write, create, describeConfigs]}]
        config: {offset.flush.interval.ms: 1s}
        plugins: %s
        podTemplate: %s
        """
                    .formatted(
                        replicas,
                        Stream.concat(PLUGINS.stream(), Stream.of(morePlugins)).toList(),
                        QUICK_POD)));
  }

  static KafkaConnect awaitReady() {
    return Kubernetes.awaitReady(KafkaConnect.class, NAMESPACE, CONNECT);
  }

  static List<Pod> workers() {
    return Kubernetes.CLIENT
        .pods()
        .inNamespace(NAMESPACE)
        .withLabel(Labels.CONNECT, CONNECT)
        .list()
        .getItems();
  }

  /** Applies a KafkaTopic of the tenant's, and waits until it is Ready. */
  static KafkaTopic topic(String name, String spec) {
    Kubernetes.apply(NAMESPACE, TestCluster.manifest("KafkaTopic", name, ON_CLUSTER + spec));
    return Kubernetes.awaitReady(KafkaTopic.class, NAMESPACE, name);
  }

  /** Applies a Secret of the tenant's, with the key "password". */
  static void password(String secret, String password) {
    Kubernetes.apply(
        NAMESPACE,
        "apiVersion: v1\nkind: Secret\nmetadata: {name: %s}\nstringData: {password: '%s'}"
            .formatted(secret, password));
  }

  static String secretText(String namespace, String name, String key) {
    return new String(
        Base64.getDecoder()
            .decode(Kubernetes.get(Secret.class, namespace, name).getData().get(key)),
        StandardCharsets.UTF_8);
  }

  /** The client settings of {@link #TESTER}. */
  static Map<String, String> login() {
    Kubernetes.awaitReady(KafkaUser.class, CLUSTER.namespace(), TESTER);
    return PropertiesText.read(secretText(CLUSTER.namespace(), TESTER, "client.properties"));
  }

  static synchronized Admin admin() {
    if (admin == null) {
      admin = Admin.create(CLUSTER.settings(login()));
    }
    return admin;
  }

  /** Every value that the topic holds. */
  static List<String> read(String topic) {
    return CLUSTER.read(topic, login());
  }

  static void write(String topic, String... values) {
    try (var producer = CLUSTER.producer(login())) {
      Stream.of(values)
          .map(value -> producer.send(new ProducerRecord<>(topic, value)))
          .toList()
          .forEach(Wait::result);
    }
  }
}
