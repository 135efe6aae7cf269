package dev.castellan.connect.launcher;

import static dev.castellan.connect.launcher.LocalWorker.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.broker.testing.FreePorts;
import dev.castellan.core.connect.pod.WorkerPodLayout;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One real worker, logged in to a Kafka that creates any topic that a client names. */
class WorkerLauncherTest {
  private static final String WORKER_PASSWORD = "the-workers-own-password";
  private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule";

  @TempDir private static Path root;
  private static EmbeddedKafka kafka;
  private static LocalWorker worker;
  private static String address;

  @BeforeAll
  static void start() throws Exception {
    address = "127.0.0.1:" + FreePorts.next();
    kafka =
        EmbeddedKafka.builder()
            .withoutGuard()
            .extraListeners(id -> List.of("LOGIN://" + address))
            .setting(
                "listener.security.protocol.map",
                "CONTROLLER:PLAINTEXT,INTERNAL:PLAINTEXT,CLIENT:PLAINTEXT,LOGIN:SASL_PLAINTEXT")
            .setting("sasl.enabled.mechanisms", "PLAIN")
            .setting(
                "listener.name.login.plain.sasl.jaas.config",
                PLAIN + " required user_worker=\"" + WORKER_PASSWORD + "\";")
            .setting("auto.create.topics.enable", "true")
            .start();
    worker = new LocalWorker(root, settings(), login(WORKER_PASSWORD));
    worker.mount(
        WorkerPodLayout.CLUSTER_DIR + "/" + WorkerPodLayout.DELETED_TOPICS, "gone\nold.b\n");
    worker.awaitReady();
  }

  @AfterAll
  static void stop() throws Exception {
    if (worker != null) {
      worker.close();
    }
    kafka.close();
  }

  @Test
  void listsThePluginAndMirrorMakerOnlyToItsOwnCertificates() throws Exception {
    assertThat(worker.get("/connector-plugins").findValuesAsText("class"))
        .contains(
            EchoConnector.class.getName(),
            "org.apache.kafka.connect.mirror.MirrorSourceConnector",
            "org.apache.kafka.connect.mirror.MirrorCheckpointConnector",
            "org.apache.kafka.connect.mirror.MirrorHeartbeatConnector");

    SelfSigned stranger = SelfSigned.create();
    assertThatIOException().isThrownBy(() -> worker.getAs(stranger, "/connectors"));
  }

