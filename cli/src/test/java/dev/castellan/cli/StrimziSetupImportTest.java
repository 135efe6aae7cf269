package dev.castellan.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StrimziSetupImportTest {
  private static final String FILE = "src/test/resources/strimzi-setup.yaml";
  private static final Run RUN = Run.of("", "import", "--from-strimzi", "-f", FILE);

  @Test
  void convertsAKafkaWithItsPools() throws IOException {
    assertThat(spec(RUN, "KafkaCluster/main"))
        .isEqualTo(
            yaml(
                """
        pools:
          - name: nodes
            roles: [controller, broker]
            replicas: 3
            firstNodeId: 10
            storage: {size: 150Gi, className: fast}
            resources: {limits: {cpu: "0.5", memory: 4Gi}}
            podTemplate:
              spec:
                affinity:
                  podAntiAffinity:
                    requiredDuringSchedulingIgnoredDuringExecution:
                      - topologyKey: kubernetes.io/hostname
                        labelSelector: {matchLabels: {castellan.dev/cluster: main}}
                containers:
                  - name: kafka
                    env: [{name: JAVA_TOOL_OPTIONS, value: "-Xmx2g -XX:+UseStringDeduplication"}]
        listeners:
          - {name: tls, port: 9093, type: internal, tls: true, authentication: scram-sha-512}
          - name: outside
            port: 9094
            type: loadbalancer
            tls: true
            authentication: mtls
            bootstrapAnnotations: {lb.example/internal: "true"}
            brokers: [{id: 11, loadBalancerIP: 10.0.0.11}]
            allowFrom: [{ipBlock: {cidr: 10.0.0.0/8}}]
            advertisedHost: "b{nodeId}.k10.example"
        authorization: acl
        superUsers: [admin]
        rack: {topologyKey: topology.kubernetes.io/zone}
        logging: {root: WARN}
        config: {log.retention.hours: -1, auto.create.topics.enable: true, min.insync.replicas: 1}
        """));
  }

  @Test
  void convertsConnectWithItsAccessPluginsAndSecrets() throws IOException {
    assertThat(spec(RUN, "KafkaConnect/etl"))
        .isEqualTo(
            yaml(
                """
        cluster: {name: main}
        listener: tls
        access: [{topic: sales, allow: [write]}]
        grantSinkGroups: false
        offsetStorageTopic: etl-offsets
        plugins: [{name: postgres, image: "registry.example/connect:1", path: /opt/kafka/plugins/postgres}]
        config: {offset.flush.interval.ms: 5000}
        """));
    assertThat(spec(RUN, "KafkaConnector/sales"))
        .isEqualTo(
            yaml(
                """
        connect: etl
        class: io.debezium.connector.postgresql.PostgresConnector
        config: {file.name: "{{topic}}"}
        configFrom: [{key: database.password, secret: db, secretKey: password}]
        """));
    assertThat(spec(RUN, "KafkaConnector/elsewhere").path("state").asText()).isEqualTo("stopped");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      11 | spec.kafka.listeners[1] is not carried over | true
      27 | Use log.retention.ms | false
      28 | offsets.topic.replication.factor is not carried over | false
      29 | allow.everyone.if.no.acl.found is not carried over | true
      32 | spec.entityOperator is not carried over | false
      63 | the operation Read is not carried over | false
      79 | the KafkaConnect etl makes the KafkaTopic | false
      95 | so the connector is stopped | true
      """)
  void notesWhatItLeavesOut(int line, String text, boolean noticed) {
    assertThat(RUN.err().lines().filter(note -> note.contains(text)))
        .singleElement()
        .matches(note -> note.startsWith(FILE + ":" + line + ": "))
        .matches(note -> note.endsWith("Clients may notice.") == noticed);
  }

  @Test
  void passesLintAndEndsWithACount() {
    assertThat(Run.of(RUN.out(0), "lint", "--strict", "-f", "-").out(0)).contains("5 resources");
    assertThat(RUN.err().strip().lines().reduce((first, second) -> second).orElseThrow())
        .matches(
            "Converted 6 of 7 resources into 5 manifests: \\d+ changed, 11 left out, of which clients may notice 3\\.");
  }

  @Test
  void neverReplacesTheClusterThatItIsToldToUse() {
    Run run = Run.of("", "import", "--from-strimzi", "-f", FILE, "--cluster", "main");

    assertThat(run.out(0)).doesNotContain("kind: KafkaCluster").contains("kind: KafkaUser");
  }

  @Test
  void convertsTheOldestFormWithZooKeeper() throws IOException {
    Run run =
        convert(
            """
        apiVersion: kafka.strimzi.io/v1beta1
        kind: Kafka
        metadata: {name: old}
        spec:
          kafka:
            replicas: 2
            listeners: {plain: {}, external: {type: route, authentication: {type: tls}}}
            storage: {type: persistent-claim, size: 5Gi}
            resources: {limits: {memory: 512Mi}}
          zookeeper: {replicas: 1, storage: {type: ephemeral}}
        """);

    assertThat(spec(run, "KafkaCluster/old"))
        .isEqualTo(
            yaml(
                """
        pools:
          - {name: kafka, roles: [broker], replicas: 2, storage: {size: 5Gi}, resources: {limits: {memory: 768Mi}}}
          - {name: kraft, roles: [controller], replicas: 1}
        listeners:
          - {name: plain, port: 9092, type: internal, tls: false, authentication: none}
          - {name: external, port: 9094, type: route, tls: true, authentication: mtls}
        authorization: none
        config: {auto.create.topics.enable: true}
        """));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      * * 0-1 ? * FRI-SUN,TUE * | {days: [Fri, Sat, Sun, Tue], start: '00:00', duration: 2h}
      0 0 22-1 ? * *            | {start: '22:00', duration: 4h}
      * * 22-1 ? * SAT          | ''
      * 0-29 3 1 * ?            | ''
      """)
  void convertsAMaintenanceWindowOfWholeHours(String cron, String window) throws IOException {
    Run run =
        convert(
            "{apiVersion: kafka.strimzi.io/v1, kind: Kafka, metadata: {name: a}, spec: {maintenanceTimeWindows: ['%s'], kafka: {replicas: 1, listeners: [{name: a, port: 9092}]}}}"
                .formatted(cron));

    assertThat(spec(run, "KafkaCluster/a").path("maintenanceWindow")).isEqualTo(yaml(window));
    assertThat(run.err().contains("maintenanceTimeWindows")).isEqualTo(window.isEmpty());
  }

  @Test
  void opensNoClusterThatWasClosed() {
    String kafka =
        "{apiVersion: kafka.strimzi.io/v1beta2, kind: Kafka, metadata: {name: a}, spec: {kafka: {replicas: 1, %s}}}";
    String listener = "listeners: [{name: a, port: 9092, tls: true, %s}]";
    Run oauth = convert(kafka.formatted(listener.formatted("authentication: {type: oauth}")));
    Run opa = convert(kafka.formatted("authorization: {type: opa}, " + listener.formatted("")));

    assertThat(oauth.out(1)).isEmpty();
    assertThat(oauth.err()).contains("Converted 0 of 1", "error: Nothing was converted");
    assertThat(spec(opa, "KafkaCluster/a").path("authorization").asText()).isEqualTo("acl");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      v1beta2 | connectCluster: b, clusters: [%s, %s] | sourceCluster: a, targetCluster: b
      v1      | target: %2$s                          | source: %s
      """)
  void convertsMirrorMaker(String version, String clusters, String mirror) {
    String source =
        "{alias: a, bootstrapServers: 'a.example:9093', tls: {trustedCertificates: [{secretName: ca, certificate: ca.crt}]}}";
    String target = "{alias: b, bootstrapServers: 'b.example:9092'}";
    Run run =
        convert(
            "{apiVersion: kafka.strimzi.io/%s, kind: KafkaMirrorMaker2, metadata: {name: mm}, spec: {%s, mirrors: [{%s, topicsPattern: sales, sourceConnector: {tasksMax: 2}, checkpointConnector: {}}]}}"
                .formatted(version, clusters.formatted(source, target), mirror.formatted(source)));

    JsonNode connector = spec(run, "KafkaConnector/mm-a-source");
    assertThat(connector.at("/config/topics").asText()).isEqualTo("sales");
    assertThat(connector.at("/config/source.cluster.security.protocol").asText()).isEqualTo("SSL");
    assertThat(connector.at("/configFrom/0/secret").asText()).isEqualTo("ca");
    assertThat(spec(run, "KafkaCluster/mm-kafka").at("/external/bootstrapServers").asText())
        .isEqualTo("b.example:9092");
    assertThat(run.err()).contains("into 4 manifests", "1 left out");
  }

  static Run convert(String input) {
    return Run.of(input, "import", "--from-strimzi", "-f", "-");
  }

  static JsonNode spec(Run run, String resource) {
    return run.documents(0).stream()
        .filter(
            one ->
                resource.equals(
                    one.path("kind").asText() + "/" + one.at("/metadata/name").asText()))
        .findFirst()
        .orElseThrow(() -> new AssertionError(run.err()))
        .path("spec");
  }

  static JsonNode yaml(String text) throws IOException {
    return new YAMLMapper().readTree(text);
  }
}
