package dev.castellan.operator.connect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.castellan.core.launch.PropertiesText;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.connect.MtlsConnectClients;
import dev.castellan.operator.kafka.guard.DeletedTopicNames;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.testing.Kube;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.SimulatedStatefulSets;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.UpgradeFixtures;
import dev.castellan.operator.workload.WorkloadOwner;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Calls the reconciler by hand, and plays the other controllers on the mock API server. */
class ConnectReconcilerTest {
  private static final String CLUSTER =
      "apiVersion: castellan.dev/v1\nkind: KafkaCluster\nmetadata: {name: main, namespace: kafka}\nspec: {tenants: [{namespaceSelector: {}}], %s}";
  private static final String CONNECT =
      "apiVersion: castellan.dev/v1\nkind: KafkaConnect\nmetadata: {name: etl, namespace: shop}\nspec: {cluster: {name: %s, namespace: kafka}, %s}";
  private static final String WORKERS = "etl-connect";
  private static final String SCRAM =
      "listeners: [{name: apps, port: 9093, authentication: scram-sha-512}]";

  private final MockApi api = new MockApi();
  private final KubernetesClient client = api.client();
  private final TestOperator operator = new TestOperator(api);
  private final DeletedTopicNames deleted = new DeletedTopicNames();
  private Duration ahead = Duration.ZERO;
  private OperatorSettings settings = TestOperator.SETTINGS;

  @AfterEach
  void stop() throws Exception {
    operator.close();
    api.close();
  }

  @Test
  void workersStartOnlyWithTheirTopicsAndLoginAndRollWhenTheirCredentialsChange() {
    cluster(SCRAM);
    connect("main", "");
    assertThat(reconcile().reason()).isEqualTo("Updating");
    assertThat(statefulSet()).isNull();
    login("first");
    answer(KafkaUser.class, "InSync");
    answer(KafkaTopic.class, "NameConflict");
    assertThat(reconcile().message())
        .contains("The KafkaTopic etl-connect-configs is not ready: As tested.");
    assertThat(statefulSet()).isNull();

    answer(KafkaTopic.class, "InSync");
    reconcile();
    String first = WorkerRoller.revision(statefulSet());
    reconcile();
    assertThat(WorkerRoller.revision(statefulSet())).isEqualTo(first);
    assertThat(statefulSet().toString()).doesNotContain("password=first");

    login("second");
    reconcile();
    String second = WorkerRoller.revision(statefulSet());
    assertThat(second).isNotEqualTo(first);
    assertThat(clientSettings()).containsEntry("password", "second");

    ahead = Duration.ofDays(250);
    reconcile();
    assertThat(WorkerRoller.revision(statefulSet()))
        .as("with a renewed certificate")
        .isNotEqualTo(second);
  }

  @Test
  void aLostTopicHoldsTheRoll() {
    running("listeners: [{name: apps, port: 9092}]", "");
    assertThat(client.resources(KafkaUser.class).inNamespace("shop").list().getItems()).isEmpty();
    client
        .resource(
            new PodBuilder()
                .withNewMetadata()
                .withNamespace("shop")
                .withName(WORKERS + "-0")
                .withLabels(Labels.ofConnect("etl"))
                .endMetadata()
                .build())
        .create();
    client
        .resource(statefulSet())
        .editStatus(
            set ->
                new StatefulSetBuilder(set)
                    .withNewStatus()
                    .withObservedGeneration(set.getMetadata().getGeneration())
                    .endStatus()
                    .build());
    answer(KafkaTopic.class, "TopicLost");
    assertThat(reconcile().reason()).isEqualTo("TopicLost");
    assertThat(client.pods().inNamespace("shop").list().getItems()).hasSize(1);
    answer(KafkaTopic.class, "InSync");
    assertThat(reconcile().reason()).isEqualTo("Rolling");
    assertThat(client.pods().inNamespace("shop").list().getItems()).isEmpty();
  }

