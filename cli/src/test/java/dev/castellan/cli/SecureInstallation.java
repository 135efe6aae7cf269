package dev.castellan.cli;

import static dev.castellan.cli.Installation.patiently;

import dev.castellan.broker.testing.Clients;
import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kafka.reassignment.ReassignmentControllers;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.ScriptedBackupStore;
import dev.castellan.operator.testing.SecureKafka;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.TestWiring;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The topic, user and query features over real nodes with logins and ACLs, as kafka/main. */
final class SecureInstallation implements AutoCloseable {
  final MockApi api = new MockApi();
  final SecureKafka kafka;
  final Laptop laptop;
  private final TestOperator provisioner;
  private final TestOperator operator;

  /**
   * @param tenants namespaces, which get the label kafka: main
   */
  SecureInstallation(Path directory, String cluster, String... tenants) throws Exception {
    api.createNamespace("kafka", Map.of());
    Stream.of(tenants).forEach(tenant -> api.createNamespace(tenant, Map.of("kafka", "main")));
    api.apply(KafkaCluster.class, cluster);
    laptop = Laptop.of(directory, api.client().getMasterUrl().toString());
    provisioner = new TestOperator(api);
    kafka = new SecureKafka(provisioner.kube());
    KafkaConnections connections = kafka.connectionsWithGuards();
    operator =
        new TestOperator(
            api,
            (sdk, kube) -> {
              ReassignmentControllers moves = TestWiring.reassignments(kube, connections);
              var markers = new MarkerCaches(kube.client(), kube.clusters(), connections);
              List<AutoCloseable> parts =
                  List.of(
                      TestWiring.registerQueries(
                          sdk, kube, connections, markers, moves, new ScriptedBackupStore()),
                      TestWiring.startTopics(kube, connections, markers, moves),
                      TestWiring.startUsers(kube, connections, markers),
                      moves);
              return () -> {
                for (AutoCloseable part : parts) {
                  part.close();
                }
              };
            });
  }

  void applyUsers(String... manifests) {
    Stream.of(manifests)
        .map(yaml -> api.client().resource(api.apply(KafkaUser.class, yaml)))
        .toList()
        .forEach(user -> patiently().until(() -> isReady(user.get().status().conditions())));
  }

  void applyTopics(String... manifests) {
    Stream.of(manifests)
        .map(yaml -> api.client().resource(api.apply(KafkaTopic.class, yaml)))
        .toList()
        .forEach(topic -> patiently().until(() -> isReady(topic.get().status().conditions())));
  }

  Map<String, String> secret(String namespace, String name) {
    return Secrets.text(api.client().secrets().inNamespace(namespace).withName(name).get());
  }

  Clients clients(String namespace, String user) throws IOException {
    Properties file = new Properties();
    file.load(new StringReader(secret(namespace, user).get("client.properties")));
    return new Clients(
            file.stringPropertyNames().stream().collect(Collectors.toMap(key -> key, file::get)))
        .named(user + "-1");
  }

  private static boolean isReady(List<Condition> conditions) {
    return Condition.holding(conditions, Condition.READY).isPresent();
  }

  @Override
  public void close() throws Exception {
    operator.close();
    kafka.close();
    provisioner.close();
    api.close();
  }
}
