package dev.castellan.cli;

import static dev.castellan.cli.StrimziSetupImportTest.convert;
import static dev.castellan.cli.StrimziSetupImportTest.spec;
import static dev.castellan.cli.StrimziSetupImportTest.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.core.launch.PropertiesText;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who may do what after an import, and how the converted workloads log in. */
class StrimziAccessImportTest {
  private static final String OAUTH =
      ", {name: sso, port: 9095, tls: true, authentication: {type: oauth, validIssuerUri: 'https://id.example'}}";
  private static final String TRUST =
      "tls: {trustedCertificates: [{secretName: a-cluster-ca-cert, pattern: '*.crt'}]}";
  private static final String LOGIN =
      "bootstrapServers: 'a-kafka-bootstrap:9093', "
          + TRUST
          + ", authentication: {type: scram-sha-512, username: ann, passwordSecret: {secretName: own, password: key}}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      CN=ann        | {type: tls}           | false | [ann]
      ann           | {type: scram-sha-512} | false | [ann]
      CN=ann        | {type: scram-sha-512} | false | ''
      ann           | {type: tls}           | false | ''
      ann, CN=ann   | {type: tls}           | false | [ann]
      User:ann      | {type: scram-sha-512} | false | ''
      '"CN=bob,O=x"'| {type: tls}           | false | ''
      CN=bob        | {type: tls}           | false | [bob]
      CN=bob        | {type: tls}           | true  | ''
      """)
  void makesNoSuperUserOfAClientThatWasNone(
      String superUsers, String login, boolean oauth, String expected) throws IOException {
    Run run = convert(kafka(superUsers, oauth ? OAUTH : "") + user("authentication: " + login));

    assertThat(spec(run, "KafkaCluster/a").path("superUsers")).isEqualTo(yaml(expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ''                                   | false | none | ''
      authentication: {type: tls-external} | false | none | a-clients-ca-cert
      authentication: {type: tls-external} | true  | mtls | a-clients-ca-cert
      """)
  void keepsUsersThatLogInByOtherMeans(String login, boolean oauth, String ours, String clientCa) {
    Run run = convert(kafka("", oauth ? OAUTH : "") + user(login));

    assertThat(spec(run, "KafkaUser/ann").path("authentication").asText()).isEqualTo(ours);
    assertThat(spec(run, "KafkaCluster/a").at("/listeners/1/clientCaSecret").asText())
        .isEqualTo(clientCa);
  }

  @Test
  void keepsQuotasAndTheSecretsLabels() throws IOException {
    Run run =
        convert(
            user(
                "authentication: {type: tls}, quotas: {controllerMutationRate: 0.5}, template: {secret: {metadata: {labels: {copy: true}}}}"));

    assertThat(spec(run, "KafkaUser/ann"))
        .isEqualTo(
            yaml(
                "{cluster: {name: a}, authentication: mtls, quotas: {controllerMutationRate: 0.5}, secretTemplate: {labels: {copy: 'true'}}}"));
  }

  @Test
  void aSuperUsersWorkersKeepTheirTopicsAndGroups() {
    Run run =
        convert(
            kafka("ann", "")
                + user("authentication: {type: scram-sha-512}")
                + resource("KafkaConnect", "etl", LOGIN));

    assertThat(spec(run, "KafkaConnect/etl").path("access").toString())
        .contains("{\"topic\":\"*\",\"allow\":[\"all\"]}", "{\"group\":\"*\",\"allow\":[\"all\"]}");
  }

  @Test
  void workersThatHadNoLoginGetNoAccess() throws IOException {
    Run run =
        convert(
            kafka("", ", {name: plain, port: 9092}")
                + resource("KafkaConnect", "etl", "bootstrapServers: 'a-kafka-bootstrap:9092'"));

    assertThat(spec(run, "KafkaConnect/etl"))
        .isEqualTo(
            yaml(
                "{cluster: {name: a}, grantSinkGroups: false, offsetStorageTopic: connect-cluster-offsets}"));
    assertThat(run.err()).contains("the workers need a login");
    Run alone =
        convert(resource("KafkaConnect", "etl", "bootstrapServers: 'a-kafka-bootstrap:9092'"));
    assertThat(spec(alone, "KafkaConnect/etl")).isEqualTo(spec(run, "KafkaConnect/etl"));
  }

  @Test
  void aConnectorsOwnClientFollowsItsCluster() {
    Run run =
        convert(
            kafka("", "")
                + resource(
                    "KafkaConnector",
                    "db",
                    "class: MySqlConnector, config: {history.bootstrap.servers: 'a-kafka-bootstrap:9093', history.ssl.truststore.certificates: '${secrets:old/a-cluster-ca-cert:ca.crt}'}"));

    JsonNode connector = spec(run, "KafkaConnector/db");
    assertThat(connector.at("/config/history.bootstrap.servers").asText())
        .isEqualTo("a-bootstrap.old.svc:9093");
    assertThat(connector.at("/configFrom/0/secret").asText()).isEqualTo("a-ca-cert");
    assertThat(run.err()).doesNotContain("Clients may notice.");
  }

  @ParameterizedTest
  @CsvSource({
    "io.debezium.connector.postgresql.PostgresConnector, table, true",
    "MirrorSourceConnector, topics, true",
    "io.example.Archiver, topics.regex, false",
    "JdbcSinkConnector, topics, false"
  })
  void noSourceConnectorMayDropRecords(String className, String key, boolean refused) {
    String connector =
        resource(
            "KafkaConnector",
            "db",
            "class: %s, config: {%s: x, errors.tolerance: all}".formatted(className, key));
    Run run = convert(connector);
    Run lint =
        Run.of(
            connector.replace("kafka.strimzi.io/v1beta2", "castellan.dev/v1"), "lint", "-f", "-");

    assertThat(spec(run, "KafkaConnector/db").path("config").has("errors.tolerance"))
        .isEqualTo(!refused);
    assertThat(spec(run, "KafkaConnector/db").has("state")).isFalse();
    assertThat(run.err().contains("drops every record")).isEqualTo(refused);
    assertThat(lint.out(refused ? 1 : 0).contains("spec.config[errors.tolerance]"))
        .isEqualTo(refused);
  }

  @Test
  void runsABridgeAgainstTheNewCluster() throws IOException {
    Run run =
        convert(
            kafka("", "")
                + user("authentication: {type: scram-sha-512}")
                + resource(
                    "KafkaBridge",
                    "web",
                    LOGIN
                        + ", http: {port: 8000, cors: {allowedOrigins: [a, b]}}, producer: {config: {acks: all, security.protocol: PLAINTEXT}}"));

    Map<String, String> settings =
        PropertiesText.read(run.documents(0).get(2).at("/data/application.properties").asText());
    assertThat(settings)
        .containsEntry("kafka.bootstrap.servers", "a-bootstrap.old.svc:9093")
        .containsEntry("kafka.security.protocol", "SASL_SSL")
        .containsEntry("kafka.producer.acks", "all")
        .containsEntry("http.cors.allowedOrigins", "a,b")
        .doesNotContainKey("kafka.producer.security.protocol");
    assertThat(settings.get("kafka.sasl.jaas.config"))
        .endsWith("username=\"ann\" password=\"${dir:/etc/kafka-bridge:password}\";");
    JsonNode deployment = spec(run, "Deployment/web-bridge");
    assertThat(deployment.at("/template/spec/volumes/0/projected/sources"))
        .isEqualTo(
            yaml(
                """
                - configMap: {name: web-bridge-config}
                - secret: {name: a-ca-cert, items: [{key: ca.crt, path: ca-1.crt}]}
                - secret: {name: ann, items: [{key: password, path: password}]}
                """));
    JsonNode service = spec(run, "Service/web-bridge-service");
    assertThat(service.path("selector")).isEqualTo(deployment.at("/template/metadata/labels"));
    assertThat(service.at("/ports/0/port").asInt()).isEqualTo(8000);
  }

  @Test
  void aBridgeByItselfPassesLint() {
    String bridge = convert(resource("KafkaBridge", "web", LOGIN)).out(0);

    assertThat(Run.of(bridge, "lint", "--strict", "-f", "-").exit()).isZero();
  }

  @Test
  void startsNoWorkerBesideStrimzis() {
    Run run =
        Run.of(
            kafka("", "")
                + resource("KafkaConnect", "etl", LOGIN)
                + resource("KafkaBridge", "web", LOGIN),
            "import",
            "--from-strimzi",
            "--beside-strimzi",
            "-f",
            "-");

    assertThat(run.documents(0))
        .extracting(one -> one.path("kind").asText())
        .containsExactly("KafkaCluster");
  }

  @Test
  void notesAKafkaAccess() {
    String access =
        resource("KafkaAccess", "app", "")
            .replace("kafka.strimzi.io/v1beta2", "access.strimzi.io/v1alpha1");

    assertThat(convert(kafka("", "") + access).err())
        .containsPattern("KafkaAccess/app: Skipped.*Clients may notice");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"namespace: old | namespace: dev", "strimzi.io/cluster: a | team: x"})
  void whatBelongedToNoneInTheFilesJoinsNone(String original, String instead) {
    Run run =
        intoNewNamespace(
            kafka("ann", "")
                + resource("KafkaConnect", "a", LOGIN)
                    .replace(
                        "labels:",
                        "annotations: {strimzi.io/use-connector-resources: 'true'}, labels:")
                + (user("authentication: {type: tls}")
                        + resource("KafkaConnector", "db", "class: X"))
                    .replace(original, instead));

    assertThat(run.out(0)).doesNotContain("kind: KafkaUser");
    assertThat(run.err()).containsPattern("KafkaUser/ann: Skipped.*Clients may notice");
    assertThat(spec(run, "KafkaConnector/db").path("state").asText()).isEqualTo("stopped");
  }

  @Test
  void workersGetNoAccessFromAnotherClustersUser() {
    Run run =
        convert(
            kafka("", "")
                + user(readsSales("*")).replace("cluster: a", "cluster: b")
                + resource("KafkaConnect", "etl", LOGIN));

    assertThat(spec(run, "KafkaConnect/etl").has("access")).isFalse();
  }

  @Test
  void theClientsCaGainsNoSuperUser() throws IOException {
    Run run =
        convert(
            kafka("ann, bob, CN=bob", "")
                    .replace("spec: {", "spec: {clientsCa: {generateCertificateAuthority: false}, ")
                + user(readsSales("*")));

    assertThat(spec(run, "KafkaCluster/a").path("superUsers")).isEqualTo(yaml("[bob]"));
    assertThat(run.err()).containsPattern("KafkaUser/ann: .*CN=ann.*Clients may notice");
  }

  @Test
  void hidesNoLossAmongWhatClientsCannotNotice() {
    String more =
        ", {name: near, port: 9092, networkPolicyPeers: [{podSelector: {}}]}"
            + OAUTH.replace("type: oauth", "type: oauth, checkIssuer: false");
    String files =
        kafka("", more)
            + resource("KafkaUser", "etl-connect", readsSales("10.0.0.1"))
            + resource(
                "KafkaConnect",
                "etl",
                LOGIN.replace("username: ann", "username: etl-connect")
                    + ", template: {serviceAccount: {metadata: {annotations: {role: s3}}}}");

    Run run = intoNewNamespace(files.replace("namespace: old, ", ""));

    assertThat(run.err().lines().filter(note -> note.endsWith("Clients may notice.")))
        .anyMatch(note -> note.contains("networkPolicyPeers[0] now means pods in new"))
        .anyMatch(note -> note.contains("checkIssuer"))
        .anyMatch(note -> note.contains("KafkaUser/etl-connect: spec.authorization.acls[0]"))
        .anyMatch(note -> note.contains("serviceAccount.metadata.annotations"));
  }

  @Test
  void aSecretKeepsItsPrefix() {
    Run run =
        convert(
            kafka("", "")
                    .replace(
                        "spec: {", "spec: {entityOperator: {userOperator: {secretPrefix: k-}}, ")
                + user(readsSales("*"))
                + resource("KafkaBridge", "web", LOGIN));

    assertThat(spec(run, "KafkaUser/k-ann").path("principalName").asText()).isEqualTo("ann");
    assertThat(run.err()).contains("copy the key password of the Secret k-ann ");
    assertThat(spec(run, "Deployment/web-bridge").findValuesAsText("name")).contains("k-ann");
  }

  private static Run intoNewNamespace(String files) {
    return Run.of(files, "import", "--from-strimzi", "-n", "new", "-f", "-");
  }

  private static String readsSales(String host) {
    return "authentication: {type: scram-sha-512}, authorization: {type: simple, acls: [{resource: {type: topic, name: sales}, operations: [Read], host: '%s'}]}"
        .formatted(host);
  }

  private static String kafka(String superUsers, String moreListeners) {
    return resource(
        "Kafka",
        "a",
        """
        kafka: {replicas: 1, authorization: {type: simple, superUsers: [%s]}, listeners: [
          {name: apps, port: 9093, tls: true, authentication: {type: scram-sha-512}},
          {name: certs, port: 9094, tls: true, authentication: {type: tls}}%s]}"""
            .formatted(superUsers, moreListeners));
  }

  private static String user(String spec) {
    return resource("KafkaUser", "ann", spec);
  }

  private static String resource(String kind, String name, String spec) {
    return """
        ---
        apiVersion: kafka.strimzi.io/v1beta2
        kind: %s
        metadata: {name: %s, namespace: old, labels: {strimzi.io/cluster: a}}
        spec: {%s}
        """
        .formatted(kind, name, spec);
  }
}
