package dev.castellan.operator.backup;

import static dev.castellan.operator.backup.BackupRig.NAMESPACE;
import static dev.castellan.operator.backup.BackupRig.STORE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.core.backup.BackupJson;
import dev.castellan.core.backup.BackupPod;
import dev.castellan.core.backup.CatalogEntry;
import dev.castellan.core.backup.Gap;
import dev.castellan.core.backup.WorkerApi;
import dev.castellan.core.backup.WorkerSettings;
import dev.castellan.core.launch.PropertiesText;
import dev.castellan.core.marker.BackupClients;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.StoredMarker;
import dev.castellan.core.report.BackupReport;
import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Labels;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.BackupStatus;
import dev.castellan.operator.kafka.BackupStore;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kubernetes.BackupProvisioner;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.testing.SimulatedStatefulSets;
import dev.castellan.operator.testing.UpgradeFixtures;
import dev.castellan.operator.workload.MergePatches;
import io.fabric8.kubernetes.api.model.KeyToPath;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkersTest {
  private static final String NAME = "main-backup";

  private final BackupRig rig = new BackupRig();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final WorkerClient workers = new WorkerClient(rig.pods, threads);
  private final WorkerReconciler reconciler =
      new WorkerReconciler(rig.writer, rig.pods, rig.kube.status());
  private final AtomicReference<Object> answer = new AtomicReference<>();

  @AfterEach
  void stop() throws Exception {
    threads.shutdownNow();
    rig.close();
  }

  @Test
  void workersRestartOnlyForNewCredentialsOrARenewedCertificate() {
    assertThat(apply("workers: 2")).isEmpty();
    assertThat(statefulSet().getSpec().getReplicas()).isEqualTo(2);
    assertThat(template().getMetadata().getLabels()).doesNotContainKey(Labels.CLUSTER);
    assertThat(template().getSpec().getVolumes().get(1).getSecret().getItems())
        .extracting(KeyToPath::getKey)
        .contains(BackupPod.KAFKA)
        .doesNotContain("operator.key");
    assertThat(files()).containsEntry(BackupPod.ACCESS_KEY_ID, "id");
    assertThat(
            Pem.certificates(kafka().get("ssl.keystore.certificate.chain"))
                .get(0)
                .getSubjectX500Principal()
                .getName())
        .isEqualTo("CN=" + BackupClients.WORKER);

    String first = revision();
    List<String> writes = rig.api.writes();
    assertThat(reconcile()).isEmpty();
    assertThat(rig.api.writes()).isEqualTo(writes);

    rig.credentials("second");
    reconcile();
    String second = revision();
    assertThat(second).isNotEqualTo(first);
    assertThat(files()).containsEntry(BackupPod.SECRET_ACCESS_KEY, "second");

    // Also while the spec is refused.
    assertThat(apply("maxLag: soon").orElseThrow().ready().message())
        .contains("spec.backup.maxLag");
    assertThat(revision()).isEqualTo(second);
    rig.clock.advance(Duration.ofDays(250));
    reconcile();
    assertThat(revision()).isNotEqualTo(second);
    assertThat(statefulSet().getSpec().getReplicas()).isEqualTo(2);
  }

  @Test
  void aShorterRetentionWaitsForApprovalAlsoAfterTheBackupWasOff() {
    apply("retention: 30d");
    BackupProvisioner.Refusal refusal = apply("retention: 1d, workers: 3").orElseThrow();
    assertThat(refusal.ready().reason()).isEqualTo(Reason.CHANGE_NEEDS_APPROVAL);
    assertThat(refusal.ready().message()).contains("spec.backup.retention goes from 30d to 1d");
    assertThat(retention()).isEqualTo(Duration.ofDays(30));
    assertThat(statefulSet().getSpec().getReplicas()).isEqualTo(1);

    reporter().report(rig.cluster());
    BackupRig.until(() -> rig.cluster().status().backup() != null);
    rig.cluster("");
    reconcile();
    assertThat(statefulSet()).isNull();
    assertThat(files()).isEmpty();
    BackupRig.until(() -> rig.cluster().status().backup() == null);
    assertThat(apply("retention: 1d").orElseThrow().pending()).isEqualTo(refusal.pending());

    MergePatches.annotate(
        rig.client, rig.cluster(), Map.of(Annotations.APPROVE_CHANGE, refusal.pending().id()));
    assertThat(reconcile()).isEmpty();
    assertThat(retention()).isEqualTo(Duration.ofDays(1));
    assertThat(apply("retention: 30d")).isEmpty();
    assertThat(apply("retention: 1d")).as("an approval counts once").isPresent();
  }

  @Test
  void aRefusedOrPausedSpecChangesNothing() {
    rig.api.putSecret(NAMESPACE, "s3", Map.of("AWS_ACCESS_KEY_ID", "id"));
    assertThat(apply("").orElseThrow().ready().message())
        .contains("spec.backup.credentialsSecret has no AWS_SECRET_ACCESS_KEY");
    rig.credentials("first");
    assertThat(apply("podTemplate: {spec: {nodeSelecter: {a: b}}}").orElseThrow().ready().message())
        .contains("spec.backup.podTemplate.spec.nodeSelecter");
    assertThat(files()).isEmpty();
    assertThat(statefulSet()).isNull();

    apply("");
    rig.api.fail(request -> request.contains("/statefulsets/"));
    assertThat(List.of(reconcile(), reconcile()))
        .as("an error that may pass")
        .allMatch(Optional::isEmpty);
    assertThat(reconcile().orElseThrow().ready().reason()).isEqualTo(Reason.API_SERVER_ERROR);
    rig.api.fail(request -> false);

    MergePatches.annotate(rig.client, rig.cluster(), Map.of(Annotations.PAUSED, "true"));
    String before = revision();
    apply("exclude: ['*']");
    assertThat(revision()).isEqualTo(before);
  }

  @Test
  void workersOfAnExternalClusterUseItsCredentials() {
    rig.api.putSecret(NAMESPACE, "login", Map.of("username", "operator", "password", "secret"));
    rig.cluster(
        "external: {bootstrapServers: 'old:9092', clientSecret: login}, backup: {"
            + STORE
            + ", resources: {limits: {memory: 300Mi}}}");
    assertThat(reconcile()).isEmpty();
    assertThat(kafka())
        .containsEntry("bootstrap.servers", "old:9092")
        .containsEntry("security.protocol", "SASL_SSL");
    assertThat(template().getSpec().getContainers().get(0).getResources().getRequests())
        .containsOnlyKeys("cpu");
  }

  @Test
  void workersOfAnExternalClusterAreToldOfSuspendedRetentionOnce() throws IOException {
    rig.cluster("external: {bootstrapServers: 'old:9092'}, backup: {" + STORE + "}");
    assertThat(reconcile()).isEmpty();
    List<WorkerApi.StateRequest> requests = new CopyOnWriteArrayList<>();
    rig.startPod(
        workload(),
        template(),
        workload(),
        request -> {
          requests.add(BackupJson.read(request, WorkerApi.StateRequest.class));
          return WorkerApi.State.of(List.of());
        });
    var markers = new MarkerCaches(rig.client, rig.kube.clusters(), null);
    BackupStatusReporter reporter = reporter(markers);
    reporter.report(rig.cluster());

    MarkerCache cache = markers.of(rig.cluster());
    cache.put(
        List.of(
            new Marker.SuspendedRetention("orders", "id", Map.of(), null, rig.clock.instant())));
    StoredMarker stored = cache.current().records().get(0);
    reporter.report(rig.cluster());
    reporter.report(rig.cluster());

    var marker = new WorkerApi.MarkerText(stored.resourceName(), stored.principal());
    assertThat(requests)
        .extracting(WorkerApi.StateRequest::external)
        .containsExactly(
            new WorkerApi.ExternalTopics(Map.of(), Set.of()),
            new WorkerApi.ExternalTopics(Map.of(), Set.of(marker)),
            null);
  }

  @Test
  void backedUpFollowsTheWorkersAndAgesWithoutThem() throws IOException {
    apply("");
    BackupStatusReporter reporter = reporter();
    assertThat(report(reporter).reason()).isEqualTo("WorkersUnavailable");

    startWorker();
    answer.set(WorkerApi.State.of(List.of("The store refuses the key.")));
    assertThat(report(reporter))
        .extracting(Condition::reason, Condition::holds)
        .containsExactly("BackupFailing", false);

    Instant until = rig.clock.instant().truncatedTo(ChronoUnit.SECONDS);
    var gap = new WorkerApi.TopicGap("orders", new Gap(1, 10, 30, until));
    answer.set(new WorkerApi.State(until, List.of(), 0, 1, 100, List.of(gap), 20, List.of()));

    assertThat(report(reporter).message()).contains("gaps of 20 offsets");
    BackupRig.until(
        () ->
            rig.api.events(NAMESPACE, "main").toString().contains("orders-1 from offset 10 to 29"));

    rig.stopPods(workload());
    rig.clock.advance(Duration.ofMinutes(10));
    assertThat(report(reporter))
        .extracting(Condition::reason, Condition::holds)
        .containsExactly("WorkersUnavailable", false);
    assertThat(rig.kube.status().latest(rig.cluster()).backup())
        .isEqualTo(
            new BackupStatus(
                "s3://bucket/kafka",
                until.toString(),
                List.of(new BackupStatus.Gap("orders", 1, 10, 30))));
    assertThat(rig.kube.meters().get("castellan.backup.lag.seconds").gauge().value())
        .isGreaterThanOrEqualTo(600);
    reporter.close();
    assertThat(rig.kube.meters().scrape()).doesNotContain("castellan_backup");
  }

  @Test
  void aTopicCountsAsHeldOnlyIfThisClustersWorkerSaysSo() throws IOException {
    apply("");
    List<BackupStore.TopicEnds> topics =
        Stream.of("held", "behind", "unmentioned")
            .map(name -> new BackupStore.TopicEnds(name, name, Map.of(0, 5L)))
            .toList();
    assertThatThrownBy(workers.missing(rig.cluster(), topics)::join)
        .hasMessageContaining("main-backup-0 does not run");

    startWorker();
    answer.set(
        new WorkerApi.Outcomes(
            Map.of(
                "held",
                WorkerApi.Outcome.DONE,
                "behind",
                WorkerApi.Outcome.waiting("It lacks 3."))));
    assertThat(workers.missing(rig.cluster(), topics).join())
        .containsOnlyKeys("behind", "unmentioned");
    assertThatThrownBy(workers.erase(rig.cluster(), "behind")::join)
        .hasMessageContaining("It lacks 3.");

    var incomplete =
        new CatalogEntry(
            "one", "kafka/main", "new", "id", null, 1, Instant.EPOCH, null, null, 5, 50, List.of());
    answer.set(new WorkerApi.Catalog(List.of(incomplete), List.of()));
    assertThat(workers.catalog(rig.cluster()).join().archives())
        .as("so that it can be restored and erased")
        .extracting(BackupReport.Archive::topic)
        .containsExactly("new");

    // Another workload's pod has taken the address.
    rig.stopPods(workload());
    var other =
        new BackupWorkload(
            rig.cluster(), "other", BackupPod.WORKER, Map.of(), CertificateSubject.BACKUP);
    rig.writer
        .secret(
            other,
            rig.cluster().spec().backup(),
            "spec",
            Map.of(),
            DeferredRestarts.none(rig.clock.instant()))
        .write()
        .run();
    rig.startPod(workload(), template(), other, request -> answer.get());
    assertThatThrownBy(workers.missing(rig.cluster(), topics)::join)
        .hasMessageContaining("does not answer");
  }

  @Test
  void aNewOperatorAndARenewalWaitForTheWindowAndNewCredentialsDoNot() {
    rig.cluster("backup: {" + STORE + "}, " + UpgradeFixtures.window(rig.clock.instant(), 6));
    reconcile();
    var statefulSets = new SimulatedStatefulSets(rig.client);
    statefulSets.createPod(statefulSets.observe(statefulSet()), 0, true, true);
    var upgraded =
        new WorkerReconciler(
            new WorkloadWriter(
                rig.kube.client(),
                rig.kube.events(),
                UpgradeFixtures.operator("0.2.0"),
                ClusterEndpoints.IN_CLUSTER,
                rig.clock),
            rig.pods,
            rig.kube.status());

    for (int again = 0; again < 2; again++) {
      assertThat(upgraded.reconcile(rig.cluster())).isEmpty();
      assertThat(statefulSet().getSpec().getUpdateStrategy().getType()).isEqualTo("OnDelete");
      assertThat(upgraded.waitingForWindow(rig.cluster())).containsExactly(NAME + "-0");
    }
    rig.credentials("second");
    upgraded.reconcile(rig.cluster());
    assertThat(statefulSet().getSpec().getUpdateStrategy()).isNull();
    assertThat(upgraded.waitingForWindow(rig.cluster())).isEmpty();

    String before = revision();
    rig.clock.advance(Duration.ofDays(250));
    upgraded.reconcile(rig.cluster());
    assertThat(revision()).isEqualTo(before);
    assertThat(upgraded.waitingForWindow(rig.cluster())).containsExactly(NAME + "-0");
    rig.clock.advance(Duration.ofHours(7));
    upgraded.reconcile(rig.cluster());
    assertThat(revision()).isNotEqualTo(before);
  }

  @Test
  void podsThatAreUpToDateAreNotListedWhileTheWindowIsClosed() {
    rig.cluster("backup: {" + STORE + "}, " + UpgradeFixtures.window(rig.clock.instant(), 6));
    reconcile();
    StatefulSet set = new SimulatedStatefulSets(rig.client).observe(statefulSet());
    set.getStatus().setReplicas(1);
    set.getStatus().setUpdatedReplicas(1);
    rig.client.resource(set).updateStatus();
    rig.api.fail(request -> request.contains("/pods?labelSelector="), 403);

    assertThat(reconcile()).isEmpty();

    set = statefulSet();
    set.getStatus().setUpdatedReplicas(0);
    rig.client.resource(set).updateStatus();
    assertThat(reconcile()).as("in a roll, they are").isPresent();
  }

  private void startWorker() throws IOException {
    rig.startPod(workload(), template(), workload(), request -> answer.get());
  }

  private BackupStatusReporter reporter() {
    return reporter(new MarkerCaches(rig.client, rig.kube.clusters(), null));
  }

  private BackupStatusReporter reporter(MarkerCaches markers) {
    return new BackupStatusReporter(
        rig.writer,
        workers,
        new ExternalTopicsReader(rig.client, rig.kube.topics(), () -> 0, markers),
        rig.kube.status(),
        new BackupGauges(rig.kube.meters(), new ClusterKey(NAMESPACE, "main"), rig.clock));
  }

  private Condition report(BackupStatusReporter reporter) {
    reporter.report(rig.cluster());
    return Condition.find(
            rig.kube.status().latest(rig.cluster()).conditions(), BackupStatus.BACKED_UP)
        .orElseThrow();
  }

  private Optional<BackupProvisioner.Refusal> apply(String fields) {
    rig.cluster("backup: {" + STORE + ", " + fields + "}");
    return reconcile();
  }

  private Optional<BackupProvisioner.Refusal> reconcile() {
    return reconciler.reconcile(rig.cluster());
  }

  private BackupWorkload workload() {
    return BackupWorkload.workers(rig.cluster());
  }

  private StatefulSet statefulSet() {
    return rig.get(StatefulSet.class, NAME);
  }

  private PodTemplateSpec template() {
    return statefulSet().getSpec().getTemplate();
  }

  private String revision() {
    return template().getMetadata().getAnnotations().get(BackupPodTemplate.REVISION);
  }

  private Map<String, String> files() {
    return rig.files(workload());
  }

  private Map<String, String> kafka() {
    return PropertiesText.read(files().get(BackupPod.KAFKA));
  }

  private Duration retention() {
    return BackupJson.read(
            files().get(BackupPod.WORKER_SETTINGS).getBytes(StandardCharsets.UTF_8),
            WorkerSettings.class)
        .retention();
  }
}
