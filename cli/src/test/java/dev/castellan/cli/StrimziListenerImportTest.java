package dev.castellan.cli;

import static dev.castellan.cli.StrimziSetupImportTest.convert;
import static dev.castellan.cli.StrimziSetupImportTest.spec;
import static dev.castellan.cli.StrimziSetupImportTest.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StrimziListenerImportTest {
  private static final String KAFKA =
      """
      apiVersion: kafka.strimzi.io/v1beta2
      kind: Kafka
      metadata: {name: a, namespace: old}
      spec: {kafka: {replicas: 2, listeners: [{name: out, port: 9094, tls: true, %s}]}}
      """;
  private static final String POOL =
      """
      ---
      apiVersion: kafka.strimzi.io/v1beta2
      kind: KafkaNodePool
      metadata: {name: %s, namespace: old, labels: {strimzi.io/cluster: a}, annotations: {%s}}
      spec: {replicas: 2, roles: [%s]}
      """;
  private static final String OAUTH =
      "authentication: {type: oauth, validIssuerUri: 'https://id.example', checkAudience: true, clientId: events, %s}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      nodeport     | bootstrap: {nodePort: 31500}, brokers: [{broker: 1, nodePort: '31502'}, {broker: 7, nodePort: 31507}] | externalTrafficPolicy: Cluster, nodePort: 31500, brokers: [{id: 1, nodePort: 31502}]
      nodeport     | advertisedHostTemplate: k.example, advertisedPortTemplate: '9000 + 10 * {nodeId} - 1' | externalTrafficPolicy: Cluster, advertisedHost: k.example, brokers: [{id: 0, advertisedPort: 8999}, {id: 1, advertisedPort: 9009}]
      loadbalancer | class: own, externalTrafficPolicy: Local, bootstrap: {loadBalancerIP: 10.0.0.1, labels: {a: b}} | className: own, externalTrafficPolicy: Local, loadBalancerIP: 10.0.0.1, bootstrapLabels: {a: b}
      loadbalancer | perBrokerAnnotationsTemplate: {lb/scheme: internal, dns: '{nodePodName}.example'} | externalTrafficPolicy: Cluster, serviceAnnotations: {lb/scheme: internal}, brokers: [{id: 0, annotations: {dns: a-kafka-0.example}}, {id: 1, annotations: {dns: a-kafka-1.example}}]
      ingress      | class: nginx, bootstrap: {host: k.example}, brokers: [{broker: 0, host: x.example}, {broker: 1, host: y.example}] | className: nginx, bootstrapHost: k.example, brokers: [{id: 0, advertisedHost: x.example}, {id: 1, advertisedHost: y.example}]
      tlsroute     | parentRefs: [{name: edge}], bootstrap: {host: k.example}, hostTemplate: '{nodePodName}.example' | parentRefs: [{name: edge, namespace: old}], bootstrapHost: k.example, advertisedHost: 'a-kafka-{nodeId}.example'
      route        | bootstrap: {annotations: {a: b}}, perBrokerAnnotationsTemplate: {a: c} | routeAnnotations: {a: c}, bootstrapAnnotations: {a: b}
      cluster-ip   | advertisedHostTemplate: 'a-kafka-out-{nodeId}.old.svc' | ''
      """)
  void keepsTheClientsAddresses(String type, String configuration, String expected)
      throws IOException {
    Run run =
        Run.of(
            KAFKA.formatted("type: %s, configuration: {%s}".formatted(type, configuration)),
            "import",
            "--from-strimzi",
            "-f",
            "-",
            "-n",
            "new");

    assertThat(listener(run).remove(List.of("name", "port", "tls", "authentication")))
        .isEqualTo(yaml("{type: %s, %s}".formatted(type, expected)));
    assertThat(run.err()).doesNotContain("Clients may notice.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ''                                   | 2  | n{nodeId}.example
      strimzi.io/next-node-ids: '[10-20]'  | 10 | n{nodeId}.example
      strimzi.io/next-node-ids: '[5, 9]'   | 5  | n5.example n9.example
      """)
  void givesEachBrokerTheHostThatItHad(String annotation, int firstNodeId, String hosts) {
    Run run =
        convert(
            KAFKA.formatted(
                    "type: loadbalancer, configuration: {advertisedHostTemplate: 'n{nodeId}.example'}")
                + POOL.formatted("workers", annotation, "broker")
                + POOL.formatted("quorum", "", "controller"));

    assertThat(spec(run, "KafkaCluster/a").at("/pools/0/firstNodeId").asInt())
        .isEqualTo(firstNodeId);
    assertThat(listener(run).findValuesAsText("advertisedHost")).containsExactly(hosts.split(" "));
  }

  @Test
  void keepsTheBootstrapHostThatOpenShiftChose() {
    Run run =
        convert(
            KAFKA.formatted("type: route")
                + "status: {listeners: [{name: out, addresses: [{host: a.apps.example, port: 443}]}]}");

    assertThat(listener(run).path("bootstrapHost").asText()).isEqualTo("a.apps.example");
  }

  @Test
  void takesNoAddressFromStrimziWhileThatRuns() throws IOException {
    Run run =
        Run.of(
            KAFKA.formatted("type: nodeport, configuration: {bootstrap: {nodePort: 31500}}"),
            "import",
            "--from-strimzi",
            "--beside-strimzi",
            "-f",
            "-");

    assertThat(listener(run))
        .isEqualTo(
            yaml("{name: out, port: 9094, type: internal, tls: true, authentication: none}"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        """
        type: oauth, validIssuerUri: 'https://id.example', jwksEndpointUri: 'https://id.example/keys',
          checkAudience: true, clientId: events, userNameClaim: azp, jwksRefreshSeconds: 60""",
        """
        type: custom, sasl: true, listenerConfig: {sasl.enabled.mechanisms: OAUTHBEARER,
          oauthbearer.sasl.server.callback.handler.class: io.strimzi.kafka.oauth.server.JaasServerOauthValidatorCallbackHandler,
          oauthbearer.sasl.jaas.config: 'OAuthBearerLoginModule required oauth.valid.issuer.uri="https://id.example"
            oauth.jwks.endpoint.uri="https://id.example/keys" oauth.username.claim=azp oauth.check.audience="true"
            oauth.client.id="events" oauth.client.secret="hunter2";'}""",
        """
        type: custom, sasl: true, listenerConfig: {sasl.enabled.mechanisms: OAUTHBEARER,
          oauthbearer.sasl.server.callback.handler.class: org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallbackHandler,
          sasl.oauthbearer.expected.issuer: 'https://id.example', sasl.oauthbearer.expected.audience: events,
          sasl.oauthbearer.jwks.endpoint.url: 'https://id.example/keys', oauthbearer.sasl.oauthbearer.sub.claim.name: azp}"""
      })
  void convertsEachFormOfOAuth(String authentication) throws IOException {
    Run run = convert(KAFKA.formatted("authentication: {" + authentication + "}"));

    assertThat(listener(run).path("oauth"))
        .isEqualTo(
            yaml(
                "{issuer: 'https://id.example', audience: events, principalClaim: azp, jwksUrl: 'https://id.example/keys'}"));
    assertThat(run.err()).doesNotContain("Clients may notice.", "hunter2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"customClaimCheck", "introspectionEndpointUri", "userNamePrefix", "aFutureCheck"})
  void leavesOutAnOAuthListenerThatWouldAdmitMore(String option) {
    Run run = convert(KAFKA.formatted(OAUTH.formatted(option + ": x")));

    assertThat(run.out(1)).isEmpty();
    assertThat(run.err()).contains("nothing like its " + option);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      enablePlain: true    | nothing like enablePlain. Clients may notice.
      checkAudience: false | aud must now have events. Set oauth.audience to what yours have. Clients may notice.
      """)
  void saysWhichTokensNoLongerWork(String option, String note) {
    String login = OAUTH.formatted(option).replace("checkAudience: true,", "");

    assertThat(convert(KAFKA.formatted(login)).err()).contains(note);
  }

  private static ObjectNode listener(Run run) {
    return (ObjectNode) spec(run, "KafkaCluster/a").at("/listeners/0");
  }
}
