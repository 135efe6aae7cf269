package dev.castellan.operator.backup;

import static dev.castellan.operator.backup.BackupRig.NAMESPACE;
import static dev.castellan.operator.backup.BackupRig.STORE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.backup.BackupJson;
import dev.castellan.core.backup.BackupPod;
import dev.castellan.core.restore.RestoreProgress;
import dev.castellan.core.restore.RestoreProgress.Phase;
import dev.castellan.core.restore.RestoreRequest;
import dev.castellan.crds.Condition;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.restore.KafkaRestoreStatus;
import dev.castellan.operator.kafka.RestoreTargets;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Calls the reconciler by hand, and plays the restore's process and the topic controller. */
class RestoreReconcilerTest implements RestoreTargets {
  private final BackupRig rig = new BackupRig();
  private final List<RestoreRequest> requests = new CopyOnWriteArrayList<>();
  private final List<String> calls = new ArrayList<>();
  private RestoreReconciler reconciler = newReconciler();
  private Preparation preparation = new Prepared();
  private volatile RestoreProgress progress = RestoreProgress.STARTING;
  private KafkaRestore restore;

  @AfterEach
  void stop() throws Exception {
    rig.close();
  }

  @Test
  void topicsArePreparedAfterThePointIsStoredAndOpenedAfterTheRecordsAreVerified()
      throws IOException {
    start();
    progress = at(Phase.PLANNED, 0, null);
    reconcile();
    assertThat(restore.status().point()).isEqualTo("point");
    assertThat(calls).isEmpty();

    preparation = new Refused("The topic orders holds other records.");
    assertThat(reconcile().reason()).isEqualTo("RestoreFailed");
    preparation = new Prepared();
    reconcile();
    assertThat(requests).noneMatch(RestoreRequest::prepared);

    progress = at(Phase.RESTORING, 40, "The object s3://bucket/x is missing.");
    assertThat(reconcile())
        .extracting(Condition::reason, Condition::message)
        .containsExactly("RestoreFailed", "The object s3://bucket/x is missing.");
    assertThat(requests.get(requests.size() - 1).prepared()).isTrue();

    // The operator and the process are both killed.
    reconciler = newReconciler();
    progress = RestoreProgress.STARTING;
    reconcile();
    assertThat(requests.get(requests.size() - 1).point()).isEqualTo("point");
    assertThat(restore.status().records()).isEqualTo(40);

    progress = at(Phase.COMPLETED, 100, null);
    assertThat(reconcile().holds()).isFalse();
    assertThat(calls).doesNotContain("release");
    Condition completed = reconcile();
    assertThat(completed.reason()).isEqualTo("Completed");
    assertThat(completed.message()).contains("100 records", "\"live\" were not set");
    assertThat(calls).endsWith("release");
    assertThat(job()).isNull();
    assertThat(rig.files(workload())).isEmpty();

    calls.clear();
    assertThat(reconcile()).isEqualTo(completed);
    assertThat(reconciler.cleanup(restore, null).isRemoveFinalizer()).isTrue();
    assertThat(calls).isEmpty();
    assertThat(job()).isNull();
  }

  @Test
  void aDeletedRestoreOpensItsTopicsOnlyOnceItsPodIsGone() throws IOException {
    start();
    progress = at(Phase.RESTORING, 40, null);
    reconcile();

    assertThat(reconciler.cleanup(restore, null).isRemoveFinalizer()).isFalse();
    assertThat(job()).isNull();
    assertThat(calls).doesNotContain("release");
    rig.stopPods(workload());
    assertThat(reconciler.cleanup(restore, null).isRemoveFinalizer()).isTrue();
    assertThat(calls).endsWith("release");
  }

  @Test
  void aRestoreThatIsRefusedForAnHourDoesNotGoAheadLater() throws IOException {
    start();
    progress = at(Phase.PLANNING, 0, "orders already holds records.");
    reconcile();
    rig.clock.advance(Duration.ofMinutes(61));
    progress = at(Phase.PLANNED, 0, null);

    Condition failed = reconcile();

    assertThat(failed.message()).contains("not tried again", "orders already holds records.");
    assertThat(reconcile()).isEqualTo(failed);
    assertThat(job()).isNull();
    assertThat(calls).isEmpty();
  }

