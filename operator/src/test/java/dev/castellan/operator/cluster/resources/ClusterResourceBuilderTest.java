package dev.castellan.operator.cluster.resources;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.ClusterPlan;
import dev.castellan.core.cluster.ClusterPlanner;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.access.NodeConnectionConfig;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.workload.NamespaceRules;
import io.fabric8.kubernetes.api.model.ContainerPortBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * After a deliberate change, renew the golden files with {@code -Dupdate}. A change to a pod
 * template restarts every user's pods when they upgrade the operator.
 */
class ClusterResourceBuilderTest {
  private static final KubernetesSerialization YAML = new KubernetesSerialization();
  static final NamespaceRules NO_RULES = new NamespaceRules(false, List.of());
  static final String THREE =
      "pools: [{name: nodes, roles: [controller, broker], replicas: 3%s}]\n";
  static final PersistedClusterState FOUNDED =
      plan(cluster(THREE.formatted("")), null).persisted().running("4.4");

  @Test
  void theDefaultClusterMatchesItsGoldenFile() throws IOException {
    assertGolden("default", THREE.formatted(""));
  }

  @Test
  void separatePoolsWithEveryOptionMatchTheirGoldenFile() throws IOException {
    assertGolden(
        "separate-pools",
        """
    version: 4.3.2
    rack: {topologyKey: example.com/rack}
    config: {num.partitions: 3, log.retention.ms: 1d}
    logging: {root: warn, kafka.server: DEBUG}
    pools:
      - {name: controllers, roles: [controller], replicas: 3, storage: {ephemeral: true}, resources: {limits: {memory: 768Mi}}}
      - name: brokers
        roles: [broker]
        replicas: 2
        storage: {size: 1Ti, className: fast}
        resources: {limits: {memory: 64Gi}}
        podTemplate:
          metadata: {labels: {team: data, castellan.dev/pool: mine}}
          spec:
            securityContext: {runAsUser: null}
            tolerations: [{key: kafka, operator: Exists}]
            containers:
              - {name: kafka, env: [{name: JAVA_TOOL_OPTIONS, value: -Xss512k}]}
              - {name: sidecar, image: example/sidecar}
    """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    config: {log.retention.ms: 1d, min.insync.replicas: 1} | false
    logging: {kafka: DEBUG}                                | false
    topics: {gracePeriod: 1h}                              | false
    tenants: [{namespaceSelector: {}}]                     | false
    config: {num.partitions: 3}                            | true
    image: example/broker:2                                | true
    rack: {topologyKey: zone}                              | true
    """)
  void onlyWhatNeedsARestartChangesThePodTemplate(String change, boolean restarts) {
    assertThat(
            !template(THREE.formatted("") + change, FOUNDED)
                .equals(template(THREE.formatted(""), FOUNDED)))
        .isEqualTo(restarts);
  }

  @ParameterizedTest
  @CsvSource({"false, false, false", "true, false, true", "true, true, false"})
  void metricsNameNoTopicsWhileTenantsCanReadThem(boolean tenants, boolean closed, boolean hidden) {
    KafkaCluster cluster =
        cluster(
            THREE.formatted("")
                + (tenants ? "tenants: [{namespaceSelector: {}}]\n" : "")
                + (closed ? "metricsAllowFrom: [{podSelector: {}}]" : ""));
    ClusterPlan plan = plan(cluster, null);
    Map<String, String> files =
        new ClusterResourceBuilder(cluster, TestOperator.SETTINGS)
            .pool(plan, plan.pools().get(0), access(plan), NO_RULES, null)
            .configMap()
            .getData();
    assertThat(files.containsKey(PodLayout.HIDE_TOPIC_NAMES)).isEqualTo(hidden);
  }

  @Test
  void foundingScalingAndGrowingRestartNothing() {
    assertThat(template(THREE.formatted(", storage: {size: 20Gi}").replace("3", "5"), FOUNDED))
        .isEqualTo(template(THREE.formatted(""), null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    {spec: {containers: [{name: kafka, enviroment: []}]}} | podTemplate.spec.containers.enviroment is no field
    {spec: {tolerations: all}}                            | podTemplate.spec.tolerations has the wrong type
    {spec: {containers: [{name: kafka, $patch: delete}]}} | removes the container kafka
    {spec: {$patch: delete}}                              | removes the container kafka
    {spec: {resources: {limits: {memory: lots}}}}         | no Kubernetes quantity
    """)
  void aMistakeInAPodTemplateIsRefusedByName(String podTemplate, String message) {
    assertThatThrownBy(() -> template(THREE.formatted(", podTemplate: " + podTemplate), null))
        .isInstanceOf(SpecRefusedException.class)
        .hasMessageContaining(message);
  }

  private static void assertGolden(String name, String spec) throws IOException {
    KafkaCluster cluster = cluster(spec);
    ClusterPlan plan = plan(cluster, null);
    ClusterResourceBuilder blueprint = new ClusterResourceBuilder(cluster, TestOperator.SETTINGS);
    Stream<HasMetadata> pools =
        plan.pools().stream()
            .map(pool -> blueprint.pool(plan, pool, access(plan), NO_RULES, cluster.spec().rack()))
            .flatMap(pool -> Stream.of(pool.configMap(), pool.statefulSet()));
    String rendered =
        Stream.concat(pools, Stream.of(blueprint.headlessService(plan.persisted())))
            .map(YAML::asYaml)
            .collect(Collectors.joining());
    Path golden = Path.of("src/test/resources/golden", name + ".yaml");
    if (System.getProperty("update") != null) {
      Files.createDirectories(golden.getParent());
      Files.writeString(golden, rendered);
    }
    assertThat(golden).hasContent(rendered);
  }

  private static PodTemplateSpec template(String spec, PersistedClusterState known) {
    return template(spec, known, NO_RULES);
  }

  static PodTemplateSpec template(String spec, PersistedClusterState known, NamespaceRules rules) {
    KafkaCluster cluster = cluster(spec);
    ClusterPlan plan = plan(cluster, known);
    return new ClusterResourceBuilder(cluster, TestOperator.SETTINGS)
        .pool(plan, plan.pools().get(0), access(plan), rules, cluster.spec().rack())
        .statefulSet()
        .getSpec()
        .getTemplate();
  }

  private static KafkaCluster cluster(String spec) {
    return YAML.unmarshal(
        "apiVersion: castellan.dev/v1\nkind: KafkaCluster\nmetadata: {name: main, namespace: kafka, uid: the-uid}\nspec:\n"
            + spec.indent(2),
        KafkaCluster.class);
  }

  private static ClusterPlan plan(KafkaCluster cluster, PersistedClusterState known) {
    return ClusterPlanner.plan(cluster, known, Map.of(), () -> "q1Sh-9_ISia_zwGINzRvyQ");
  }

  private static NodeConnectionConfig access(ClusterPlan plan) {
    return new NodeConnectionConfig(
        Map.of("controller.listener.names", "CONTROLLER"),
        plan.nodes().stream()
            .collect(
                Collectors.toMap(
                    ClusterNode::id, node -> Map.of("listeners", "those of " + node.pod()))),
        List.of(),
        List.of(),
        List.of(),
        List.of(new ContainerPortBuilder().withName("plain").withContainerPort(9092).build()),
        List.of(),
        "token",
        null);
  }
}
