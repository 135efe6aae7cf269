package dev.castellan.e2e.connect;

import static dev.castellan.e2e.connect.ConnectFixture.CONNECT;
import static dev.castellan.e2e.connect.ConnectFixture.NAMES;
import static dev.castellan.e2e.connect.ConnectFixture.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorStatus;
import dev.castellan.crds.connector.KafkaConnectorStatus.ConfigError;
import dev.castellan.crds.connector.KafkaConnectorStatus.Restarts;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.ArgoCd;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Plugin;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** KafkaConnectors of the suite's own plugin, side by side on the shared workers. */
@Order(3)
class ConnectorsTest {
  private static final String STRINGS =
      "key.converter: org.apache.kafka.connect.storage.StringConverter, value.converter: org.apache.kafka.connect.storage.StringConverter";

  @BeforeAll
  static void start() throws IOException {
    ConnectFixture.start();
  }

  @AfterAll
  static void removeConnectors() {
    Kubernetes.kubectl("delete", "kafkaconnectors", "--all", "-n", NAMESPACE);
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void eachRefusedFieldIsInStatusAndTheEarlierConfigKeepsRunning() throws IOException {
    String name = "checked";
    apply(name, "class: CountrSource");
    assertThat(reason(name, "InvalidSpec")).contains("spec.class", "plugin.CounterSource");

    apply(name, "class: CounterSource\nconfig: {pause.ms: soon}");
    reason(name, "InvalidSpec");
    assertThat(status(name).configErrors())
        .extracting(ConfigError::field)
        .containsExactly("spec.config[pause.ms]", "spec.config[topic]");
    assertThat(argo("kafkaconnector", name)).startsWith("Degraded InvalidSpec");

    counter(name, "");
    assertThat(ready(name).configErrors()).isNull();
    assertThat(argo("kafkaconnector", name)).startsWith("Healthy");
    assertThat(argo("kafkaconnect", CONNECT)).startsWith("Healthy");

    for (String setting :
        List.of(
            "password: '${file:/etc/passwd:root}'",
            "password: /proc/self/environ",
            "producer.override.bootstrap.servers: '127.0.0.1:1'")) {
      apply(name, source(name, setting));
      assertThat(reason(name, "InvalidSpec"))
          .contains("spec.config[" + setting.split(":", -1)[0] + "]", "earlier config");
    }
    for (String secret : List.of(NAMES.workers(), NAMES.workerSecret(), NAMES.caSecret())) {
      apply(name, source(name, "") + passwordFrom(secret));
      assertThat(reason(name, "InvalidSpec")).contains("spec.configFrom[0].secret", "no connector");
    }
    Kubernetes.patch(KafkaConnector.class, NAMESPACE, name, "spec: {connect: other}");
    assertThat(reason(name, "InvalidSpec")).contains("spec.connect", "offsets");
    awaitMore(name);
    assertThat(Plugin.expect(NAMESPACE, 3, "", "status"))
        .containsPattern("KafkaConnect +shop/etl")
        .containsPattern("KafkaConnector +shop/checked +1/1 +InvalidSpec");
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aFailedTaskIsRestartedEverLaterAndNoSecretShowsAnywhere() throws IOException {
    String name = "secretive";
    String random = UUID.randomUUID().toString();
    counter(name, passwordFrom(name));
    assertThat(reason(name, "WaitingForSecret")).contains("spec.configFrom[0]", "does not exist");

    ConnectFixture.password(name, "invalid-" + random);
    assertThat(reason(name, "InvalidSpec")).contains("spec.configFrom[0]", "Invalid value");
    List<String> visible = new ArrayList<>(List.of(status(name).toString()));

    ConnectFixture.password(name, "failing-" + random);
    KafkaConnectorStatus failed =
        Wait.until("a failure")
            .until(() -> status(name), now -> now.tasks().get(0).state().equals("FAILED"));
    assertThat(failed.tasks().get(0).cause()).contains("Cannot log in", "Refused");
    assertThat(failed.tasks().get(0).worker()).startsWith(NAMES.workers());
    visible.add(failed.toString());
    Wait.until("Argo CD to see it")
        .untilAsserted(
            () -> assertThat(argo("kafkaconnector", name)).startsWith("Degraded ConnectorFailed"));
    Restarts first = restart(name, 1);
    Restarts second = restart(name, first.count() + 1);
    assertThat(Duration.between(Instant.parse(first.last()), Instant.parse(second.last())))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(10));

    for (String password : List.of("first-" + random, "second-" + random)) {
      ConnectFixture.password(name, password);
      Wait.until("records under the new password")
          .until(() -> last(name).endsWith(" " + password.hashCode()));
    }

    assertThat(ready(name).restarts()).isNull();
    assertCountsFromOne(name);
    visible.addAll(ConnectFixture.read("shop." + NAMES.workers() + "-configs"));
    visible.addAll(ConnectFixture.read("shop." + NAMES.workers() + "-status"));
    visible.add(Kubernetes.kubectl("get", "castellan,events", "-n", NAMESPACE, "-o", "yaml"));
    visible.add(Castellan.log());
    ConnectFixture.workers()
        .forEach(pod -> visible.add(Pods.log(NAMESPACE, pod.getMetadata().getName())));
    assertThat(String.join("\n", visible)).contains("Refused").doesNotContain(random);
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void offsetsOutliveAPauseAStopAndADeletionUntilTheyAreReset() {
    String name = "counter";
    counter(name, "");
    awaitMore(name);
    setState(name, "paused", "ConnectorPaused");
    assertThat(status(name).tasks().get(0).state()).isEqualTo("PAUSED");
    setState(name, "running", "InSync");
    awaitMore(name);

    Kubernetes.kubectl("delete", "kafkaconnector", name, "-n", NAMESPACE);
    counter(name, "");
    ready(name);
    awaitMore(name);
    assertThat(refused("offsets counter --reset --yes")).contains("spec.state to stopped");
    setState(name, "stopped", "ConnectorStopped");
    int written = assertCountsFromOne(name);
    assertThat(offsets(name)).containsPattern("counter=only +number=" + written + "\n");

    assertThat(refused("offsets counter --reset")).contains("for good", "--yes");
    Kubernetes.annotate(KafkaConnector.class, NAMESPACE, name, Annotations.RESET_OFFSETS, "true");
    Wait.until("the refusal").until(() -> status(name).offsetsReset().error() != null);
    Command declined = Plugin.onTerminal("no\n", "offsets counter --reset -n " + NAMESPACE);
    assertThat(declined.exitCode()).isEqualTo(1);
    assertThat(declined.out()).contains("Type its name", "Nothing was changed");
    assertThat(offsets(name)).contains("number=" + written);

    Command agreed = Plugin.onTerminal("counter\n", "offsets counter --reset -n " + NAMESPACE);
    assertThat(agreed.exitCode()).as(agreed.all()).isZero();
    assertThat(offsets(name)).contains("no offsets");
    setState(name, "running", "InSync");
    awaitMore(name);
    assertThat(records(name).get(written)).startsWith("1 ");

    // The annotation is still there.
    setState(name, "stopped", "ConnectorStopped");
    assertThat(offsets(name)).contains("number=" + (records(name).size() - written) + "\n");
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aSinkReadsInItsTenantsGroupAndHoldsUpItsTopicsDeletion() {
    String name = "sink";
    ConnectFixture.topic("shop.sink", "partitions: 1");
    ConnectFixture.write("shop.sink", "a", "b", "c");
    String spec = "class: DiscardingSink\ntasksMax: 2\nconfig: {topics: [shop.sink], %s}";
    apply(name, spec.formatted(STRINGS));
    Wait.until("both tasks").until(() -> "2/2".equals(status(name).runningTasks()));
    Wait.until("its commit").until(() -> offsets(name).contains("kafka_offset=3"));
    assertThat(Wait.result(ConnectFixture.admin().listGroups().all()))
        .anyMatch(group -> group.groupId().equals("shop.connect-sink"));

    Kubernetes.kubectl("delete", "kafkaconnector", name, "-n", NAMESPACE);
    apply(name, "state: stopped\n" + spec.formatted(STRINGS));
    reason(name, "ConnectorStopped");
    assertThat(offsets(name)).contains("kafka_offset=3");
    Plugin.expect(NAMESPACE, 0, "", "offsets sink --reset --yes");
    assertThat(offsets(name)).contains("no offsets");
    setState(name, "running", "InSync");
    Wait.until("it to read again").until(() -> offsets(name).contains("kafka_offset=3"));

    Kubernetes.delete(KafkaTopic.class, NAMESPACE, "shop.sink");
    awaitInUse("shop.sink", name);
    Kubernetes.kubectl("delete", "kafkaconnector", name, "-n", NAMESPACE);
    Kubernetes.awaitGone(KafkaTopic.class, NAMESPACE, "shop.sink");

    apply(
        name,
        "class: DiscardingSink\nconfig: {topics: shop.other, errors.deadletterqueue.topic.name: shop.sink}");
    assertThat(reason(name, "InvalidSpec")).contains("deadletterqueue", "shop.sink was deleted");
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aSinksOffsetsOutliveItsGroupButNotAResetOrTheirTopic() {
    String name = "expiring";
    String topic = "shop." + name;
    ConnectFixture.topic(topic, "partitions: 1");
    ConnectFixture.write(topic, "a", "b", "c");
    String spec = "class: DiscardingSink\nconfig: {topics: %s, %s}".formatted(topic, STRINGS);
    // Paused, it reads nothing, so any offset that it has was put back.
    String paused = "state: paused\n" + spec;
    apply(name, spec);
    ready(name);
    Wait.until("its commit").until(() -> offsets(name).contains("kafka_offset=3"));

    deleteWithGroup(name);
    apply(name, paused);
    reason(name, "ConnectorPaused");
    assertThat(offsets(name)).contains("kafka_offset=3");
    Kubernetes.awaitEvent(NAMESPACE, name, "OffsetsRestored");

    setState(name, "stopped", "ConnectorStopped");
    Plugin.expect(NAMESPACE, 0, "", "offsets expiring --reset --yes");
    setState(name, "paused", "ConnectorPaused");
    assertThat(offsets(name)).doesNotContain("kafka_offset=3");

    setState(name, "running", "InSync");
    Wait.until("it to read again").until(() -> offsets(name).contains("kafka_offset=3"));
    deleteWithGroup(name);
    Kubernetes.annotate(KafkaTopic.class, NAMESPACE, topic, Annotations.FORCE_DELETE, "true");
    Kubernetes.delete(KafkaTopic.class, NAMESPACE, topic);
    Kubernetes.awaitGone(KafkaTopic.class, NAMESPACE, topic);
    ConnectFixture.topic(topic, "partitions: 1");
    ConnectFixture.write(topic, "d", "e", "f", "g");
    apply(name, paused);
    reason(name, "ConnectorPaused");
    assertThat(offsets(name)).doesNotContain("kafka_offset=3");
  }

  /** Removes the sink's group too, as offsets.retention.minutes would. */
  private static void deleteWithGroup(String name) {
    Kubernetes.kubectl("delete", "kafkaconnector", name, "-n", NAMESPACE);
    List<String> group = List.of("shop.connect-" + name);
    Wait.until("its group to be removed")
        .ignoreExceptions()
        .untilAsserted(() -> Wait.result(ConnectFixture.admin().deleteConsumerGroups(group).all()));
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aSourceDoesNotBringItsDeletedTopicBack() {
    String name = "stubborn";
    String topic = "shop." + name;
    ConnectFixture.topic(topic, "partitions: 1");
    apply(
        name,
        source(
            name,
            "topic.creation.default.partitions: 1, topic.creation.default.replication.factor: 1"));
    awaitMore(name);

    Kubernetes.delete(KafkaTopic.class, NAMESPACE, topic);
    awaitInUse(topic, name);
    Kubernetes.annotate(KafkaTopic.class, NAMESPACE, topic, Annotations.FORCE_DELETE, "true");
    Kubernetes.awaitGone(KafkaTopic.class, NAMESPACE, topic);

    Wait.until("the task to fail")
        .until(() -> status(name).tasks().get(0).cause().contains(topic + " was deleted"));
    restart(name, 1);
    reason(name, "ConnectorFailed");
    assertThat(Wait.result(ConnectFixture.admin().listTopics().names())).doesNotContain(topic);

    ConnectFixture.topic(topic, "partitions: 1");
    awaitMore(name);
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void whatIsChangedThroughTheRestApiIsPutBack(@TempDir Path files) throws IOException {
    String name = "drifting";
    counter(name, "");
    ready(name);
    Path pem =
        Files.writeString(
            files.resolve("worker.pem"),
            ConnectFixture.secretText(NAMESPACE, NAMES.workerSecret(), "tls.key")
                + ConnectFixture.secretText(NAMESPACE, NAMES.workerSecret(), "tls.crt"));

    change(pem, "PATCH /connectors/drifting/config", "{\"pause.ms\": \"777\"}");
    Kubernetes.awaitEvent(NAMESPACE, name, "Updated");
    assertThat(rest(pem, "GET /connectors/drifting/config", ""))
        .contains("shop.drifting")
        .doesNotContain("777");

    change(pem, "PUT /connectors/drifting/stop", "");
    Kubernetes.awaitEvent(NAMESPACE, name, "StateChanged", "RUNNING");
    awaitMore(name);

    change(
        pem,
        "PUT /connectors/stray/config",
        "{\"connector.class\": \"CounterSource\", \"topic\": \"shop.drifting\"}");
    Kubernetes.awaitEvent(NAMESPACE, CONNECT, "ConnectorRemoved", "stray");

    change(pem, "DELETE /connectors/drifting", "");
    Wait.until("it to be back")
        .until(() -> rest(pem, "GET /connectors", "").contains("\"drifting\""));
    assertThat(rest(pem, "GET /connectors", "")).doesNotContain("stray");
  }

  /** Tries again, since Connect refuses changes during a rebalance. */
  private static void change(Path pem, String request, String body) {
    Wait.until(request)
        .untilAsserted(() -> assertThat(rest(pem, request, body)).contains("HTTP/1.1 20"));
  }

  private static String rest(Path pem, String request, String body) {
    String host = NAMES.apiHost() + ":" + ConnectNames.REST_PORT;
    return Command.attempt(
            "%s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
                .formatted(request, host, body.length(), body),
            "openssl",
            "s_client",
            "-quiet",
            "-connect",
            host,
            "-cert",
            pem.toString())
        .out();
  }

  private static void counter(String name, String moreSpec) {
    ConnectFixture.topic("shop." + name, "partitions: 1");
    apply(name, source(name, "") + moreSpec);
  }

  private static String source(String name, String moreConfig) {
    return "class: CounterSource\nconfig: {topic: shop.%s, %s, %s}\n"
        .formatted(name, STRINGS, moreConfig);
  }

  private static String passwordFrom(String secret) {
    return "configFrom: [{key: password, secret: %s, secretKey: password}]".formatted(secret);
  }

  private static void apply(String name, String spec) {
    Kubernetes.apply(NAMESPACE, TestCluster.manifest("KafkaConnector", name, spec));
  }

  private static void setState(String name, String state, String reason) {
    Kubernetes.patch(KafkaConnector.class, NAMESPACE, name, "spec: {state: " + state + "}");
    reason(name, reason);
  }

  private static KafkaConnectorStatus status(String name) {
    return Kubernetes.get(KafkaConnector.class, NAMESPACE, name).status();
  }

  private static KafkaConnectorStatus ready(String name) {
    return Kubernetes.awaitReady(KafkaConnector.class, NAMESPACE, name).status();
  }

  /** Waits for the reason, and returns its message. */
  private static String reason(String name, String reason) {
    return Kubernetes.awaitReason(KafkaConnector.class, NAMESPACE, name, reason).message();
  }

  /** Waits for at least this many restarts. */
  private static Restarts restart(String name, int count) {
    return Wait.until("restart " + count)
        .until(() -> status(name).restarts(), now -> now != null && now.count() >= count);
  }

  private static void awaitInUse(String topic, String connector) {
    Kubernetes.awaitCondition(
        KafkaTopic.class,
        NAMESPACE,
        topic,
        ready ->
            ready.reason().equals("InUse")
                && ready.message().contains("KafkaConnector shop/" + connector));
  }

  private static List<String> records(String name) {
    return ConnectFixture.read("shop." + name);
  }

  private static String last(String name) {
    List<String> all = records(name);
    return all.get(all.size() - 1);
  }

  private static void awaitMore(String name) {
    int before = records(name).size();
    Wait.until("further records of " + name)
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> records(name).size() > before);
  }

  /** No number is skipped or repeated. Returns how many there are. */
  private static int assertCountsFromOne(String name) {
    List<Long> numbers =
        records(name).stream().map(value -> Long.valueOf(value.split(" ", -1)[0])).toList();
    assertThat(numbers).isEqualTo(LongStream.rangeClosed(1, numbers.size()).boxed().toList());
    return numbers.size();
  }

  private static String offsets(String name) {
    return Plugin.expect(NAMESPACE, 0, "", "offsets " + name);
  }

  private static String refused(String line) {
    Command run = Plugin.run("", line + " -n " + NAMESPACE);
    assertThat(run.exitCode()).isEqualTo(1);
    return run.err();
  }

  private static String argo(String kind, String name) throws IOException {
    JsonNode resource =
        new ObjectMapper()
            .readTree(Kubernetes.kubectl("get", kind, name, "-n", NAMESPACE, "-o", "json"));
    return ArgoCd.health(resource);
  }
}
