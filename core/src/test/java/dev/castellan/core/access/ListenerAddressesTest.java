package dev.castellan.core.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.approval.RiskyChange;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which addresses a listener of the brokers 0 and 1 may have, and which changes can lock out. */
class ListenerAddressesTest {
  private static final String LISTENER =
      "{name: a, port: 9094, tls: true, authentication: none, %s}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      type: nodeport, nodePort: 31000, brokers: [{id: 1, nodePort: 31000}]     | nodePort is 31000, as spec.listeners[0].brokers[0].nodePort is
      type: nodeport, brokers: [{id: 0}, {id: 0}]                              | brokers[1].id is 0, like an earlier entry's
      type: nodeport, brokers: [{id: 1}, {id: 2}]                              | brokers[1].id is 2, but the brokers of spec.pools are [0, 1]
      type: nodeport, advertisedPort: 9000                                     | gives the brokers 0 and 1 the same address
      type: nodeport, advertisedHost: a.b, advertisedPort: 9000                | Put {nodeId} in it
      type: nodeport, brokers: [{id: 0, advertisedHost: "a\\nnode.id=7"}]      | brokers[0].advertisedHost must hold a DNS name
      type: nodeport, serviceLabels: {castellan.dev/cluster: other}            | "castellan.dev/cluster", which is the operator's own
      type: nodeport, loadBalancerIP: 192.0.2.1                                | Set type to loadbalancer, or remove it
      type: loadbalancer, brokers: [{id: 0, nodePort: 31000}]                  | brokers[0].nodePort is set, but has no effect with the type loadbalancer
      type: loadbalancer, loadBalancerIP: 192.0.2.300                          | loadBalancerIP must hold an IP address
      type: loadbalancer, loadBalancerIP: '::2', brokers: [{id: 0, loadBalancerIP: '::2'}] | each Service needs its own
      advertisedHost: 'b{nodeId}', brokers: [{id: 1, advertisedHost: B0}]      | gives the brokers 0 and 1 the same address
      type: tlsroute, bootstrapHost: a.b, advertisedHost: '{nodeId}.b'         | parentRefs is missing
      type: ingress, advertisedHost: '{nodeId}.b'                              | bootstrapHost is missing
      type: ingress, bootstrapHost: a.b, brokers: [{id: 0, advertisedHost: c.d}] | the brokers [1] have none of their own
      type: route, advertisedHost: one.example                                 | Put {nodeId} in it
      type: route, bootstrapHost: 1.b, advertisedHost: '{nodeId}.b'            | each route needs its own
      type: route, bootstrapHost: 192.0.2.1                                    | a lower-case DNS name with a dot
      type: route, advertisedHost: 'kafka{nodeId}'                             | a lower-case DNS name with a dot
      type: route, externalTrafficPolicy: Local                                | Set type to nodeport or loadbalancer
      """)
  void isRefusedOnceWithTheFieldAndTheWayOut(String fields, String message) {
    assertThat(problems(LISTENER.formatted(fields)))
        .singleElement()
        .asString()
        .startsWith("spec.listeners[0]")
        .contains(message);
  }

  @Test
  void aRouteNeedsTls() {
    assertThat(problems("{name: a, port: 9094, type: route, tls: false, authentication: none}"))
        .singleElement()
        .asString()
        .contains("tls must be true");
  }

  @Test
  void twoListenersCannotShareANodePort() {
    String first = LISTENER.formatted("type: nodeport, nodePort: 31000");
    assertThat(problems(first + ", " + first.replace("name: a, port: 9094", "name: b, port: 9095")))
        .singleElement()
        .asString()
        .startsWith("spec.listeners[1].nodePort is 31000, as spec.listeners[0].nodePort is");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "type: route",
        "type: cluster-ip",
        "type: nodeport, advertisedHost: one.example",
        "type: nodeport, brokers: [{id: 0, nodePort: 31000}, {id: 1}, {id: 2, nodePort: 31002}]",
        "type: loadbalancer, advertisedHost: one.example, brokers: [{id: 1, advertisedPort: 9000}]",
        "advertisedHost: localhost, brokers: [{id: 0, advertisedPort: 1}, {id: 1, advertisedPort: 2}]"
      })
  void isAccepted(String fields) {
    assertThat(problems(LISTENER.formatted(fields))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      nodeport     | nodePort: 31000          | nodePort: 31001           | moves its bootstrap address to the node port 31001
      nodeport     | nodePort: null           | nodePort: 31001           | moves its bootstrap address to the node port 31001
      nodeport     | nodePort: null           | nodePort: 31000           |
      nodeport     | nodePort: 31000          | nodePort: null            |
      nodeport     | brokers: []              | brokers: [{id: 0, nodePort: 31001}] |
      loadbalancer | loadBalancerIP: null     | loadBalancerIP: 192.0.2.1 |
      loadbalancer | loadBalancerIP: null     | loadBalancerIP: 192.0.2.2 | moves its bootstrap address to 192.0.2.2
      loadbalancer | loadBalancerIP: 192.0.2.1 | loadBalancerIP: null     | gives up its bootstrap address 192.0.2.1
      route        | bootstrapHost: null      | bootstrapHost: a.b        | moves its bootstrap address to a.b
      ingress      | className: null          | className: other          | is no longer reached through the default IngressClass
      tlsroute     | parentRefs: [{name: g}]  | parentRefs: [{name: h}]   | is no longer reached through the Gateway g
      tlsroute     | parentRefs: [{name: g}]  | parentRefs: [{name: h}, {name: g}] |
      """)
  void movingTheBootstrapAddressCanLockOut(String type, String before, String after, String risk) {
    String listener = LISTENER.formatted("type: " + type + ", %s");
    ClientAccess inForce = ClientAccess.of(cluster(listener.formatted(before)).spec());
    assertThat(AccessChange.of(cluster(listener.formatted(after)), inForce).risks())
        .isEqualTo(
            risk == null
                ? List.of()
                : List.of(new RiskyChange("The listener a " + risk, null, "")));
  }

  private static List<String> problems(String listeners) {
    KafkaCluster cluster = cluster(listeners);
    return ListenerValidation.problems(
        ClusterNames.of(cluster), ClientListener.of(cluster.spec()), List.of(0, 1));
  }

  private static KafkaCluster cluster(String listeners) {
    return new KubernetesSerialization()
        .unmarshal(
            """
            metadata: {name: main, namespace: kafka}
            spec: {listeners: [%s]}
            status: {listeners: [{name: a, bootstrapServers: "192.0.2.1:31000"}]}
            """
                .formatted(listeners),
            KafkaCluster.class);
  }
}
