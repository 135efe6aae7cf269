package dev.castellan.operator.cluster;

import static dev.castellan.operator.cluster.ClusterFixture.CLAIM;
import static dev.castellan.operator.cluster.ClusterFixture.POD;
import static dev.castellan.operator.cluster.ClusterFixture.patiently;
import static dev.castellan.operator.cluster.ClusterFixture.pool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.launch.NodeReport;
import dev.castellan.core.launch.NodeReport.Phase;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.cluster.live.KafkaClusterInfo;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.UpgradeFixtures;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The cluster feature against the mock API server and a real Kafka, whose metadata version starts
 * at 4.3.
 */
class ClusterFeatureTest {
  private static final ConfigResource BROKER = new ConfigResource(ConfigResource.Type.BROKER, "0");
  private static EmbeddedKafka kafka;
  private static ClusterFixture stage;

  private String ns;

  @BeforeAll
  static void start() {
    kafka = EmbeddedKafka.builder().metadataVersion("4.3").start();
    stage = new ClusterFixture(kafka);
  }

  @AfterAll
  static void stop() throws Exception {
    stage.close();
    kafka.close();
  }

  @BeforeEach
  void chooseNamespace(TestInfo test) {
    ns = "ns-" + Integer.toHexString(test.getDisplayName().hashCode());
  }

  @AfterEach
  void deleteCluster() {
    stage.delete(ns);
  }

  @Test
  void theRightToFoundEndsOnceKafkaAnswersAndThenNothingIsWritten() throws Exception {
    stage.applyWithKafkasId(ns, pool(""));
    stage.awaitReason(ns, Reason.WAITING_FOR_NODES, POD);
    assertThat(stage.orders(ns).founder()).isZero();

    stage.runPod(ns, Phase.RUNNING);
    stage.awaitReason(ns, Reason.IN_SYNC);
    assertThat(stage.orders(ns).founder()).isNull();
    assertThat(
            PersistedClusterState.on(stage.get(PersistentVolumeClaim.class, ns, CLAIM))
                .orElseThrow()
                .founder())
        .isNull();
    KafkaClusterStatus status = stage.cluster(ns).status();
    assertThat(status.clusterId()).isEqualTo(kafka.clusterId());
    assertThat(status.version()).isEqualTo("4.4.0");
    assertThat(status.activeController()).isZero();
    assertThat(status.nodes())
        .containsExactly(
            new KafkaClusterStatus.Node(
                0, POD, List.of(Pool.Role.CONTROLLER, Pool.Role.BROKER), null, true, true));
    assertThat(status.listeners())
        .singleElement()
        .extracting(KafkaClusterStatus.ListenerAddress::bootstrapServers)
        .isEqualTo("main-bootstrap." + ns + ".svc:9092");
    stage.awaitEvent(ns, "QuorumFounded");
    assertThat(Condition.find(status.conditions(), "HighlyAvailable").orElseThrow())
        .returns(false, Condition::holds)
        .returns("TooFewVoters", Condition::reason);

    patiently()
        .until(
            () ->
                Stream.of(
                            stage.cluster(ns),
                            stage.get(Service.class, ns, "main-headless"),
                            stage.get(PersistentVolumeClaim.class, ns, CLAIM))
                        .map(PersistedClusterState::on)
                        .distinct()
                        .count()
                    == 1);

    // The warning shows that the new operator has made a whole pass.
    int before = stage.api.writes().size();
    stage.restartOperator();
    stage.reports.put(ns, new NodeReport(Phase.RUNNING, 100, 15));
    stage.poke(ns);
    patiently()
        .until(
            () ->
                Condition.find(stage.cluster(ns).status().conditions(), "DiskPressure")
                    .orElseThrow()
                    .holds());
    assertThat(stage.api.writes().stream().skip(before))
        .allMatch(write -> write.contains("/kafkaclusters/") || write.contains("/events"));
    stage.awaitEvent(ns, "DiskPressure", POD);
    stage.awaitReason(ns, Reason.IN_SYNC);
  }