  @Test
  void keepsItsCredentialsInNoFile() throws IOException {
    List<Path> files = new ArrayList<>();
    Stream.of("environ", "cmdline")
        .forEach(name -> files.add(Path.of("/proc/" + worker.process.pid(), name)));
    try (Stream<Path> all = Files.walk(root)) {
      all.filter(Files::isRegularFile).forEach(files::add);
    }
    for (Path file : files) {
      assertThat(new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1))
          .as("%s", file)
          .doesNotContain(WORKER_PASSWORD, worker.identity.key().lines().toList().get(2));
    }
  }

  @Test
  void aSecretReachesItsTaskAndNoTopicStatusOrLog() throws Exception {
    String entry = entry();
    run("login", Map.of("topic", "logins", "password", secret(entry, "1", "wrong-horse")));
    assertThat(failure("login")).contains("Cannot log in as me:[hidden]");

    run("login", Map.of("topic", "logins", "password", secret(entry, "2", "right-h$1rse")));
    await().atMost(PATIENCE).until(() -> records("logins").contains("me:right-h$1rse"));

    assertThat(worker.get(worker.healthPort, WorkerPodLayout.SECRET_VERSIONS_PATH))
        .contains(entry + "-2\n")
        .doesNotContain(entry + "-1");
    assertThat(records("config"))
        .contains("me:${castellan:" + entry)
        .doesNotContain("-horse", "-h$1rse");
    assertThat(records("status")).contains("Cannot log in").doesNotContain("-horse");
    assertThat(worker.log())
        .contains("Logging in as me:[hidden]")
        .doesNotContain("-horse", "-h$1rse");
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(worker.get(worker.metricsPort, "/metrics"))
                    .contains(
                        "kafka_connect_source_records_written_total{connector=\"login\"} 1.0",
                        "kafka_connect_running_tasks{connector=\"login\"} 1.0",
                        "\nkafka_connect_connectors ",
                        "\nkafka_connect_tasks ",
                        "\nkafka_connect_rebalancing ",
                        "\nkafka_connect_rebalances_total ",
                        "\nkafka_connect_connector_startup_failures_total ",
                        "\nkafka_connect_task_startup_failures_total ",
                        "\njvm_heap_used_bytes "));
  }

  @Test
  void aValidationErrorQuotesNoSecret() throws Exception {
    JsonNode answer = validate(Map.of("password", secret(entry(), "1", "invalid-battery")));

    assertThat(errors(answer).get("password")).contains("[hidden]", "Too weak");
    assertThat(answer.toString()).doesNotContain("battery");
  }

  @Test
  void refusesEachWayToItsLoginAndFiles() throws Exception {
    Map<String, String> refused =
        Map.of(
            "producer.override.bootstrap.servers",
            kafka.bootstrapServers(),
            "config.providers",
            "file",
            "ssl.keystore.location",
            worker.at(WorkerPodLayout.PRIVATE_DIR) + "/keystore.p12",
            "file",
            secret(entry(), "1", "/proc/self/environ"),
            "errors.deadletterqueue.topic.name",
            "gone",
            "password",
            "${castellan:" + entry() + ":1}");

    assertThat(errors(validate(refused))).containsOnlyKeys(refused.keySet());
    assertThat(run("refused", refused).path("error_code").asInt()).isEqualTo(400);
    assertThat(worker.get("/connectors").toString()).doesNotContain("refused");
  }

  @Test
  void aSourceMayNotDropWhatKafkaRefuses() throws Exception {
    assertThat(errors(validate(Map.of("topic", "any", "errors.tolerance", "all"))))
        .containsOnlyKeys("errors.tolerance");
  }

  @Test
  void aSourceBringsNoDeletedTopicBack() throws Exception {
    run(
        "revive",
        Map.of(
            "topic", "renamed",
            "transforms", "route",
            "transforms.route.type", "org.apache.kafka.connect.transforms.RegexRouter",
            "transforms.route.regex", "renamed",
            "transforms.route.replacement", "gone",
            "topic.creation.default.partitions", "1",
            "topic.creation.default.replication.factor", "1"));

    assertThat(failure("revive")).contains("The topic gone was deleted");
    assertThat(kafka.admin().listTopics().names().get()).doesNotContain("gone");
    assertThat(worker.get("/connectors/revive/config").path("transforms").asText())
        .isEqualTo("route");
  }

  @Test
  void aSecretThatTurnsIntoAWorkersFileFailsTheNextStart() throws Exception {
    String entry = entry();
    run("changed", Map.of("topic", "changes", "password", secret(entry, "1", "fine-at-first")));
    await().atMost(PATIENCE).until(() -> records("changes").contains("me:fine-at-first"));

    secret(entry, "2", "/proc/self/cmdline");
    afterRebalance(() -> worker.post("/connectors/changed/restart?includeTasks=true"));

    assertThat(failure("changed"))
        .contains("password: This names a file or directory of the worker");
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(worker.get("/connectors/changed/status").at("/connector/trace").asText())
                    .contains("password: This names a file"));
    assertThat(records("changes")).doesNotContain("/proc");
  }

  @Test
  void saysWhyItCannotStart(@TempDir Path otherRoot) throws Exception {
    try (LocalWorker other = new LocalWorker(otherRoot, settings(), login("mistyped"))) {
      await().atMost(PATIENCE).until(() -> !other.process.isAlive());

      assertThat(other.process.exitValue()).isEqualTo(1);
      assertThat(other.at("/dev/termination-log"))
          .content()
          .contains("Kafka Connect did not start", "Invalid username or password");
    }
  }

  @Test
  void aSourceCannotWriteToTheWorkersTopics() throws Exception {
    run("overwrite", Map.of("topic", "offset"));

    assertThat(failure("overwrite")).contains("holds the workers' own state");
  }

  @Test
  void mirrorMakerCopiesWithTheWorkersLoginAndCreatesNoDeletedTopic() throws Exception {
    kafka
        .admin()
        .createTopics(Stream.of("a", "b").map(name -> new NewTopic(name, 1, (short) 1)).toList())
        .all()
        .get();
    try (var producer =
        new KafkaProducer<>(client(), new StringSerializer(), new StringSerializer())) {
      producer.send(new ProducerRecord<>("a", "mirrored")).get();
    }

    run(
        "mirror",
        Map.of(
            "connector.class", "MirrorSourceConnector",
            "source.cluster.alias", "old",
            "source.cluster.bootstrap.servers", kafka.bootstrapServers(),
            "offset-syncs.topic.location", "target",
            "topics", "a,b",
            "replication.factor", "1",
            "offset-syncs.topic.replication.factor", "1",
            "key.converter", "org.apache.kafka.connect.converters.ByteArrayConverter",
            "value.converter", "org.apache.kafka.connect.converters.ByteArrayConverter"));

    await().atMost(PATIENCE).until(() -> records("old.a").contains("mirrored"));
    assertThat(kafka.admin().listTopics().names().get()).doesNotContain("old.b");
    assertThat(worker.log()).contains("The topic old.b was deleted");
    assertThat(records("config")).contains("MirrorSourceTask").doesNotContain(WORKER_PASSWORD);
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                worker
                    .get(worker.metricsPort, "/metrics")
                    .contains(
                        "kafka_connect_mirror_replication_latency_seconds{topic=\"old.a\",partition=\"0\"}"));

    kafka.admin().deleteTopics(List.of("a")).all().get();
    await("its consumer to ask for the topic again and again")
        .atMost(PATIENCE)
        .until(
            () ->
                worker
                        .log()
                        .lines()
                        .filter(line -> line.contains("{a=UNKNOWN_TOPIC_OR_PARTITION}"))
                        .count()
                    >= 4);
    assertThat(kafka.admin().listTopics().names().get()).doesNotContain("a");
  }

  @Test
  void mirrorMakerNeedsAWorkingLoginToItsSource() throws Exception {
    Map<String, String> config =
        new HashMap<>(
            Map.of("connector.class", "MirrorSourceConnector", "source.cluster.alias", "old"));
    login("mistyped").forEach((key, value) -> config.put("source.cluster." + key, value));

    assertThat(run("locked-out", config).path("message").asText())
        .contains("Cannot use the source cluster", "Invalid username or password");
  }

  @Test
  void mirrorMakerCannotTakeTheWorkersLoginElsewhere() throws Exception {
    Map<String, String> config =
        Map.of(
            "connector.class",
            "MirrorSourceConnector",
            "target.admin.bootstrap.servers",
            kafka.bootstrapServers());

    assertThat(run("elsewhere", config).path("message").asText())
        .contains("the worker's own login");
  }

  private static Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>(Map.of("group.id", "workers"));
    for (String store : List.of("config", "offset", "status")) {
      settings.put(store + ".storage.topic", store);
      settings.put(store + ".storage.replication.factor", "1");
    }
    settings.put("offset.storage.partitions", "1");
    settings.put("status.storage.partitions", "1");
    settings.put("value.converter", "org.apache.kafka.connect.storage.StringConverter");
    return settings;
  }

  private static Map<String, String> login(String password) {
    return Map.of(
        "bootstrap.servers",
        address,
        "security.protocol",
        "SASL_PLAINTEXT",
        "sasl.mechanism",
        "PLAIN",
        "sasl.jaas.config",
        PLAIN + " required username=\"worker\" password=\"" + password + "\";");
  }

  private static String entry() {
    return UUID.randomUUID().toString().replace("-", "");
  }

  /** Mounts a value, and returns its placeholder. */
  private static String secret(String entry, String version, String value) throws IOException {
    String file = WorkerPodLayout.SECRETS_DIR + "/" + entry;
    worker.mount(file, value);
    worker.mount(file + WorkerPodLayout.VERSION_SUFFIX, entry + "-" + version);
    return "${castellan:" + entry + ":" + version + "}";
  }

  private static Map<String, String> echo(String name, Map<String, String> config) {
    Map<String, String> whole = new HashMap<>(config);
    whole.put("name", name);
    whole.putIfAbsent("connector.class", EchoConnector.class.getName());
    return whole;
  }

  private static JsonNode run(String name, Map<String, String> config) {
    return afterRebalance(() -> worker.put("/connectors/" + name + "/config", echo(name, config)));
  }

  /** Connect answers 409 while it rebalances. */
  private static JsonNode afterRebalance(Callable<JsonNode> request) {
    return await()
        .atMost(PATIENCE)
        .until(request, answer -> answer.path("error_code").asInt() != 409);
  }

  private static JsonNode validate(Map<String, String> config) throws Exception {
    return worker.put("/connector-plugins/EchoConnector/config/validate", echo("draft", config));
  }

  private static Map<String, String> errors(JsonNode validation) {
    Map<String, String> errors = new HashMap<>();
    for (JsonNode setting : validation.path("configs")) {
      JsonNode value = setting.path("value");
      value
          .path("errors")
          .forEach(error -> errors.put(value.path("name").asText(), error.asText()));
    }
    return errors;
  }

  private static String failure(String connector) {
    return await()
        .atMost(PATIENCE)
        .until(
            () -> worker.get("/connectors/" + connector + "/status").at("/tasks/0/trace").asText(),
            trace -> !trace.isEmpty());
  }

  private static Map<String, Object> client() {
    return Map.of(
        "bootstrap.servers", kafka.bootstrapServers(), "allow.auto.create.topics", "false");
  }

  /** All values of a topic with one partition, joined. */
  private static String records(String topic) {
    StringBuilder values = new StringBuilder();
    TopicPartition partition = new TopicPartition(topic, 0);
    try (var consumer =
        new KafkaConsumer<>(client(), new StringDeserializer(), new StringDeserializer())) {
      if (consumer.partitionsFor(topic).isEmpty()) {
        return "";
      }
      consumer.assign(List.of(partition));
      consumer.seek(partition, 0);
      long end = consumer.endOffsets(List.of(partition)).get(partition);
      while (consumer.position(partition) < end) {
        consumer.poll(Duration.ofMillis(100)).forEach(record -> values.append(record.value()));
      }
    }
    return values.toString();
  }
}
