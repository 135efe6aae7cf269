package dev.castellan.core.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.crds.cluster.KafkaCluster;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Listeners and secret settings that the planner refuses, or lets through. */
class AccessSpecTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      listeners: [{name: a, port: 9091}]                                        | spec.listeners[0].port is 9091
      listeners: [{name: a, port: 9092}, {name: b, port: 9092}]                 | spec.listeners[1].port
      listeners: [{name: a, port: 9092}, {name: a, port: 9093}]                 | spec.listeners[1].name
      listeners: [{name: a, port: 9092, tls: false, authentication: mtls}]      | mtls needs TLS
      listeners: [{name: a, port: 9092, certificateSecret: x}]                  | has no TLS
      listeners: [{name: a, port: 9092, tls: true, clientCaSecret: x}]          | Set authentication to mtls
      listeners: [{name: a, port: 9092, advertisedHost: one.example}]           | Put {nodeId} in it
      listeners: [{name: a, port: 9092, advertisedHost: "{nodeId}\\nnode.id=7"}] | advertisedHost must hold a DNS name
      listeners: [{name: a, port: 9092, type: loadbalancer}]                    | spec.listeners[0].tls is missing
      listeners: [{name: a, port: 9092, type: nodeport, authentication: mtls}]  | spec.listeners[0].tls is missing
      listeners: [{name: a, port: 9092, type: loadbalancer, tls: true}]         | spec.listeners[0].authentication is missing
      listeners: [{name: a, port: 9092, externalTrafficPolicy: Local}]          | has no effect with the type internal
      listeners: [{name: a, port: 9092, allowFrom: [{ipBlock: {cidr: 10.0.0.1}}]}]      | "10.0.0.1", which is no CIDR
      listeners: [{name: a, port: 9092, allowFrom: [{ipBlock: {cidr: 10/8}}]}]          | which is no CIDR
      listeners: [{name: a, port: 9092, allowFrom: [{ipBlock: {cidr: 10.0.0.0/33}}]}]   | which is no CIDR
      listeners: [{name: a, port: 9092, allowFrom: [{ipBlock: {}}]}]                    | which is no CIDR
      listeners: [{name: a, port: 9092, allowFrom: [{ipBlock: {cidr: 10.0.0.0/8, except: ["::/64"]}}]}] | is not inside 10.0.0.0/8
      config: {delegation.token.secret.key: hunter2}                            | name that in spec.configFrom
      config: {some.plugin.password: hunter2}                                   | name that in spec.configFrom
      config: {rsm.config.storage.aws.secret.access.key: hunter2}               | name that in spec.configFrom
      config: {rlmm.config.remote.log.metadata.common.client.sasl.jaas.config: hunter2} | name that in spec.configFrom
      configFrom: [{key: log.retention.ms, secret: s, secretKey: k}]            | Move it to spec.config
      configFrom: [{key: ssl.keystore.password, secret: s, secretKey: k}]       | the operator owns this setting
      configFrom: [{key: "a:b}", secret: s, secretKey: k}]                      | spec.configFrom[0].key: a key may hold only
      configFrom: [{key: x.y, secret: s, secretKey: k}], config: {x.y: z}       | x.y is set twice
      configFrom: [{key: x.y, secret: s, secretKey: k}, {key: x.y, secret: s, secretKey: l}] | spec.configFrom[1].key
      """)
  void isRefusedWithTheFieldAndTheWayOut(String spec, String message) {
    assertThatThrownBy(() -> plan(spec))
        .isInstanceOf(SpecRefusedException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void anOpenListenerThatSaysSoAndSettingsThatOnlyMentionSecretsPass() {
    ClusterPlan plan =
        plan(
            "listeners: [{name: a, port: 9092, type: loadbalancer, tls: false, authentication: none}], "
                + "config: {plugin.password.file: /x, plugin.key: id}, "
                + "configFrom: [{key: delegation.token.secret.key, secret: s, secretKey: k}]");
    assertThat(plan.settings().unknown()).containsExactly("plugin.key", "plugin.password.file");
  }

  private static ClusterPlan plan(String spec) {
    return ClusterPlanner.plan(
        new KubernetesSerialization()
            .unmarshal(
                "metadata: {name: main, namespace: kafka}\nspec: {pools: [{name: n, roles: [controller, broker], replicas: 2}], %s}"
                    .formatted(spec),
                KafkaCluster.class),
        null,
        Map.of(),
        () -> "id");
  }
}