  @Test
  void aKafkaOfAnotherClusterFoundsNothing() {
    stage.apply(ns, pool(""));
    stage.runPod(ns, Phase.RUNNING);
    stage.awaitReason(ns, Reason.CLUSTER_UNAVAILABLE, "belong to cluster " + kafka.clusterId());
    assertThat(stage.orders(ns).founder()).isZero();
  }

  @Test
  void liveSettingsComeAndGoWithoutARestartAndOthersRollThePod() throws Exception {
    String pod = runningCluster();
    kafka
        .admin()
        .incrementalAlterConfigs(
            Map.of(
                new ConfigResource(ConfigResource.Type.BROKER, ""),
                List.of(
                    new AlterConfigOp(
                        new ConfigEntry("log.roll.ms", "7200000"), AlterConfigOp.OpType.SET))))
        .all()
        .get();
    stage.apply(
        ns,
        pool("")
            + "config: {log.retention.ms: 2d, message.max.bytes: 2MiB}\nlogging: {kafka.server: DEBUG}");
    stage.awaitReason(ns, Reason.IN_SYNC);
    patiently().untilAsserted(() -> assertThat(setting("message.max.bytes")).isEqualTo("2097152"));
    assertThat(stage.get(ConfigMap.class, ns, "main-nodes").getData().get(PodLayout.LOGGING))
        .contains("kafka.server", "DEBUG");

    stage.apply(ns, pool(""));
    stage.awaitReason(ns, Reason.IN_SYNC);
    patiently().untilAsserted(() -> assertThat(setting("message.max.bytes")).isEqualTo("1048588"));
    assertThat(setting("log.roll.ms")).as("set by someone else").isEqualTo("7200000");
    assertThat(stage.get(Pod.class, ns, POD).getMetadata().getUid()).isEqualTo(pod);

    stage.apply(ns, pool("") + "config: {max.connections.per.ip: 0}");
    stage.awaitReason(ns, Reason.INVALID_SPEC, "Kafka refuses spec.config");

    stage.apply(ns, pool("") + "config: {num.partitions: 3}");
    stage.awaitReason(ns, Reason.WAITING_FOR_NODES, POD);
    stage.awaitEvent(ns, Reason.ROLLING.text(), "Restarting pod " + POD);
    assertThat(stage.get(Pod.class, ns, POD)).isNull();
  }

  @Test
  void theMetadataVersionRisesOnlyWhenAskedAndAfterThePodsAndEndsTheWayBack() throws Exception {
    stage.applyWithKafkasId(ns, pool("") + "version: 4.3.2");
    stage.runPod(ns, Phase.RUNNING);
    stage.awaitReason(ns, Reason.IN_SYNC);
    assertThat(stage.cluster(ns).status().version()).isEqualTo("4.3.2");

    stage.apply(ns, pool("") + "version: 4.4.0\nmetadataVersion: '4.4'");
    stage.awaitReason(ns, Reason.WAITING_FOR_NODES, POD);
    stage.awaitEvent(ns, Reason.ROLLING.text(), "Restarting pod " + POD);
    assertThat(stage.get(Pod.class, ns, POD)).isNull();
    stage.apply(ns, pool("") + "version: 4.4.0");
    stage.awaitReason(ns, Reason.WAITING_FOR_NODES);
    stage.runPod(ns, Phase.RUNNING);
    stage.awaitReason(ns, Reason.IN_SYNC);
    assertThat(KafkaClusterInfo.read(kafka.admin()).metadataVersion()).isEqualTo("4.3");

    stage.apply(ns, pool("") + "version: 4.4.0\nmetadataVersion: '4.4'");
    stage.awaitReason(ns, Reason.IN_SYNC);
    assertThat(stage.cluster(ns).status().metadataVersion()).isEqualTo("4.4");
    patiently().until(() -> "4.4".equals(KafkaClusterInfo.read(kafka.admin()).metadataVersion()));

    StatefulSet before = stage.statefulSet(ns);
    stage.apply(ns, pool("") + "version: 4.3.2");
    stage.awaitReason(ns, Reason.INVALID_SPEC, "cannot be lowered");
    assertThat(stage.statefulSet(ns).getSpec()).isEqualTo(before.getSpec());
  }

