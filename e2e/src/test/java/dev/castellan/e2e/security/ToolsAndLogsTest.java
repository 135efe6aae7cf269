package dev.castellan.e2e.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.errors.AuthenticationException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Kafka's tools and the nodes' logs, on a cluster whose every listener authenticates. */
class ToolsAndLogsTest {
  private static final String NAMESPACE = "tools";
  private static final String BROKER = "main-nodes-0";
  private static final String CONTROLLER = "main-controllers-0";
  private static final String QUORUM = host(CONTROLLER) + ":9090";
  private static final Pattern EXEC = Pattern.compile("kubectl -n kafka exec (?:-i )?(\\S+) --");

  /** For each tool, a command line and part of what it prints. */
  private static final String TOOLS =
      """
      kafka-acls.sh --list => User:billing
      kafka-broker-api-versions.sh => Produce(0)
      kafka-client-metrics.sh --alter --name all --interval 60000 => Altered
      kafka-cluster.sh list-endpoints => main-nodes-1
      kafka-configs.sh --describe --topic audit --all => retention.ms
      echo first | kafka-console-producer.sh --topic audit && echo written => written
      kafka-console-consumer.sh --topic audit --group billing --from-beginning --max-messages 1 => first
      kafka-console-share-consumer.sh --topic audit --group shared --timeout-ms 8000 => Processed a total
      kafka-consumer-groups.sh --describe --group billing => audit
      kafka-producer-perf-test.sh --topic audit --num-records 5 --record-size 9 --throughput -1 => 5 records sent
      kafka-consumer-perf-test.sh --topic audit --num-records 5 => nMsg.sec
      kafka-e2e-latency.sh --topic loose --num-records 2 --producer-acks all --record-size 9 => Avg latency
      echo '{"partitions": [{"topic": "loose", "partition": 0, "offset": 1}]}' | kafka-delete-records.sh --offset-json-file /dev/stdin => low_watermark: 1
      kafka-dump-log.sh --cluster-metadata-decoder --files var/lib/kafka/data/__cluster_metadata-0/*.log => TOPIC_RECORD
      kafka-features.sh describe => metadata.version
      kafka-get-offsets.sh --topic audit => audit:0:6
      kafka-groups.sh --list => billing
      kafka-leader-election.sh --election-type preferred --topic audit --partition 0 => audit-0
      kafka-log-dirs.sh --describe => audit-0
      kafka-metadata-quorum.sh describe --replication => Leader
      kafka-reassign-partitions.sh --list => No partition reassignments
      kafka-run-class.sh org.apache.kafka.tools.TopicCommand --version => 4.
      kafka-share-groups.sh --list => shared
      kafka-storage.sh version-mapping => metadata.version
      kafka-streams-application-reset.sh --application-id app --input-topics audit --dry-run => audit
      kafka-streams-groups.sh --list && echo listed => listed
      kafka-topics.sh --list => order.paid
      kafka-transactions.sh list => TransactionalId
      """;

  private static TestCluster cluster;

