package dev.castellan.operator.user;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.castellan.broker.testing.Clients;
import dev.castellan.core.access.UserState;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kafka.reassignment.ReassignmentControllers;
import dev.castellan.operator.kafka.user.UserStateReader;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.SecureKafka;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.TestWiring;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.awaitility.core.ConditionFactory;

/** The user feature over real nodes, for the KafkaCluster kafka/main. */
final class UserRig implements AutoCloseable {
  final MockApi api;
  final TestOperator operator;
  final SecureKafka kafka;
  final KafkaConnections connections;
  private MarkerCaches markers;
  private AutoCloseable users;

  /** Starts Kafka, and no feature yet. */
  UserRig(MockApi api, String cluster) throws Exception {
    this.api = api;
    api.apply(KafkaCluster.class, cluster);
    operator = new TestOperator(api);
    kafka = new SecureKafka(operator.kube());
    connections = kafka.connectionsWithGuards();
  }

  /** For external clusters, whose Kafka the caller runs. */
  UserRig(MockApi api, Clock clock) {
    this.api = api;
    operator = new TestOperator(api, TestOperator.SETTINGS, clock, () -> true);
    kafka = null;
    connections = TestWiring.connections(operator.kube());
  }

  /** As a new operator does, with nothing in memory. */
  void startUsers() {
    markers = new MarkerCaches(operator.kube().client(), operator.kube().clusters(), connections);
    users = TestWiring.startUsers(operator.kube(), connections, markers);
  }

  void stopUsers() throws Exception {
    users.close();
  }

  AutoCloseable startTopics() {
    ReassignmentControllers moves = TestWiring.reassignments(operator.kube(), connections);
    AutoCloseable topics = TestWiring.startTopics(operator.kube(), connections, markers, moves);
    return () -> {
      topics.close();
      moves.close();
    };
  }

  @Override
  public void close() throws Exception {
    stopUsers();
    (kafka == null ? (AutoCloseable) connections : kafka).close();
    operator.close();
    api.close();
  }

  static ConditionFactory patiently() {
    return await().atMost(Duration.ofSeconds(90));
  }

  void apply(String namespace, String name, String spec) {
    api.apply(
        KafkaUser.class,
        "metadata: {name: %s, namespace: %s}\nspec: {%s}".formatted(name, namespace, spec));
  }

  KafkaUser ready(String namespace, String name, String spec) {
    apply(namespace, name, spec);
    awaitReason(namespace, name, Reason.IN_SYNC);
    return user(namespace, name);
  }

  KafkaUser user(String namespace, String name) {
    return api.client().resources(KafkaUser.class).inNamespace(namespace).withName(name).get();
  }

  String awaitReason(String namespace, String name, Reason reason) {
    return patiently()
        .until(
            () -> {
              KafkaUser user = user(namespace, name);
              return Condition.find(user.status().conditions(), Condition.READY)
                  .filter(
                      ready ->
                          user.getMetadata().getGeneration().equals(ready.observedGeneration()));
            },
            ready -> ready.isPresent() && ready.get().reason().equals(reason.text()))
        .orElseThrow()
        .message();
  }

  void delete(String namespace, String name) {
    api.client().resources(KafkaUser.class).inNamespace(namespace).withName(name).delete();
    patiently().until(() -> user(namespace, name) == null);
  }

  Map<String, String> secret(String namespace, String name) {
    return Secrets.text(api.client().secrets().inNamespace(namespace).withName(name).get());
  }

  void putSecret(String namespace, String name, String password) {
    api.putSecret(namespace, name, Map.of("password", password));
  }

  UserState held(String principal) throws Exception {
    return UserStateReader.read(kafka.admin()).getOrDefault(principal, UserState.NONE);
  }

  Clients clients(String namespace, String name) throws IOException {
    Properties file = new Properties();
    file.load(
        new ByteArrayInputStream(secret(namespace, name).get("client.properties").getBytes(UTF_8)));
    return new Clients(
        file.stringPropertyNames().stream().collect(Collectors.toMap(key -> key, file::get)));
  }

  /** As an application written for Strimzi's Secrets does, with no PEM and no client.properties. */
  Clients clientsWithStores(String name, Path mounted) throws IOException {
    Secret secret = api.client().secrets().inNamespace("kafka").withName(name).get();
    for (Map.Entry<String, String> file : secret.getData().entrySet()) {
      Files.write(mounted.resolve(file.getKey()), Base64.getDecoder().decode(file.getValue()));
    }
    Map<String, String> files = Secrets.text(secret);
    Clients clients =
        new Clients(Map.of("bootstrap.servers", files.get("bootstrap.servers")))
            .with("ssl.truststore.type", "PKCS12")
            .with("ssl.truststore.location", mounted.resolve("ca.p12").toString())
            .with("ssl.truststore.password", files.get("ca.password"));
    return files.containsKey("user.p12")
        ? clients
            .with("security.protocol", "SSL")
            .with("ssl.keystore.type", "PKCS12")
            .with("ssl.keystore.location", mounted.resolve("user.p12").toString())
            .with("ssl.keystore.password", files.get("user.password"))
        : clients
            .with("security.protocol", "SASL_SSL")
            .with("sasl.mechanism", "SCRAM-SHA-512")
            .with("sasl.jaas.config", files.get("sasl.jaas.config"));
  }

  private static void login(Clients clients) throws Exception {
    try (Admin admin = Admin.create(clients.settings())) {
      admin.listTopics().names().get();
    }
  }

  static void assertLogin(Clients clients) {
    patiently().ignoreExceptions().untilAsserted(() -> login(clients));
  }

  static void assertNoLogin(Clients clients) {
    patiently()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> login(clients))
                    .hasCauseInstanceOf(SaslAuthenticationException.class));
  }

  static void assertWrites(Clients clients, String topic) {
    patiently().ignoreExceptions().untilAsserted(() -> clients.write(topic, "x"));
  }

  static void assertDenied(Clients clients, String topic) {
    Clients plain = clients.with("enable.idempotence", false);
    patiently()
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> plain.write(topic, "x"))
                    .hasCauseInstanceOf(TopicAuthorizationException.class));
  }
}