  @Test
  void aNewOperatorWaitsForTheWindowAndAnEditDoesNot() throws Exception {
    String closed = pool("") + UpgradeFixtures.window(stage.clock.instant(), 6);
    stage.applyWithKafkasId(ns, closed);
    stage.runPod(ns, Phase.RUNNING);
    stage.awaitReason(ns, Reason.IN_SYNC);
    try {
      stage.restartOperator(UpgradeFixtures.operator("0.2.0"));
      stage.awaitReason(ns, Reason.IN_SYNC, "1 pod waits to restart", "opens at");
      stage.apply(ns, closed + "\nlogging: {root: WARN}");
      stage.awaitReason(ns, Reason.IN_SYNC, "1 pod waits to restart");
      assertThat(stage.cluster(ns).status().pendingRestart().pods()).containsExactly(POD);

      stage.apply(ns, closed + "\nconfig: {num.partitions: 3}");
      stage.awaitReason(ns, Reason.WAITING_FOR_NODES, POD);
      stage.runPod(ns, Phase.RUNNING);
      stage.awaitReason(ns, Reason.IN_SYNC);
      assertThat(stage.cluster(ns).status().pendingRestart()).isNull();
    } finally {
      stage.restartOperator();
    }
    stage.awaitReason(ns, Reason.IN_SYNC, "1 pod waits to restart");
    stage.apply(
        ns,
        pool("")
            + "config: {num.partitions: 3}\n"
            + UpgradeFixtures.window(stage.clock.instant(), -1));
    stage.awaitReason(ns, Reason.WAITING_FOR_NODES, POD);
  }

  @Test
  void storageGrowsWhileKafkaIsDownAndNeverShrinks() {
    stage.apply(ns, pool(", storage: {size: 1Gi}"));
    stage.runPod(ns, Phase.DISK_FULL);
    stage.awaitReason(ns, Reason.DISK_FULL, POD, "storage.size");
    stage.apply(ns, pool(", storage: {size: 2Gi}"));
    patiently()
        .untilAsserted(
            () ->
                assertThat(
                        List.of(
                            stage.get(PersistentVolumeClaim.class, ns, CLAIM),
                            stage.statefulSet(ns).getSpec().getVolumeClaimTemplates().get(0)))
                    .allMatch(
                        claim ->
                            claim
                                .getSpec()
                                .getResources()
                                .getRequests()
                                .get("storage")
                                .equals(new Quantity("2Gi"))));
    stage.apply(ns, pool(", storage: {size: 1Gi}"));
    stage.awaitReason(ns, Reason.INVALID_SPEC, "cannot shrink");
  }

