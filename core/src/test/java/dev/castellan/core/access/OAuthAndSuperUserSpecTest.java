package dev.castellan.core.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.core.cluster.ClusterPlanner;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.connect.WorkerListener;
import dev.castellan.crds.cluster.KafkaCluster;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OAuthAndSuperUserSpecTest {
  private static final String OAUTH =
      "{name: sso, port: 9093, authentication: oauth, oauth: {issuer: 'https://id.example/', audience: k}}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      authentication: oauth                                                                  | oauth is missing
      oauth: {issuer: "https://a", audience: k}                                              | oauth is set, but
      authentication: oauth, oauth: {issuer: "https://a"}                                    | oauth.audience is missing
      authentication: oauth, oauth: {issuer: "https://a", audience: "k,l"}                   | oauth.audience has a comma
      authentication: oauth, oauth: {issuer: "https://a", audience: "${env:X}"}              | oauth.audience has '${'
      authentication: oauth, oauth: {issuer: "https://a\\nb=c", audience: k}                 | oauth.issuer has '${', a control
      authentication: oauth, oauth: {issuer: "https://a", audience: k, principalClaim: ""}   | oauth.principalClaim is missing
      authentication: oauth, oauth: {issuer: id.example, audience: k}                        | oauth.issuer is no https://
      authentication: oauth, oauth: {issuer: a, audience: k, jwksUrl: "file:///keys"}        | oauth.jwksUrl is no https://
      authentication: oauth, oauth: {issuer: a, audience: k, jwksUrl: "https://u:p@a/keys"}  | oauth.jwksUrl is no https://
      authentication: oauth, oauth: {issuer: "http://a", audience: k, caSecret: c}           | oauth.caSecret is set, but
      """)
  void aListenerThatCannotWorkIsRefused(String fields, String message) {
    assertRefused(
        "listeners: [{name: a, port: 9093, " + fields + "}]", "spec.listeners[0]." + message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ""                 | is empty
      "ops;User:other"   | has a ';'
      "${env:X}"         | has a ';' or '${'
      "ops\\nnode.id=7"  | has a control character
      "ops "             | a space at one end
      "User:ops"         | Give only the name
      "O=shop, CN=ops"   | Give only what follows CN=
      "*"                | is no pattern
      "castellan:backup" | is reserved
      """)
  void aSuperUserThatCannotMeanWhatItSaysIsRefused(String name, String message) {
    assertRefused("superUsers: [fine, " + name + "]", "spec.superUsers[1]", message);
  }

  @Test
  void withoutSuperUsersThereIsNoSettingThatCouldRestartANode() {
    assertThat(ListenerSettings.superUsers(ClientAccess.of(cluster("").spec()).superUsers()))
        .isEmpty();
  }

  @Test
  void connectsWorkersNeverGetAnOAuthListener() {
    String open = "authorization: none, listeners: [" + OAUTH + ", {name: plain, port: 9092}]";
    assertThat(WorkerListener.choose(cluster(open), null).listener().name()).isEqualTo("plain");
    assertThatThrownBy(() -> WorkerListener.choose(cluster(open), "sso"))
        .hasMessageContaining("cannot give them OAuth tokens");
    assertThatThrownBy(() -> WorkerListener.choose(cluster("listeners: [" + OAUTH + "]"), null))
        .hasMessageContaining("need a listener with scram-sha-512 or mtls");
  }

  private static void assertRefused(String spec, String... words) {
    assertThatThrownBy(() -> ClusterPlanner.plan(cluster(spec), null, Map.of(), () -> "id"))
        .isInstanceOf(SpecRefusedException.class)
        .hasMessageContainingAll(words);
  }

  private static KafkaCluster cluster(String spec) {
    return new KubernetesSerialization()
        .unmarshal(
            """
            metadata: {name: main, namespace: kafka}
            spec: {pools: [{name: n, roles: [controller, broker], replicas: 1}], %s}
            status: {listeners: [{name: sso, bootstrapServers: 'a:9093'}, {name: plain, bootstrapServers: 'a:9092'}]}
            """
                .formatted(spec),
            KafkaCluster.class);
  }
}
