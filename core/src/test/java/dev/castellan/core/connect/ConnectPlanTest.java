package dev.castellan.core.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.core.access.UserAcls;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.topic.DeletionPolicy;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicSpec;
import dev.castellan.crds.user.KafkaUserSpec;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectPlanTest {
  private static final KubernetesSerialization JSON = new KubernetesSerialization();
  private static final String SCRAM =
      "listeners: [{name: apps, port: 9093, authentication: scram-sha-512}]";
  private static final String TENANTS = "tenants: [{namespaceSelector: {}}]";

  @Test
  void theWorkersGetOnlyTheirOwnTopicsAndGroupsBesidesWhatTheSpecAsks() {
    ConnectPlan plan =
        plan("shop", "access: [{topic: shop.a, allow: [write]}]", cluster(TENANTS, 1));
    assertThat(acls(plan))
        .containsExactlyInAnyOrder(
            "write topic shop.a",
            "read topic shop.etl-connect-configs",
            "write topic shop.etl-connect-configs",
            "describeConfigs topic shop.etl-connect-configs",
            "read topic shop.etl-connect-offsets",
            "write topic shop.etl-connect-offsets",
            "describeConfigs topic shop.etl-connect-offsets",
            "read topic shop.etl-connect-status",
            "write topic shop.etl-connect-status",
            "describeConfigs topic shop.etl-connect-status",
            "read group shop.etl-connect",
            "read group shop.connect-*",
            "delete group shop.connect-*");
  }

  @ParameterizedTest
  @CsvSource({
    "kafka, '{namespace}.', etl-connect",
    "shop, '{namespace}_', shop_etl-connect",
    "shop, shops., shops.shop.etl-connect",
    "shop, '', shop.etl-connect"
  })
  void workersOfTwoNamespacesNeverShareAGroup(String namespace, String prefix, String group) {
    KafkaCluster cluster =
        cluster("tenants: [{namespaceSelector: {}, prefix: '" + prefix + "'}]", 1);
    assertThat(plan(namespace, "", cluster).workerSettings())
        .containsEntry("group.id", group)
        .containsEntry("status.storage.topic", group + "-status");
  }

  @Test
  void theTopicsAreCompactedAndKeptAndOnlyTheConfigsHaveAFixedPartition() {
    ConnectPlan plan = plan("kafka", "offsetStorageTopic: old-offsets", cluster("", 5));
    KafkaTopicSpec offsets = plan.topic(ConnectTopic.OFFSETS, null);
    assertThat(offsets.topicName()).isEqualTo("old-offsets");
    assertThat(offsets.partitions()).isNull();
    assertThat(offsets.replicationFactor()).isEqualTo(3);
    assertThat(offsets.deletionPolicy()).isEqualTo(DeletionPolicy.RETAIN);
    assertThat(offsets.config()).containsEntry("cleanup.policy", "compact");
    assertThat(plan.topic(ConnectTopic.CONFIGS, null).partitions()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"3, 1, -1, 3", "2, 3, -1, 3", "0, 2, -1, 2", "3, 3, 1, 1"})
  void theReplicationFactorRisesWithTheBrokersAndFallsOnlyWhenAsked(
      int brokers, int held, int asked, int expected) {
    KafkaTopic current = read(KafkaTopic.class, "spec: {replicationFactor: " + held + "}");
    ConnectPlan plan =
        plan(
            "kafka",
            "config: {offset.storage.replication.factor: " + asked + "}",
            cluster("", brokers));
    assertThat(plan.topic(ConnectTopic.OFFSETS, current).replicationFactor()).isEqualTo(expected);
  }

  @Test
  void theSinksGroupsAreGrantedUnlessTheSpecSaysNot() {
    assertThat(acls(plan("kafka", "", cluster(SCRAM, 1)))).contains("delete group connect-*");
    assertThat(acls(plan("kafka", "grantSinkGroups: false", cluster(SCRAM, 1))))
        .filteredOn(acl -> acl.contains(" group "))
        .containsExactly("read group etl-connect");
  }

  @Test
  void exactlyOnceGetsItsTransactionalIds() {
    assertThat(
            acls(
                plan("kafka", "config: {exactly.once.source.support: enabled}", cluster(SCRAM, 1))))
        .contains(
            "write transactionalId connect-cluster-etl-connect",
            "write transactionalId etl-connect-*");
  }

  @Test
  void aTenantIsToldOnlyOfDeletedTopicsThatItCouldWrite() {
    KafkaCluster cluster = cluster(TENANTS, 1);
    KafkaConnect connect =
        plan("shop", "access: [{topic: bank.shared, allow: [write]}]", cluster).connect();
    assertThat(
            DeletedTopicList.of(
                connect, cluster, Map.of(), List.of("shop.a", "bank.b", "bank.shared")))
        .containsExactly("shop.a", "bank.shared");
    assertThat(
            DeletedTopicList.of(
                connect, cluster, Map.of(), Collections.nCopies(20_000, "shop." + "x".repeat(94))))
        .hasSize(10_000);
  }

  @Test
  void settingsTakeUnits() {
    assertThat(
            plan(
                    "kafka",
                    "config: {offset.flush.interval.ms: 5s, value.converter.schemas.enable: false}",
                    cluster("", 1))
                .workerSettings())
        .containsEntry("offset.flush.interval.ms", "5000")
        .containsEntry("value.converter.schemas.enable", "false");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      config: {group.id: x}                             | spec.config[group.id]: the operator owns
      config: {producer.sasl.jaas.config: x}            | spec.config[producer.sasl.jaas.config]: the operator owns
      config: {listeners: 'http://:8083'}               | only the operator and the workers
      config: {config.providers: file}                  | spec.configFrom
      config: {offset.storage.partitions: 50}           | only the replication factor
      config: {status.storage.replication.factor: 0}    | 0 is no replication factor
      config: {exactly.once.source.support: true}       | enabled, preparing and disabled
      config: {exactly.once.source.support: enabled}    | connect-cluster-shop.etl-connect
      config: {a: '${file:/etc/passwd:root}'}           | no placeholders
      config: {'a=b': 1}                                | a key may hold only
      logging: {root: LOUD}                             | spec.logging[root] is LOUD
      access: [{group: g, allow: [write]}]              | spec.access[0].allow has write
      clientSecret: login                               | only for an external cluster
      """)
  void aWrongSpecIsRefusedWithItsField(String spec, String message) {
    assertThatThrownBy(() -> plan("shop", spec, cluster(SCRAM + ", " + TENANTS, 1)))
        .isInstanceOf(SpecRefusedException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aNamespaceThatIsNoTenantIsRefused() {
    assertThatThrownBy(() -> plan("shop", "", cluster("", 1)))
        .hasMessageContaining("does not admit the namespace shop");
  }

  @Test
  void theListenerIsAnInternalOneThatWorks() {
    String listeners =
        """
        listeners: [{name: outside, port: 9094, type: nodeport, tls: true, authentication: mtls},
          {name: plain, port: 9092}%s]""";
    String clear = ", {name: apps, port: 9093, authentication: scram-sha-512}";
    assertThat(listener(listeners.formatted(clear), null)).isEqualTo("apps");
    assertThat(listener(listeners.formatted(clear), "outside")).isEqualTo("outside");
    assertThat(listener(listeners.formatted(""), null)).isEqualTo("outside");
    assertThat(listener(listeners.formatted("") + ", authorization: none", null))
        .isEqualTo("plain");
    assertThatThrownBy(() -> listener(listeners.formatted(""), "plain"))
        .hasMessageContaining("enforces ACLs");
    assertThatThrownBy(() -> listener(SCRAM, "typo")).hasMessageContaining("names no listener");
    assertThatThrownBy(() -> listener("listeners: [{name: new, port: 9092}]", null))
        .hasMessageContaining("has no address yet");
  }

  private static String listener(String spec, String named) {
    return WorkerListener.choose(cluster(spec, 1), named).listener().name();
  }

  private static List<String> acls(ConnectPlan plan) {
    return plan.user(KafkaUserSpec.Authentication.MTLS, "apps").access().stream()
        .flatMap(grant -> UserAcls.of("access", grant, "etl").stream())
        .map(UserAcls::describe)
        .toList();
  }

  private static ConnectPlan plan(String namespace, String spec, KafkaCluster cluster) {
    return ConnectPlan.of(
        read(
            KafkaConnect.class,
            "metadata: {name: etl, namespace: %s}\nspec: {%s}".formatted(namespace, spec)),
        cluster,
        Map.of());
  }

  private static KafkaCluster cluster(String spec, int brokers) {
    return read(
        KafkaCluster.class,
        """
        metadata: {name: main, namespace: kafka}
        spec: {%s}
        status:
          nodes: %s
          listeners: [{name: apps, bootstrapServers: a}, {name: plain, bootstrapServers: p}, {name: outside, bootstrapServers: o}]
        """
            .formatted(spec, Collections.nCopies(brokers, "{roles: [broker]}")));
  }

  private static <T> T read(Class<T> type, String yaml) {
    return JSON.unmarshal(yaml, type);
  }
}
