package dev.castellan.operator.cluster.pools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.ClusterPlanner;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.resources.PoolResources;
import dev.castellan.operator.testing.MockApi;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodSpreaderTest {
  private static final String POD = "main-voters-0";
  private final MockApi api = new MockApi();

  @AfterEach
  void stop() throws Exception {
    api.close();
  }

  @Test
  void aPodWhoseVolumeCameAfterItsGateIsReplacedOnlyOnce() {
    api.client()
        .resource(
            parse(
                PersistentVolume.class,
                "metadata: {name: disk, labels: {topology.kubernetes.io/zone: a}}\nspec: {}"))
        .create();
    Pod late = api.client().resource(pod("{}")).create();
    new PodSpreader(api.client(), objects(late, Map.of())).openGates();
    assertThat(api.client().resource(late).get()).isNull();

    Pod gated =
        api.client().resource(pod("{schedulingGates: [{name: castellan.dev/spread}]}")).create();
    new PodSpreader(api.client(), objects(gated, Map.of())).openGates();
    Pod restricted =
        new PodBuilder(api.client().resource(gated).get())
            .withStatus(pod("{}").getStatus())
            .editSpec()
            .withSchedulingGates()
            .endSpec()
            .build();
    assertThat(restricted.getSpec().getAffinity().toString()).contains("values=[a]");
    new PodSpreader(api.client(), objects(restricted, Map.of())).openGates();
    assertThat(api.client().resource(gated).get()).isNotNull();
  }

  @Test
  void theGateOpensAlthoughTheOperatorMayNotReadVolumes() {
    Pod gated =
        api.client().resource(pod("{schedulingGates: [{name: castellan.dev/spread}]}")).create();
    api.fail(request -> request.contains("/persistentvolumes/"), 403);

    new PodSpreader(api.client(), objects(gated, Map.of())).openGates();

    assertThat(api.writes()).anyMatch(write -> write.startsWith("PATCH") && write.contains(POD));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    old  | {nodeName: labelled} | false
    old  | {nodeName: bare}     | true
    old  | {}                   | true
    zone | {}                   | false
    """)
  void controllersGetTheRuleOnceTheirNodesAreSeenToHaveTheLabel(
      String liveKey, String podSpec, boolean shutOut) {
    api.client().resource(parse(Node.class, "metadata: {name: bare}")).create();
    api.client()
        .resource(parse(Node.class, "metadata: {name: labelled, labels: {zone: a}}"))
        .create();
    KafkaCluster cluster =
        parse(
            KafkaCluster.class,
            """
            metadata: {name: main, namespace: kafka}
            spec: {pools: [{name: voters, roles: [controller], replicas: 1}, {name: brokers, roles: [broker], replicas: 1}]}
            """);
    ClusterPlan plan = ClusterPlanner.plan(cluster, null, Map.of(), () -> "id");
    ClusterResources objects = objects(pod(podSpec), Map.of("main-voters", statefulSet(liveKey)));
    var wanted = new PoolResources(plan.pools().get(0), new ConfigMap(), statefulSet("zone"));
    assertThat(
            new PodSpreader(api.client(), objects)
                .wouldShutOut(wanted, objects.states(plan.nodes(), Map.of())))
        .isEqualTo(shutOut);
  }

  private ClusterResources objects(Pod pod, Map<String, StatefulSet> sets) {
    var claim = parse(PersistentVolumeClaim.class, "spec: {volumeName: disk}");
    return new ClusterResources(
        sets, Map.of(), Map.of(POD, pod), Map.of("data-" + POD, claim), null);
  }

  private StatefulSet statefulSet(String key) {
    return parse(
        StatefulSet.class,
        "metadata: {name: main-voters}\nspec: {template: {metadata: {annotations: {castellan.dev/spread-key: %s}}}}"
            .formatted(key));
  }

  private Pod pod(String spec) {
    return parse(
        Pod.class,
        """
        metadata: {name: %s, namespace: kafka, annotations: {castellan.dev/spread-key: zone}}
        spec: %s
        status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}
        """
            .formatted(POD, spec));
  }

  private <T extends HasMetadata> T parse(Class<T> type, String yaml) {
    return api.client().getKubernetesSerialization().unmarshal(yaml, type);
  }
}