  @Test
  void whatDriftsIsPutBackUnlessPaused() {
    runningCluster();
    var wanted = stage.statefulSet(ns).getSpec();
    stage.apply(
        ns,
        pool("") + "config: {num.partitions: 3, log.index.interval.bytes: 8192}",
        Map.of(Annotations.PAUSED, "true"));
    stage.awaitReason(
        ns,
        Reason.PAUSED,
        "apply spec.config",
        "log.index.interval.bytes from its default to 8192");
    stage
        .client
        .resource(stage.statefulSet(ns))
        .patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\":{\"minReadySeconds\":9}}");
    stage
        .client
        .services()
        .inNamespace(ns)
        .withName("main-headless")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"spec\":{\"selector\":{\"stray\":\"label\"}}}");
    stage.client.configMaps().inNamespace(ns).withName("main-nodes").delete();
    stage.awaitReason(ns, Reason.PAUSED, "create ConfigMap main-nodes");
    assertThat(stage.statefulSet(ns).getSpec().getMinReadySeconds()).isEqualTo(9);
    var budgets = stage.client.policy().v1().podDisruptionBudget().inNamespace(ns);
    budgets.delete();
    patiently().until(() -> !budgets.list().getItems().isEmpty());

    stage.apply(ns, pool(""), Map.of(Annotations.PAUSED, "false"));
    stage.awaitReason(ns, Reason.IN_SYNC);
    assertThat(stage.statefulSet(ns).getSpec()).isEqualTo(wanted);
    assertThat(stage.get(Service.class, ns, "main-headless").getSpec().getSelector())
        .doesNotContainKey("stray");
    assertThat(stage.orders(ns).founder()).isNull();
    stage.awaitEvent(ns, "DriftCorrected", "StatefulSet");
  }

  @Test
  void certificatesAreRenewedWhilePausedAndWhileTheSpecIsRefused() {
    runningCluster();
    stage.apply(ns, pool("") + "config: {num.partitions: 3}", Map.of(Annotations.PAUSED, "true"));
    stage.awaitReason(ns, Reason.PAUSED);
    awaitRenewal();

    stage.apply(
        ns, pool("") + "certificates: {validity: soon}", Map.of(Annotations.PAUSED, "false"));
    stage.awaitReason(ns, Reason.INVALID_SPEC, "spec.certificates.validity");
    awaitRenewal();
  }

  private void awaitRenewal() {
    stage.clock.advance(Duration.ofDays(300));
    Instant later = stage.clock.instant().plus(Duration.ofDays(360));
    stage.poke(ns);
    Map.of("main-node-tls", "node.pem", "main-operator-tls", "tls.crt")
        .forEach(
            (secret, file) ->
                patiently()
                    .until(
                        () ->
                            Pem.certificates(
                                    Secrets.text(stage.get(Secret.class, ns, secret)).get(file))
                                .get(0)
                                .getNotAfter()
                                .toInstant()
                                .isAfter(later)));
  }

  @Test
  void anExternalClusterWithOfflinePartitionsIsNotReady() {
    stage.apply(ns, "external: {bootstrapServers: '" + kafka.bootstrapServers() + "'}");
    stage.awaitReason(ns, Reason.IN_SYNC);

    stage.countOffline(ns, 1);
    stage.awaitReason(ns, Reason.PARTITIONS_OFFLINE);
    stage.countOffline(ns, 0);
    stage.awaitReason(ns, Reason.IN_SYNC);
  }

  @Test
  void aPoolThatLeavesTheSpecGoesOnceTheScalerReleasesIt() {
    runningCluster();
    stage.apply(
        ns, pool("}, {name: extra, roles: [broker], replicas: 1, storage: {ephemeral: true}"));
    patiently()
        .untilAsserted(
            () ->
                assertThat(stage.cluster(ns).status().nodes())
                    .extracting(KafkaClusterStatus.Node::id)
                    .containsExactly(0, 1000));
    stage.apply(ns, pool(""));
    stage.awaitEvent(ns, "Removed the drained pool extra");
    stage.awaitReason(ns, Reason.IN_SYNC);
    patiently()
        .until(
            () ->
                stage.get(StatefulSet.class, ns, "main-extra") == null
                    && stage.get(ConfigMap.class, ns, "main-extra") == null);
  }

  @Test
  void aClusterAppliedAgainFindsItselfInItsClaims() {
    stage.applyWithKafkasId(ns, pool(", firstNodeId: 0"));
    stage.runPod(ns, Phase.RUNNING);
    stage.awaitReason(ns, Reason.IN_SYNC);
    stage.delete(ns);
    // As a restore by hand leaves them: with their annotations, and no labels.
    stage
        .client
        .persistentVolumeClaims()
        .inNamespace(ns)
        .resources()
        .forEach(
            claim ->
                claim.edit(
                    restored ->
                        restored.edit().editMetadata().withLabels(Map.of()).endMetadata().build()));
    stage.apply(ns, pool(""));
    assertThat(stage.orders(ns).clusterId()).isEqualTo(kafka.clusterId());
    assertThat(stage.orders(ns).founder()).isNull();
    stage.awaitEvent(ns, "Restored");
  }

  @Test
  void emptyVolumesMeanDataLostUntilThatIsAcknowledged() {
    runningCluster();
    stage.runPod(ns, Phase.EMPTY_VOLUME);
    stage.awaitReason(ns, Reason.DATA_LOST, kafka.clusterId());
    stage.apply(ns, pool("") + "logging: {}", Map.of(Annotations.ACKNOWLEDGE_LOSS, "another-id"));
    stage.awaitReason(ns, Reason.DATA_LOST);
    assertThat(stage.orders(ns).founder()).isNull();

    stage.apply(ns, pool(""), Map.of(Annotations.ACKNOWLEDGE_LOSS, kafka.clusterId()));
    patiently().until(() -> stage.get(Pod.class, ns, POD) == null);
    assertThat(stage.orders(ns).clusterId()).isNotEqualTo(kafka.clusterId());
    assertThat(stage.orders(ns).founder()).isZero();
  }

  @Test
  void anEphemeralClusterThatLostItsDataStartsOverByItself() {
    stage.applyWithKafkasId(ns, pool(", storage: {ephemeral: true}"));
    stage.runPod(ns, Phase.RUNNING);
    stage.awaitReason(ns, Reason.IN_SYNC);
    stage.runPod(ns, Phase.EMPTY_VOLUME);
    stage.awaitEvent(ns, kafka.clusterId() + " has lost its data");
    patiently().until(() -> stage.get(Pod.class, ns, POD) == null);
    assertThat(stage.orders(ns).founder()).isZero();
  }

  @Test
  void aBrokerGetsItsRackFromItsNodesLabel() {
    stage.apply(ns, pool("") + "rack: {topologyKey: example.com/rack}");
    stage.runPod(ns, Phase.WAITING_FOR_RACK);
    stage.awaitReason(ns, Reason.RACK_UNKNOWN, "worker", "example.com/rack");
    stage
        .client
        .nodes()
        .withName("worker")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\":{\"labels\":{\"example.com/rack\":\"r7\"}}}");
    stage.poke(ns);
    patiently()
        .untilAsserted(
            () -> assertThat(stage.cluster(ns).status().nodes().get(0).rack()).isEqualTo("r7"));
  }

  @Test
  void aRefusedSpecMakesNothingAndAnotherOwnersObjectIsLeftAlone() {
    stage.apply(ns, pool("") + "config: {log.dirs: /elsewhere}");
    stage.awaitReason(ns, Reason.INVALID_SPEC, "log.dirs");
    assertThat(stage.api.writes())
        .filteredOn(write -> write.contains(ns))
        .allMatch(write -> write.contains("/kafkaclusters") || write.contains("/events"));

    stage
        .client
        .resource(
            new ConfigMapBuilder()
                .withNewMetadata()
                .withNamespace(ns)
                .withName("main-nodes")
                .endMetadata()
                .addToData("theirs", "1")
                .build())
        .create();
    stage.apply(ns, pool(""));
    stage.awaitReason(ns, Reason.NAME_CONFLICT, "ConfigMap main-nodes");
    assertThat(stage.get(ConfigMap.class, ns, "main-nodes").getData()).containsOnlyKeys("theirs");
  }

  @Test
  void anExternalClusterIsOnlyDescribed() {
    stage.apply(ns, "external: {bootstrapServers: '" + kafka.bootstrapServers() + "'}");
    stage.awaitReason(ns, Reason.IN_SYNC);
    KafkaClusterStatus status = stage.cluster(ns).status();
    assertThat(status.clusterId()).isEqualTo(kafka.clusterId());
    assertThat(status.activeController()).isZero();
    assertThat(status.nodes())
        .containsExactly(
            new KafkaClusterStatus.Node(0, null, List.of(Pool.Role.BROKER), null, true, false));

    stage.apply(
        ns,
        "external: {bootstrapServers: '"
            + kafka.bootstrapServers()
            + "'}\ntopics: {gracePeriod: soon}");
    stage.awaitReason(ns, Reason.INVALID_SPEC, "spec.topics.gracePeriod");

    stage.apply(ns, "external: {bootstrapServers: 'gone.invalid:9092'}");
    stage.awaitReason(ns, Reason.CLUSTER_UNAVAILABLE, "spec.external");
    assertThat(stage.cluster(ns).status().nodes()).noneMatch(KafkaClusterStatus.Node::ready);
  }

  /** Returns the pod's uid. */
  @Test
  void aPodWhoseClaimWasDeletedIsNeitherRolledNorEvicted() {
    String pod = runningCluster();
    var claim =
        stage.client.persistentVolumeClaims().inNamespace(ns).withName(ClusterFixture.CLAIM);
    claim.unlock().accept(live -> live.addFinalizer("kubernetes.io/pvc-protection"));
    claim.delete();
    stage.awaitReason(ns, Reason.CLAIM_DELETED, ClusterFixture.CLAIM);

    stage.apply(ns, pool("") + "config: {num.partitions: 3}", Map.of(Annotations.RESTART, "now"));

    stage.awaitReason(ns, Reason.CLAIM_DELETED);
    patiently()
        .until(
            () ->
                Annotations.get(stage.get(Pod.class, ns, POD), "castellan.dev/restart-due")
                    != null);
    stage.apply(ns, pool("") + "config: {num.partitions: 4}", Map.of(Annotations.RESTART, "now"));
    stage.awaitReason(ns, Reason.CLAIM_DELETED);
    assertThat(stage.get(Pod.class, ns, POD).getMetadata().getUid()).isEqualTo(pod);
    assertThat(minAvailable()).isOne();
  }

  @ParameterizedTest
  @CsvSource({
    "400, NOT_ALLOWED",
    "403, NOT_ALLOWED",
    "409, API_SERVER_ERROR",
    "429, API_SERVER_ERROR",
    "500, API_SERVER_ERROR"
  })
  void aWriteThatKeepsFailingShowsInStatusAndTheBudgetStillFollows(int code, Reason reason) {
    runningCluster();
    stage.api.fail(request -> request.matches("(POST|PATCH) .*/" + ns + "/configmaps.*"), code);
    try {
      stage.client.configMaps().inNamespace(ns).delete();
      stage.awaitReason(ns, reason, MockApi.FAILURE);
      patiently().until(() -> minAvailable() == 0);

      stage.runPod(ns, Phase.STARTING);
      patiently().until(() -> minAvailable() == 1);
      stage.runPod(ns, Phase.RUNNING);
      patiently().until(() -> minAvailable() == 0);
    } finally {
      stage.api.fail(request -> false);
    }
    stage.awaitReason(ns, Reason.IN_SYNC);
  }

  @Test
  void noPodIsAddedThatTheBudgetDoesNotCount() {
    runningCluster();
    stage.api.fail(request -> request.matches("PATCH .*/poddisruptionbudgets/.*"), 400);
    try {
      stage.apply(
          ns,
          "pools: [{name: nodes, roles: [controller, broker], replicas: 2}, {name: more, roles: [broker], replicas: 2}]");
      stage.awaitReason(ns, Reason.NOT_ALLOWED, MockApi.FAILURE);

      assertThat(stage.get(StatefulSet.class, ns, "main-more")).isNull();
      assertThat(stage.statefulSet(ns).getSpec().getReplicas()).isOne();
    } finally {
      stage.api.fail(request -> false);
    }
    patiently()
        .until(() -> stage.get(StatefulSet.class, ns, "main-more") != null && minAvailable() == 4);
  }

  private int minAvailable() {
    return stage
        .get(PodDisruptionBudget.class, ns, "main-kafka")
        .getSpec()
        .getMinAvailable()
        .getIntVal();
  }

  private String runningCluster() {
    stage.applyWithKafkasId(ns, pool(""));
    stage.runPod(ns, Phase.RUNNING);
    stage.awaitReason(ns, Reason.IN_SYNC);
    return stage.get(Pod.class, ns, POD).getMetadata().getUid();
  }

  private static String setting(String key) throws Exception {
    return kafka.admin().describeConfigs(List.of(BROKER)).all().get().get(BROKER).get(key).value();
  }
}