  @BeforeAll
  static void start() {
    cluster =
        TestCluster.start(
            NAMESPACE,
            """
            authorization: acl
            listeners:
              - {name: apps, port: 9093, tls: true, authentication: scram-sha-512}
              - {name: mtls, port: 9094, authentication: mtls}
              - {name: clear, port: 9095, authentication: scram-sha-512}
            config: {group.initial.rebalance.delay.ms: 0, offsets.topic.num.partitions: 1, share.coordinator.state.topic.num.partitions: 1}
            pools:
              - {name: nodes, roles: [broker], replicas: 2, firstNodeId: 0, storage: {size: 1Gi}, podTemplate: %s}
              - {name: controllers, roles: [controller], replicas: 1, storage: {size: 1Gi}, podTemplate: %1$s}
            """
                .formatted(TestCluster.QUICK_POD));
    cluster.topic("order.paid", "assignment: [[0, 1]]");
    cluster.topic("audit", "partitions: 1\nreplicationFactor: 2");
    Kubernetes.apply(
        NAMESPACE,
        TestCluster.manifest(
            "KafkaUser",
            "billing",
            "authentication: scram-sha-512\naccess: [{topic: audit, allow: [read]}]"));
    Kubernetes.apply(
        NAMESPACE, TestCluster.manifest("KafkaUser", "signed", "authentication: mtls"));
    Login.of(NAMESPACE, "billing");
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  @Order(1)
  void everyToolWorksWithNoFlagsEvenBesideAController() {
    assertThat(TOOLS).contains(run(CONTROLLER, "ls opt/kafka/bin").require().split("\n"));
    assertAll(
        TOOLS
            .lines()
            .map(line -> line.split(" => "))
            .map(
                parts ->
                    () -> {
                      Command tool = run(CONTROLLER, parts[0]);
                      tool.require();
                      assertThat(tool.all())
                          .as(parts[0])
                          .contains(parts[1])
                          .doesNotContain("AuthorizationException", "SSL handshake");
                    }));
  }

  @Test
  @Order(2)
  void theCommandsOfTheDocsWork() throws IOException {
    List<String> commands = commandsOf("tools.md");
    assertThat(commands).hasSizeGreaterThan(10);
    for (String command : commands) {
      assertThat(runAsDocumented(command)).as(command).doesNotContain("Exception", "Error");
    }
  }

  @Test
  @Order(3)
  void anInternalAddressGetsTheCertificateAndAnyOtherLineStaysAsItIs() {
    assertThat(run(BROKER, "kafka-topics.sh --list --bootstrap-server " + address(9091)).require())
        .contains("order.paid");
    assertThat(run(CONTROLLER, "kafka-cluster.sh cluster-id -C " + QUORUM).require())
        .contains(cluster.resource().status().clusterId());
    assertThat(run(BROKER, "kafka-e2e-latency.sh main-bootstrap:9091 loose 2 all 9").require())
        .contains("Avg latency");

    Command asUser =
        cluster.exec(
            BROKER,
            Login.of(NAMESPACE, "billing").files().get("client.properties"),
            "sh",
            "-c",
            "cat >tmp/mine && kafka-topics.sh --bootstrap-server main-bootstrap:9093 --command-config tmp/mine --list");
    assertThat(asUser.require().lines()).containsExactly("audit");
  }

  @Test
  @Order(4)
  void theGuardBindsTheAdministrator() {
    assertThat(run(BROKER, "kafka-topics.sh --delete --topic order.paid").all())
        .contains("AuthorizationException");
    assertThat(
            run(BROKER, "kafka-configs.sh --alter --topic order.paid --add-config retention.ms=1")
                .all())
        .contains("can discard records");
    assertThat(
            run(
                    CONTROLLER,
                    "echo '{\"partitions\": [{\"topic\": \"order.paid\", \"partition\": 0, \"offset\": -1}]}'"
                        + " | kafka-delete-records.sh --offset-json-file /dev/stdin")
                .all())
        .contains("AuthorizationException");
    assertThat(run(CONTROLLER, "kafka-cluster.sh unregister --id 1 -C " + QUORUM).all())
        .contains("AuthorizationException");
    assertThat(run(BROKER, "kafka-get-offsets.sh --topic order.paid --time earliest").require())
        .contains("order.paid:0:0");
    Wait.until("an Event that names the administrator")
        .until(
            () ->
                Kubernetes.kubectl(
                        "get",
                        "events",
                        "-n",
                        NAMESPACE,
                        "--field-selector",
                        "reason=ChangeRefused")
                    .contains("castellan:admin"));

    run(BROKER, "kafka-topics.sh --delete --topic loose").require();
  }

  @Test
  @Order(5)
  void aClientThatKeepsFailingIsLoggedOnceAMinute() throws IOException {
    // Log4j then reloads its configuration, which must not lose the limit.
    Kubernetes.kubectl(
        "patch",
        "ckc",
        "main",
        "-n",
        NAMESPACE,
        "--type=merge",
        "-p",
        "{\"spec\": {\"logging\": {\"kafka.request.logger\": \"ERROR\"}}}");
    Wait.until("the new level")
        .until(
            () ->
                run(BROKER, "kafka-configs.sh --describe --broker-logger 0")
                    .out()
                    .contains("kafka.request.logger=ERROR"));
    Login scram = Login.of(NAMESPACE, "billing");
    Login stranger = Login.selfSigned("stranger", "DNS:stranger");
    Login wrongCa = scram.replacing(scram.files().get("ca.crt"), stranger.files().get("ca.crt"));
    Login wrongPassword = scram.replacing(scram.files().get("password"), "wrong");
    Login refused = Login.of(NAMESPACE, "signed").presenting(stranger);

    Instant start = Instant.now();
    for (int attempt = 0; attempt < 5; attempt++) {
      assertFails(wrongCa, 9093);
      assertFails(wrongPassword, 9093);
      assertFails(refused, 9094);
      kcat(Login.anonymous(address(9093), null), 9093);
      kcat(Login.anonymous(address(9095), null), 9095);
    }

    String log = cluster.log(BROKER);
    for (String line :
        List.of(
            ":9093-.*SSL handshake failed",
            ":9093-.*invalid credentials",
            ":9094-.*SSL handshake failed",
            "Unexpected error from .*:9095-")) {
      assertOnceAMinute(log, line, start);
    }
  }

  @Test
  @Order(6)
  void soIsTheOperatorsOwnClient() throws IOException {
    Instant start = Instant.now();
    Kubernetes.CLIENT
        .resource(
            new SecretBuilder()
                .withNewMetadata()
                .withNamespace(NAMESPACE)
                .withName("wrong-ca")
                .endMetadata()
                .addToStringData("ca.crt", Login.selfSigned("ca", "DNS:ca").files().get("ca.crt"))
                .build())
        .create();
    Kubernetes.apply(
        NAMESPACE,
        TestCluster.manifest(
            "KafkaCluster",
            "outside",
            "external: {bootstrapServers: '%s', clientSecret: wrong-ca}".formatted(address(9093))));
    String line = "tools.svc.*failed authentication due to";
    Wait.until("the operator to fail").until(() -> count(operatorLog(), line) > 0);

    Wait.until("the operator to try again in silence")
        .during(Duration.ofSeconds(8))
        .untilAsserted(() -> assertOnceAMinute(operatorLog(), line, start));
    Kubernetes.kubectl("delete", "ckc", "outside", "-n", NAMESPACE);
  }

  @Test
  @Order(7)
  void theToolsFollowAReplacedCaWithNoRestart() {
    List<String> pods = cluster.pods().stream().map(pod -> pod.getMetadata().getUid()).toList();
    Kubernetes.kubectl("annotate", "ckc", "main", "-n", NAMESPACE, "castellan.dev/replace-ca=1");
    Kubernetes.awaitEvent(NAMESPACE, "main", "CaReplaced");
    Wait.until("the pod to trust only the new CA")
        .until(
            () -> {
              String trusted = run(BROKER, "cat etc/castellan-tls/ca.crt").require();
              return count(trusted, "BEGIN CERTIFICATE") == 1
                  && trusted.equals(Login.secret(NAMESPACE, "main-ca").get("cluster-ca.crt"));
            });

    assertThat(run(BROKER, "kafka-topics.sh --list").require()).contains("order.paid");
    assertThat(cluster.pods()).map(pod -> pod.getMetadata().getUid()).isEqualTo(pods);
  }

  @Test
  @Order(8)
  void theUncleanElectionOfTheDocsBringsBackAnOfflinePartition() throws IOException {
    List<String> commands = commandsOf("storage.md");
    assertThat(commands).hasSize(2);
    Pod lost = Kubernetes.get(Pod.class, NAMESPACE, BROKER);
    Pod lagging = Kubernetes.get(Pod.class, NAMESPACE, "main-nodes-1");
    try {
      Pods.signal(lagging, "STOP");
      awaitPartition(BROKER, "Isr: 0\t");
      Pods.signal(lost, "STOP");
      Wait.until("the controller to fence broker 0")
          .until(() -> cluster.log(CONTROLLER).contains("Fencing broker 0"));
      Pods.signal(lagging, "CONT");
      awaitPartition("main-nodes-1", "Leader: none");

      assertThat(runAsDocumented(commands.get(0))).contains("order.paid");
      assertThat(runAsDocumented(commands.get(1))).contains("Successfully completed");
      awaitPartition("main-nodes-1", "Leader: 1");
    } finally {
      Pods.signal(lagging, "CONT");
      Pods.signal(lost, "CONT");
    }
  }

  private static void awaitPartition(String pod, String state) {
    Wait.until("order.paid to have " + state)
        .until(
            () ->
                run(
                        pod,
                        "timeout 15 kafka-topics.sh --describe --topic order.paid --bootstrap-server "
                            + host(pod)
                            + ":9091")
                    .out()
                    .contains(state));
  }

  private static Command run(String pod, String line) {
    return cluster.exec(pod, "", "sh", "-c", line);
  }

  private static List<String> commandsOf(String page) throws IOException {
    return Files.readString(Path.of("docs", page))
        .replaceAll("\\|\n +kubectl", "| kubectl")
        .lines()
        .filter(line -> EXEC.matcher(line).find())
        .toList();
  }

  private static String runAsDocumented(String command) {
    String line =
        EXEC.matcher(command.replace(".kafka.svc", "." + NAMESPACE + ".svc"))
            .replaceAll(
                exec ->
                    Matcher.quoteReplacement(
                        String.join(" ", Pods.enter(NAMESPACE, exec.group(1)))));
    Command run = Command.attempt("", "sh", "-c", line);
    run.require();
    return run.all();
  }

  private static String address(int port) {
    return host(BROKER) + ":" + port;
  }

  private static String host(String pod) {
    return pod + ".main-headless." + NAMESPACE + ".svc";
  }

  /** With Java's client, and with kcat. */
  private static void assertFails(Login login, int port) {
    Map<String, Object> settings = new HashMap<>(login.java());
    settings.put("bootstrap.servers", address(port));
    try (Admin admin = Admin.create(settings)) {
      assertThatThrownBy(() -> Wait.result(admin.listTopics().names()))
          .isInstanceOf(AuthenticationException.class);
    }
    kcat(login, port);
  }

  private static void kcat(Login login, int port) {
    assertThat(login.kcat("", "-b", address(port), "-L", "-m", "1").exitCode()).isNotZero();
  }

  private static void assertOnceAMinute(String log, String line, Instant start) {
    assertThat(count(log, line))
        .as("lines with %s in:%n%s", line, log)
        .isBetween(1L, 1 + Duration.between(start, Instant.now()).toMinutes());
  }

  private static long count(String text, String line) {
    return text.lines().filter(Pattern.compile(line).asPredicate()).count();
  }

  private static String operatorLog() {
    return Castellan.pods().stream()
        .map(pod -> Pods.log(Castellan.NAMESPACE, pod.getMetadata().getName()))
        .collect(Collectors.joining());
  }
}
