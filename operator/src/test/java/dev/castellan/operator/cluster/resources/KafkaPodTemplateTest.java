package dev.castellan.operator.cluster.resources;

import static dev.castellan.operator.cluster.resources.ClusterResourceBuilderTest.FOUNDED;
import static dev.castellan.operator.cluster.resources.ClusterResourceBuilderTest.NO_RULES;
import static dev.castellan.operator.cluster.resources.ClusterResourceBuilderTest.THREE;
import static dev.castellan.operator.cluster.resources.ClusterResourceBuilderTest.template;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.crds.Labels;
import dev.castellan.operator.workload.NamespaceRules;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerPort;
import io.fabric8.kubernetes.api.model.LimitRangeItemBuilder;
import io.fabric8.kubernetes.api.model.PodSecurityContext;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Quantity;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaPodTemplateTest {
  private static final String RACK = "rack: {topologyKey: zone}";

  @ParameterizedTest
  @CsvSource({"false, 1000", "true,"})
  void idsAreFixedOnlyWhereTheNamespaceHasNoRange(boolean range, Long id) {
    PodSecurityContext context =
        template(pool("resources: {}"), null, new NamespaceRules(range, List.of()))
            .getSpec()
            .getSecurityContext();
    assertThat(context.getRunAsUser()).isEqualTo(id);
    assertThat(context.getRunAsGroup()).isEqualTo(id);
    assertThat(context.getFsGroup()).isEqualTo(id);
  }

  @ParameterizedTest
  @CsvSource({"topology.kubernetes.io/zone, Ignore", "kubernetes.io/hostname, Honor"})
  void onlyAZoneIsWaitedForWhileItIsTainted(String key, String policy) {
    PodSpec pod =
        template(THREE.formatted("") + "rack: {topologyKey: " + key + "}", null, NO_RULES)
            .getSpec();
    assertThat(pod.getTopologySpreadConstraints().get(0).getNodeTaintsPolicy()).isEqualTo(policy);
  }

  @Test
  void aPodTemplateRemovesScalarsObjectsAndItemsWhetherOrNotTheyAreThere() {
    PodTemplateSpec pod =
        template(
            pool(
                """
                podTemplate: {
                  metadata: {labels: {sidecar.istio.io/inject: "true", istio.io/dataplane-mode: {$patch: delete}}},
                  spec: {
                    securityContext: {fsGroup: {$patch: delete}, runAsUser: {$patch: delete}, fsGroupChangePolicy: null},
                    affinity: {$patch: delete},
                    nodeSelector: {absent: {$patch: delete}},
                    initContainers: [{name: absent, $patch: delete}],
                    containers: [{name: kafka, ports: [{name: metrics, $patch: delete}]}]}}
                """),
            null,
            NO_RULES);
    assertThat(pod.getMetadata().getLabels())
        .containsEntry("sidecar.istio.io/inject", "true")
        .doesNotContainKey("istio.io/dataplane-mode");
    PodSpec spec = pod.getSpec();
    assertThat(spec.getSecurityContext().getFsGroup()).isNull();
    assertThat(spec.getSecurityContext().getFsGroupChangePolicy()).isNull();
    assertThat(spec.getSecurityContext().getRunAsNonRoot()).isTrue();
    assertThat(spec.getAffinity()).isNull();
    assertThat(spec.getNodeSelector()).isEmpty();
    assertThat(spec.getInitContainers()).isEmpty();
    assertThat(kafka(pod).getPorts())
        .extracting(ContainerPort::getName)
        .contains("health")
        .doesNotContain("metrics");
  }

  @Test
  void votersMustSpreadInWhateverOrderTheRolesAreGiven() {
    String spec = THREE.formatted("").replace("controller, broker", "broker, controller") + RACK;
    PodSpec pod = template(spec, null, NO_RULES).getSpec();
    assertThat(pod.getTopologySpreadConstraints())
        .filteredOn(rule -> rule.getWhenUnsatisfiable().equals("DoNotSchedule"))
        .singleElement()
        .satisfies(
            rule ->
                assertThat(rule.getLabelSelector().getMatchLabels())
                    .containsKey(Labels.CONTROLLER));
    assertThat(pod.getSchedulingGates()).hasSize(1);
  }

  @Test
  void aUsersOwnSpreadingIsLeftToTheScheduler() {
    PodTemplateSpec pod =
        template(
            pool("podTemplate: {spec: {topologySpreadConstraints: []}}") + RACK, null, NO_RULES);
    assertThat(pod.getSpec().getSchedulingGates()).isEmpty();
    assertThat(pod.getMetadata().getAnnotations()).doesNotContainKey(PodAnnotations.SPREAD_KEY);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    resources: {}                                             |       | {cpu=250m, memory=1Gi}
    resources: {requests: {cpu: 2}}                           |       | {cpu=2, memory=1Gi}
    resources: {limits: {memory: 800Mi}}                      |       | {cpu=250m}
    podTemplate: {spec: {resources: {limits: {cpu: 100m}}}}   |       | {memory=1Gi}
    resources: {}                                             | 800Mi | {cpu=250m}
    """)
  void defaultRequestsContradictNoLimit(String field, String limitRange, String requests) {
    Container kafka = kafka(template(pool(field), null, limitRange(limitRange)));
    assertThat(new TreeMap<>(kafka.getResources().getRequests())).hasToString(requests);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    resources: {limits: {memory: 512Mi}}                                                     |       | its resources
    podTemplate: {spec: {containers: [{name: kafka, resources: {limits: {memory: 512Mi}}}]}} |       | podTemplate
    resources: {}                                                                            | 512Mi | LimitRange
    """)
  void aSmallLimitIsRefusedOnlyForANewPool(String field, String limitRange, String source) {
    assertThatThrownBy(() -> template(pool(field), null, limitRange(limitRange)))
        .isInstanceOf(SpecRefusedException.class)
        .hasMessageContainingAll("spec.pools[nodes]", "512Mi", source, "768Mi");
    assertThat(template(pool(field), FOUNDED, limitRange(limitRange))).isNotNull();
  }

  /** MaxRAM stands for the memory that the JVM finds: the container's limit, or else the Node's. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    {}                        |     | 64g | OTHER             | none                           | 1024  | UseG1GC = true
    {}                        |     | 1g  | OTHER             | none                           | 512   | UseG1GC = true
    {requests: {memory: 4Gi}} |     | 64g | OTHER             | none                           | 2048  | UseG1GC = true
    {}                        | 8Gi | 8g  | OTHER             | none                           | 4096  | UseG1GC = true
    {limits: {memory: 768Mi}} |     | 768m | OTHER            | none                           | 384   | UseG1GC = true
    {limits: {memory: 64Gi}}  |     | 64g | OTHER             | none                           | 6144  | UseG1GC = true
    {limits: {memory: 16Gi}}  |     | 16g | JAVA_TOOL_OPTIONS | -XX:MaxRAMPercentage=75        | 12288 | UseG1GC = true
    {}                        |     |     | JAVA_TOOL_OPTIONS | -XX:MaxRAMPercentage=75        | 1536  | UseG1GC = true
    {}                        |     | 64g | JAVA_TOOL_OPTIONS | -Xmx3g -XX:+UseParallelGC      | 3072  | UseParallelGC = true
    {}                        |     | 64g | JDK_JAVA_OPTIONS  | -XX:+UseSerialGC -Xms2g -Xmx2g | 2048  | UseSerialGC = true
    {}                        |     | 64g | JDK_JAVA_OPTIONS  | -Xss512k                       | 1024  | ExitOnOutOfMemoryError = true
    {}                        |     | 64g | _JAVA_OPTIONS     | -Xss512k                       | 1024  | Tier4CompileThreshold = 150000
    {}                        |     | 64g | JAVA_TOOL_OPTIONS | -XX:Tier4CompileThreshold=15001 | 1024 | Tier4CompileThreshold = 15001
    """)
  void aRealJvmOnOneCpuFollowsTheLimitAndThenTheUser(
      String resources,
      String limitRange,
      String found,
      String variable,
      String options,
      long heapMib,
      String flag,
      @TempDir Path folder)
      throws IOException {
    PodTemplateSpec pod =
        template(
            pool(
                "resources: %s, podTemplate: {spec: {containers: [{name: kafka, env: [{name: %s, value: '%s'}]}]}}"
                    .formatted(resources, variable, options)),
            null,
            limitRange(limitRange));
    Files.writeString(
        folder.resolve(JvmFlags.FILE),
        pod.getMetadata().getAnnotations().get(PodAnnotations.JVM_FLAGS));
    ProcessBuilder java =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                found == null ? "-Dunlimited" : "-XX:MaxRAM=" + found,
                "-XX:ActiveProcessorCount=1",
                "-XX:+PrintFlagsFinal",
                "-version")
            .redirectErrorStream(true);
    java.environment().clear();
    kafka(pod).getEnv().stream()
        .filter(env -> env.getValue() != null)
        .forEach(
            env ->
                java.environment()
                    .put(
                        env.getName(),
                        env.getValue().replace(PodLayout.POD_DIR, folder.toString())));
    String printed =
        new String(java.start().getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(printed.replaceAll(" +", " "))
        .contains(" MaxHeapSize = " + (heapMib << 20) + " ", " " + flag + " ");
  }

  private static String pool(String fields) {
    return THREE.formatted(", " + fields.replace('\n', ' '));
  }

  private static Container kafka(PodTemplateSpec pod) {
    return pod.getSpec().getContainers().get(0);
  }

  private static NamespaceRules limitRange(String memory) {
    return memory == null
        ? NO_RULES
        : new NamespaceRules(
            false,
            List.of(
                new LimitRangeItemBuilder().addToDefault("memory", new Quantity(memory)).build()));
  }
}
