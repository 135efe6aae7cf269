package dev.castellan.core.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.launch.NodeReport;
import dev.castellan.core.launch.NodeReport.Phase;
import dev.castellan.core.workload.KubernetesNode;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.ClusterNames;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeDiagnosisTest {
  private static final String SPEC =
      "pools: [{name: nodes, roles: [controller, broker], replicas: 2}]";
  private static final PersistedClusterState FACTS = ClusterPlannerTest.running(SPEC);

  private static NodeState node(int id, String podStatus, String claimPhase, NodeReport report) {
    Pod pod =
        new KubernetesSerialization()
            .unmarshal(
                "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nstatus: {" + podStatus + "}",
                Pod.class);
    PersistentVolumeClaim claim =
        new PersistentVolumeClaimBuilder()
            .withNewMetadata()
            .withName("data-main-nodes-" + id)
            .endMetadata()
            .withNewSpec()
            .withStorageClassName("fast")
            .endSpec()
            .withNewStatus()
            .withPhase(claimPhase)
            .endStatus()
            .build();
    return new NodeState(
        FACTS.nodes(new ClusterNames("kafka", "main")).get(id), pod, claim, report);
  }

  private static NodeState node(int id, Phase phase, int percentUsed) {
    return node(id, "", "Bound", new NodeReport(phase, 100, 100 - percentUsed));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
    conditions: [{type: PodScheduled, status: 'False', message: Insufficient memory}]             | Pending | POD_UNSCHEDULABLE | Insufficient memory
    conditions: [{type: PodScheduled, status: 'False', message: unbound PersistentVolumeClaims}]  | Pending | CLAIM_UNBOUND     | data-main-nodes-0 (storage class fast)
    conditions: [{type: PodScheduled, status: 'False', message: had volume node affinity conflict}] | Bound | POD_UNSCHEDULABLE | bring back or add a Node there
    containerStatuses: [{name: kafka, image: 'x:1', state: {waiting: {reason: ImagePullBackOff}}}] | Bound   | IMAGE_UNAVAILABLE | the image x:1
    initContainerStatuses: [{name: init, state: {waiting: {reason: CreateContainerConfigError, message: no secret}}}] | Bound | NODE_FAILING | init: no secret
    containerStatuses: [{name: kafka, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1, message: bad value}}}] | Bound | NODE_FAILING | code 1. bad value.
    containerStatuses: [{name: kafka, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]    | Bound   | NODE_FAILING      | out of memory
    containerStatuses: [{name: kafka, state: {terminated: {exitCode: 78, message: of node 7}}}]    | Bound   | VOLUME_REFUSED    | of node 7
    """)
  void aStuckPodIsExplained(String status, String claim, Reason reason, String words) {
    ReadyCondition fault =
        NodeDiagnosis.fault(FACTS, List.of(node(0, status, claim, null))).orElseThrow();
    assertThat(fault.reason()).isEqualTo(reason);
    assertThat(fault.message()).contains(words);
  }

  @Test
  void aNodeThatIsNotReadyOrDeletedIsNamedOnlyForAPodThatIsNotReady() {
    List<NodeState> nodes =
        List.of(
            node(0, "", "Bound", null),
            node(1, "conditions: [{type: Ready, status: 'True'}]", "Bound", null));
    var notReady = new KubernetesNode("a", KubernetesNode.State.NOT_READY, Map.of());

    assertThat(NodeDiagnosis.unavailableHosts(nodes, Map.of("main-nodes-1", notReady))).isEmpty();
    assertThat(
            NodeDiagnosis.unavailableHosts(nodes, Map.of("main-nodes-0", notReady))
                .orElseThrow()
                .message())
        .contains("Node a is NotReady, and holds main-nodes-0", "kubectl delete node a");
    assertThat(
            NodeDiagnosis.unavailableHosts(
                    nodes, Map.of("main-nodes-0", KubernetesNode.of("b", null)))
                .orElseThrow()
                .message())
        .contains("Node b was deleted");
  }

  @Test
  void aPodWhoseClaimHasJustBeenBoundIsOnlyWaitedFor() {
    assertThat(
            NodeDiagnosis.fault(
                FACTS,
                List.of(
                    node(
                        0,
                        "conditions: [{type: PodScheduled, status: 'False', message: pod has unbound immediate PersistentVolumeClaims}]",
                        "Bound",
                        null))))
        .isEmpty();
  }

  @Test
  void ofALogsEndOnlyTheLastErrorIsQuoted() {
    String status =
        "containerStatuses: [{name: kafka, state: {terminated: {exitCode: 1, message: \"t a.B.c(B.java:1)\\n12:00 ERROR log dirs failed\\n12:01 INFO bye\"}}}]";
    assertThat(
            NodeDiagnosis.fault(FACTS, List.of(node(0, status, "Bound", null)))
                .orElseThrow()
                .message())
        .contains("code 1. 12:00 ERROR log dirs failed. See");
  }

  @Test
  void aNodeThatStartsAgainAfterOneCrashIsOnlyWaitedFor() {
    List<NodeState> nodes =
        List.of(
            node(
                0,
                "containerStatuses: [{name: kafka, restartCount: 1, state: {running: {}}, lastState: {terminated: {exitCode: 137}}}]",
                "Bound",
                null));
    assertThat(NodeDiagnosis.fault(FACTS, nodes)).isEmpty();
    assertThat(NodeDiagnosis.waiting(nodes).orElseThrow().message())
        .isEqualTo("0 of 1 nodes are ready: main-nodes-0 is starting.");
  }

  @Test
  void dataIsLostOnlyWhenEveryControllerOfAFoundedClusterSaysItsVolumeIsEmpty() {
    NodeState empty = node(0, Phase.EMPTY_VOLUME, 0);
    List<NodeState> both = List.of(empty, node(1, Phase.EMPTY_VOLUME, 0));
    assertThat(NodeDiagnosis.fault(FACTS, both).orElseThrow().reason()).isEqualTo(Reason.DATA_LOST);
    assertThat(NodeDiagnosis.dataLost(FACTS, List.of(empty, node(1, "", "Bound", null)))).isFalse();
    assertThat(NodeDiagnosis.dataLost(ClusterPlannerTest.plan(SPEC, null).persisted(), both))
        .isFalse();
  }

  @Test
  void aFillingVolumeIsNamedBeforeItIsFull() {
    assertThat(NodeDiagnosis.diskPressure(List.of(node(0, Phase.RUNNING, 79)))).isEmpty();
    assertThat(
            NodeDiagnosis.diskPressure(
                    List.of(node(0, Phase.RUNNING, 79), node(1, Phase.RUNNING, 81)))
                .orElseThrow())
        .contains("main-nodes-1")
        .doesNotContain("main-nodes-0");
    assertThat(
            NodeDiagnosis.fault(FACTS, List.of(node(0, Phase.DISK_FULL, 100)))
                .orElseThrow()
                .reason())
        .isEqualTo(Reason.DISK_FULL);
  }
}