  @Test
  void newCredentialsReplaceTheJobAndItsOldPodIsNotCalled() throws IOException {
    start();
    String first = job().getMetadata().getUid();
    rig.credentials("second");
    reconcile();
    reconcile();
    reconcile();
    assertThat(job().getMetadata().getUid()).isNotEqualTo(first);
    assertThat(requests).isEmpty();
  }

  @Test
  void aTenantGetsAJobOnlyWhileItIsAdmitted() {
    rig.cluster("tenants: [{namespaceSelector: {}}], backup: {" + STORE + "}");
    rig.api.createNamespace("shop", Map.of());
    apply("shop", "cluster: {name: main, namespace: kafka}, topics: [{name: shop.orders}]");
    reconcile();
    reconcile();
    assertThat(job().getMetadata().getNamespace()).isEqualTo(NAMESPACE);

    rig.cluster("backup: {" + STORE + "}");
    assertThat(reconcile().reason()).isEqualTo("NotAllowed");
    assertThat(job()).isNull();
  }

  @Test
  void anotherSourceNeverGetsTheClustersCredentials() {
    apply(
        NAMESPACE,
        "source: {destination: 's3://other', endpoint: 'https://s3.example'}, topics: [{name: orders}]");
    assertThat(reconcile().reason()).isEqualTo("ClusterNotFound");
    rig.cluster("backup: {" + STORE + "}");
    reconcile();
    reconcile();
    assertThat(rig.files(workload()))
        .containsKey(BackupPod.STORE)
        .doesNotContainKey(BackupPod.SECRET_ACCESS_KEY);
  }

  @Override
  public CompletableFuture<Preparation> prepare(
      KafkaCluster cluster, RestoreId id, List<Target> targets) {
    calls.add("prepare");
    return CompletableFuture.completedFuture(preparation);
  }

  @Override
  public CompletableFuture<Void> release(KafkaCluster cluster, RestoreId id) {
    calls.add("release");
    return CompletableFuture.completedFuture(null);
  }

  private void start() throws IOException {
    rig.cluster("backup: {" + STORE + "}");
    apply(NAMESPACE, "topics: [{name: orders}]");
    reconcile();
    reconcile();
    rig.startPod(
        workload(),
        job().getSpec().getTemplate(),
        workload(),
        json -> {
          requests.add(BackupJson.read(json, RestoreRequest.class));
          return progress;
        });
  }

  private void apply(String namespace, String spec) {
    restore =
        rig.api.apply(
            KafkaRestore.class,
            "apiVersion: castellan.dev/v1\nkind: KafkaRestore\nmetadata: {name: back, namespace: %s}\nspec: {%s}"
                .formatted(namespace, spec));
  }

  /** Returns Ready, once the API server holds the status. */
  private Condition reconcile() {
    reconciler.reconcile(restore, null);
    KafkaRestoreStatus wanted = rig.kube.status().latest(restore);
    BackupRig.until(
        () -> {
          restore = rig.client.resource(restore).get();
          return restore.status().equals(wanted);
        });
    return Condition.find(wanted.conditions(), Condition.READY).orElseThrow();
  }

  private RestoreReconciler newReconciler() {
    return new RestoreReconciler(
        rig.writer, rig.pods, rig.kube.clusters(), rig.kube.namespaces(), rig.kube.status(), this);
  }

  private BackupWorkload workload() {
    return BackupWorkload.restore(rig.cluster(), restore);
  }

  private Job job() {
    return rig.get(Job.class, workload().name());
  }

  private static RestoreProgress at(Phase phase, int records, String error) {
    return new RestoreProgress(
        phase,
        error,
        error != null,
        "point",
        Instant.EPOCH,
        List.of(new RestoreProgress.Topic("orders", "one", "id", "orders", true, 1, 1, Map.of())),
        records,
        records,
        List.of(
            new RestoreProgress.Group("idle", 1, null),
            new RestoreProgress.Group("live", 1, "It has members.")),
        List.of());
  }
}