  @Test
  void aTenantOfAnExternalClusterBringsItsOwnLogin() {
    api.putSecret("kafka", "admin", Map.of("username", "operator", "password", "all-powerful"));
    api.putSecret("shop", "own", Map.of("username", "etl", "password", "modest"));
    running("external: {bootstrapServers: 'old:9092', clientSecret: admin}", "clientSecret: own");
    assertThat(clientSettings()).containsEntry("bootstrap.servers", "old:9092");
    assertThat(clientSettings().get("sasl.jaas.config")).contains("modest");
    connect("main", "");
    assertThat(reconcile().message()).contains("spec.clientSecret is missing");
    assertThat(clientSettings().toString()).doesNotContain("all-powerful");
    connect("other", "");
    client.configMaps().inNamespace("shop").withName(WORKERS).delete();
    assertThat(reconcile().message()).contains("spec.cluster changed", "kafka/main");
    assertThat(client.configMaps().inNamespace("shop").withName(WORKERS).get().getData())
        .as("kept current under a refused spec")
        .containsEntry("deleted-topics", "gone");
  }

  @Test
  void thePodTemplateKeepsTheHeapLimitAndGetsNoRequestAboveItsOwnLimit() {
    running(
        "listeners: [{name: apps, port: 9092}]",
        "podTemplate: {spec: {containers: [{name: connect, resources: {limits: {memory: 800Mi}}, env: [{name: JAVA_TOOL_OPTIONS, value: -Da=b}]}]}}");
    Container worker = statefulSet().getSpec().getTemplate().getSpec().getContainers().get(0);
    assertThat(worker.getResources().getRequests()).containsOnlyKeys("cpu");
    assertThat(worker.getEnv())
        .contains(
            new EnvVar(
                "JAVA_TOOL_OPTIONS",
                "-XX:+ExitOnOutOfMemoryError -XX:MaxRAMPercentage=50 -Da=b",
                null));
  }

  @Test
  void aNewOperatorWaitsForTheWindow() {
    running(
        "listeners: [{name: apps, port: 9092}], "
            + UpgradeFixtures.window(operator.kube().clock().instant(), 6),
        "");
    var statefulSets = new SimulatedStatefulSets(client);
    statefulSets.createPod(statefulSets.observe(statefulSet()), 0, true, true);

    settings = UpgradeFixtures.operator("0.2.0");
    reconcile();
    statefulSets.observe(statefulSet());
    Condition waiting = reconcile();
    assertThat(waiting.holds()).isTrue();
    assertThat(waiting.message()).contains("1 pod waits to restart", "opens at");

    ahead = Duration.ofHours(7);
    assertThat(reconcile().reason()).isEqualTo("Rolling");
    assertThat(client.pods().inNamespace("shop").list().getItems()).isEmpty();
  }

  @Test
  void renewedCertificatesWaitForTheWindowAndARotatedOneDoesNot() {
    Instant now = operator.kube().clock().instant();
    Duration year = Duration.ofDays(365);
    var ca = CertificateAuthority.create("clients", now, year.multipliedBy(10));
    running(SCRAM + ", " + UpgradeFixtures.window(now, 6), "");
    answer(KafkaUser.class, "InSync");
    String first = revisionWith(ca.issue(CertificateSubject.user("etl", "a"), now, year));

    ahead = Duration.ofDays(250);
    CertificateAndKey renewed =
        ca.issue(CertificateSubject.user("etl", "a"), now.plus(ahead), year);
    assertThat(revisionWith(renewed)).isEqualTo(first);
    ahead = ahead.plusHours(7);
    String second = revisionWith(renewed);
    assertThat(second).isNotEqualTo(first);
    assertThat(clientSettings()).containsEntry("ssl.keystore.key", Pem.of(renewed.key()));

    ahead = Duration.ofDays(500);
    assertThat(revisionWith(renewed)).isEqualTo(second);
    assertThat(revisionWith(ca.issue(CertificateSubject.user("etl", "b"), now.plus(ahead), year)))
        .isNotEqualTo(second);
  }

