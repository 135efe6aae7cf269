package dev.castellan.core.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.crds.cluster.KafkaCluster;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterPlannerTest {
  private static final String THREE =
      "pools: [{name: nodes, roles: [controller, broker], replicas: 3}]";

  static KafkaCluster cluster(String spec) {
    return new KubernetesSerialization()
        .unmarshal(
            "---\n{apiVersion: castellan.dev/v1, kind: KafkaCluster, metadata: {name: main, namespace: kafka}, spec: {%s}}"
                .formatted(spec),
            KafkaCluster.class);
  }

  static ClusterPlan plan(String spec, PersistedClusterState known) {
    return ClusterPlanner.plan(
        cluster(spec),
        known,
        known == null ? Map.of() : Map.of("nodes", new Quantity("10Gi")),
        () -> "new-id");
  }

  static PersistedClusterState running(String spec) {
    PersistedClusterState facts = plan(spec, null).persisted();
    return facts.running(facts.metadataVersion());
  }

  @Test
  void aNewClusterGetsIdsAFounderAndDefaultsThatSuitItsSize() {
    ClusterPlan plan =
        plan(
            "pools: [{name: b, roles: [broker], replicas: 2}, {name: old, roles: [broker], replicas: 0, firstNodeId: 1000}, {name: c, roles: [controller], replicas: 3}]",
            null);
    assertThat(plan.nodes()).extracting(ClusterNode::id).containsExactly(0, 1, 2000, 2001, 2002);
    assertThat(plan.persisted().founder()).isEqualTo(2000);
    assertThat(plan.persisted().version()).isEqualTo("4.4.0");
    assertThat(plan.settings().atStart())
        .containsEntry("default.replication.factor", "2")
        .containsEntry("min.insync.replicas", "1")
        .containsEntry("auto.create.topics.enable", "false");
  }

  @Test
  void whatWasFixedAtCreationStaysWhenTheSpecIsSilentOrGrows() {
    PersistedClusterState known =
        running(
            "version: 4.3.2, pools: [{name: nodes, roles: [controller, broker], replicas: 1, firstNodeId: 5}]");
    ClusterPlan plan = plan(THREE, known);
    assertThat(plan.persisted().pools()).isEqualTo(known.pools());
    assertThat(plan.persisted().version()).isEqualTo("4.3.2");
    assertThat(plan.metadataVersion()).isEqualTo("4.3");
    assertThat(plan.nodes()).extracting(ClusterNode::id).containsExactly(5, 6, 7);
  }

  @Test
  void theFactorsRiseWithTheBrokersAndTheLiveMinimumFollowsWithoutASecondRoll() {
    String one = THREE.replace("3", "1");
    ClusterPlan grown = plan(THREE, running(one));
    assertThat(grown.settings().atStart()).isEqualTo(plan(THREE, null).settings().atStart());
    assertThat(grown.settings().live()).containsEntry("min.insync.replicas", "1");
    assertThat(plan(THREE, grown.persisted()).persisted()).isEqualTo(grown.persisted());

    ClusterPlan settled =
        plan(THREE, grown.persisted().withDefaults(new ReplicationDefaults(3, 2)));
    assertThat(settled.settings().atStart()).isEqualTo(grown.settings().atStart());
    assertThat(settled.settings().live()).containsEntry("min.insync.replicas", "2");
    assertThat(plan(one, settled.persisted()).persisted())
        .as("until a scale-in is accepted")
        .isEqualTo(settled.persisted());
  }

  @Test
  void aClusterThatGrewWithItsFirstDefaultsGetsNewOnes() {
    PersistedClusterState grown = running(THREE.replace("3", "1")).withReplicas(Map.of("nodes", 3));
    assertThat(plan(THREE, grown).settings().replication().factor(InternalTopic.OFFSETS))
        .isEqualTo(3);
  }

  @Test
  void aRemovedPoolDrainsAndKeepsItsIds() {
    String controllers = "{name: c, roles: [controller], replicas: 1}, ";
    PersistedClusterState known =
        running("pools: [" + controllers + "{name: old, roles: [broker], replicas: 2}]");
    ClusterPlan plan =
        plan("pools: [" + controllers + "{name: new, roles: [broker], replicas: 1}]", known);
    assertThat(plan.pools())
        .filteredOn(PoolPlan::leaving)
        .extracting(PoolPlan::name)
        .containsExactly("old");
    assertThat(plan.nodes()).extracting(ClusterNode::id).containsExactly(0, 2000, 1000, 1001);
    PersistedClusterState drained = plan.persisted().withReplicas(Map.of("c", 1, "new", 1));
    assertThat(
            plan(
                    "pools: ["
                        + controllers
                        + "{name: new, roles: [broker], replicas: 1}, {name: old, roles: [broker], replicas: 1}]",
                    drained)
                .nodes())
        .extracting(ClusterNode::id)
        .containsExactly(0, 2000, 1000);
  }

  @Test
  void anUpgradeCanBeUndoneUntilTheMetadataVersionIsRaised() {
    PersistedClusterState upgraded =
        plan("version: 4.4.0, " + THREE, running("version: 4.3.2, " + THREE)).persisted();
    assertThat(upgraded.metadataVersion()).isEqualTo("4.3");
    assertThat(plan("version: 4.3.2, " + THREE, upgraded).persisted().version()).isEqualTo("4.3.2");
    assertThatThrownBy(() -> plan("version: 4.3.2, " + THREE, upgraded.running("4.4")))
        .hasMessageContaining("cannot be lowered");
    assertThat(KafkaVersions.featuresRaised("4.3", "4.4"))
        .containsOnlyKeys("metadata.version", "share.version");
  }

  @Test
  void settingsAreSplitByHowTheyTakeEffect() {
    BrokerSettings settings =
        plan(
                THREE
                    + ", config: {log.retention.ms: 1d, num.partitions: 3, num.io.threads: 16, num.network.threads: 12, min.insync.replicas: 3, log.retension.ms: 5}",
                null)
            .settings();
    assertThat(settings.live())
        .isEqualTo(
            Map.of(
                "log.retention.ms", "86400000",
                "num.io.threads", "16",
                "min.insync.replicas", "3"));
    assertThat(settings.atStart())
        .containsEntry("num.partitions", "3")
        .containsEntry("num.network.threads", "12")
        .containsEntry("min.insync.replicas", "2")
        .doesNotContainKey("log.retention.ms");
    assertThat(settings.unknown())
        .singleElement()
        .extracting(BrokerSettings::explainUnknown)
        .asString()
        .contains("Did you mean log.retention.ms?");
    assertThat(BrokerSettings.nextValue("num.io.threads", "4", "16")).isEqualTo("8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    config: {node.id: 1}                         | spec.config[node.id]: the operator owns
    config: {listener.name.internal.ssl.client.auth: none} | use spec.listeners
    config: {log.dirs: /x}                       | spec.config[log.dirs]
    config: {controller.quorum.voters: 1@a}      | the quorum follows
    config: {super.users: x}                     | spec.superUsers
    config: {delegation.token.secret.key: x}     | stored in a ConfigMap
    config: {transaction.state.log.replication.factor: 4} | needs 4 brokers, but spec.pools has 3
    config: {num.partitions: 0}                  | spec.config[num.partitions]
    config: {"a=b": 1}                           | may hold only
    version: 3.9.1                               | no image for
    version: 4.4.7                               | no image for
    version: 4.3.2                               | No pod was restarted
    metadataVersion: "4.3"                       | cannot lower it
    metadataVersion: latest                      | spec.metadataVersion is latest
    logging: {kafka: LOUD}                       | spec.logging[kafka] is LOUD
    logging: {"${env:HOME}": INFO}               | no logger's name
    rack: {topologyKey: "a b"}                   | no label key
    """)
  void aBadFieldIsRefusedByName(String field, String message) {
    assertThatThrownBy(() -> plan(THREE + ", " + field, running(THREE)))
        .isInstanceOf(SpecRefusedException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    roles: [broker], replicas: 3                                          | has no controller
    roles: [controller], replicas: 3                                      | has no broker
    roles: [controller], replicas: 3}, {name: b, roles: [broker], replicas: 1 | spec.pools[nodes].roles was [controller, broker]
    %s, firstNodeId: 4                                                    | firstNodeId was 0
    %s, storage: {ephemeral: true}                                        | storage.ephemeral was false
    roles: [broker, controller], replicas: 2, storage: {ephemeral: true}  | a quorum of 2 cannot survive
    roles: [broker], replicas: 3}, {name: c, roles: [controller], replicas: 1, storage: {ephemeral: true} | a quorum of 1 cannot survive
    %s, storage: {size: 9Gi}                                              | cannot shrink
    %s, storage: {size: 10GB}                                             | no Kubernetes quantity
    %s, storage: {size: 10}                                               | Give it a unit
    %s, resources: {limits: {memory: 100Mi}}                              | less than 256Mi
    %s}, {name: b, roles: [broker], replicas: 1, firstNodeId: 2           | node id 2 to both nodes and b
    %s}, {name: nodes, roles: [broker], replicas: 1                       | used twice
    %s}, {name: a123456789b123456789c123456789d123456789e1234567, roles: [broker], replicas: 1 | longer than 52
    """)
  void aBadPoolIsRefusedByName(String pool, String message) {
    String spec =
        "pools: [{name: nodes, "
            + pool.formatted("roles: [broker, controller], replicas: 3")
            + "}]";
    assertThatThrownBy(() -> plan(spec, running(THREE)))
        .isInstanceOf(SpecRefusedException.class)
        .hasMessageContaining(message);
  }

  @Test
  void theFounderCannotBeSwappedBeforeTheQuorumStands() {
    assertThatThrownBy(() -> plan(THREE.replace("nodes", "other"), plan(THREE, null).persisted()))
        .hasMessageContaining("founds the quorum");
  }

  @Test
  void theNewestCopyOfTheFactsWinsAmongThoseOfTheSameCluster() {
    PersistedClusterState unfounded = plan(THREE, null).persisted();
    PersistedClusterState founded = unfounded.running("4.4");
    PersistedClusterState other = founded.startedOver("other-id", 0);
    KafkaCluster cluster = cluster(THREE);
    assertThat(PersistedClusterState.recover(cluster, List.of(claim(unfounded), claim(founded))))
        .contains(founded);
    cluster
        .getMetadata()
        .getAnnotations()
        .put(PersistedClusterState.ANNOTATION, unfounded.toJson());
    assertThat(PersistedClusterState.recover(cluster, List.of(claim(founded), claim(other))))
        .contains(founded);
    PersistedClusterState stranger =
        ClusterPlanner.plan(cluster, null, Map.of(), () -> "stranger").persisted();
    assertThat(PersistedClusterState.recover(cluster, List.of(claim(stranger))))
        .as("the data wins over a copied annotation")
        .contains(stranger);
    cluster.getMetadata().getAnnotations().put(PersistedClusterState.ANNOTATION, other.toJson());
    assertThat(PersistedClusterState.recover(cluster, List.of(claim(founded))))
        .as("after an acknowledged loss")
        .contains(other);
    cluster.getMetadata().setName("copy");
    assertThat(PersistedClusterState.recover(cluster, List.of())).isEmpty();
    cluster.getMetadata().getAnnotations().put(PersistedClusterState.ANNOTATION, "{}");
    assertThatThrownBy(() -> PersistedClusterState.recover(cluster, List.of()))
        .hasMessageContaining("cannot be read");
  }

  private static PersistentVolumeClaim claim(PersistedClusterState facts) {
    return new PersistentVolumeClaimBuilder()
        .withNewMetadata()
        .addToAnnotations(PersistedClusterState.ANNOTATION, facts.toJson())
        .endMetadata()
        .build();
  }
}