  private String revisionWith(CertificateAndKey login) {
    loginWith(
        PropertiesText.write(
            Map.of(
                "ssl.keystore.key", Pem.of(login.key()),
                "ssl.keystore.certificate.chain", Pem.of(login.chain()))));
    reconcile();
    return WorkerRoller.revision(statefulSet());
  }

  private void running(String clusterSpec, String spec) {
    cluster(clusterSpec);
    connect("main", spec);
    reconcile();
    answer(KafkaTopic.class, "InSync");
    reconcile();
  }

  private void cluster(String spec) {
    api.createNamespace("shop", Map.of());
    KafkaCluster cluster = api.apply(KafkaCluster.class, CLUSTER.formatted(spec));
    cluster.setStatus(
        client
            .getKubernetesSerialization()
            .unmarshal(
                "nodes: [{roles: [broker]}]\nlisteners: [{name: apps, bootstrapServers: 'main:9093'}]",
                KafkaClusterStatus.class));
    client.resource(cluster).updateStatus();
    deleted.set(cluster, List.of("gone"));
    await()
        .atMost(Duration.ofMinutes(1))
        .pollDelay(Duration.ZERO)
        .until(
            () ->
                operator.kube().clusters().all().stream()
                    .anyMatch(seen -> seen.getStatus() != null));
  }

  private void connect(String cluster, String spec) {
    api.apply(KafkaConnect.class, CONNECT.formatted(cluster, spec));
  }

  private void login(String password) {
    loginWith("password=" + password);
  }

  private void loginWith(String properties) {
    KafkaUser user = client.resources(KafkaUser.class).inNamespace("shop").withName(WORKERS).get();
    client
        .resource(
            new SecretBuilder()
                .withNewMetadata()
                .withNamespace("shop")
                .withName(WORKERS)
                .withOwnerReferences(WorkloadOwner.referenceTo(user))
                .endMetadata()
                .withData(Secrets.data(Map.of("client.properties", properties)))
                .build())
        .createOr(secret -> secret.update());
  }

  /** Gives each resource of a kind this reason. */
  private <T extends HasMetadata> void answer(Class<T> kind, String reason) {
    for (T resource : client.resources(kind).inNamespace("shop").list().getItems()) {
      var ready =
          new Condition(
              Condition.READY,
              reason.equals("InSync") ? "True" : "False",
              reason,
              "As tested.",
              "",
              resource.getMetadata().getGeneration());
      client
          .resource(resource)
          .subresource("status")
          .patch(
              PatchContext.of(PatchType.JSON),
              client
                  .getKubernetesSerialization()
                  .asJson(
                      List.of(
                          Map.of(
                              "op",
                              "add",
                              "path",
                              "/status",
                              "value",
                              Map.of("conditions", List.of(ready))))));
    }
  }

  private Condition reconcile() {
    Kube kube = operator.kube();
    Clock clock = Clock.offset(kube.clock(), ahead);
    KafkaConnect connect =
        client.resources(KafkaConnect.class).inNamespace("shop").withName("etl").get();
    new ConnectReconciler(
            kube.client(),
            settings,
            clock,
            kube.meters(),
            kube.leadership(),
            kube.clusters(),
            kube.namespaces(),
            kube.status(),
            kube.events(),
            new MtlsConnectClients(kube.client(), clock),
            deleted)
        .reconcile(connect, 0);
    return Condition.find(kube.status().latest(connect).conditions(), Condition.READY)
        .orElseThrow();
  }

  private StatefulSet statefulSet() {
    return client.apps().statefulSets().inNamespace("shop").withName(WORKERS).get();
  }

  private Map<String, String> clientSettings() {
    return PropertiesText.read(
        Secrets.text(client.secrets().inNamespace("shop").withName(WORKERS + "-worker").get())
            .get("client.properties"));
  }
}
