package dev.castellan.operator.cluster.pools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.core.cluster.ClusterPlanner;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.cluster.VolumeRecord;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.cluster.resources.PodAnnotations;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.workload.MergePatches;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The test plays Kubernetes, which here never notices that a volume's claim is gone. */
class PersistentVolumeReconcilerTest {
  private static final String LABELS =
      "labels: {castellan.dev/cluster: main, castellan.dev/pool: nodes}";

  private final MockApi api = new MockApi();
  private final KubernetesClient client = api.client();
  private final TestOperator operator = new TestOperator(api);
  private final VolumeCheckCache checks = new VolumeCheckCache();
  private String namespace = "kafka";

  @AfterEach
  void stop() throws Exception {
    operator.close();
    api.close();
  }

  @Test
  void aBoundVolumeIsRetainedAndRecordedAndThenLeftAlone() {
    run("first", "a", "b");

    assertThat(policy("b")).isEqualTo("Retain");
    assertThat(volume("b").getMetadata().getLabels())
        .isEqualTo(Map.of("castellan.dev/namespace", "kafka", "castellan.dev/cluster", "main"));
    assertThat(volume("b").getMetadata().getAnnotations())
        .isEqualTo(
            Map.of(
                "castellan.dev/cluster-id", "first",
                "castellan.dev/claim", "data-main-nodes-1",
                "castellan.dev/node", "1",
                "castellan.dev/original-reclaim-policy", "Delete",
                "castellan.dev/facts", facts().toJson()));

    List<String> requests = new CopyOnWriteArrayList<>();
    api.fail(request -> request.contains("/persistentvolumes") && !requests.add(request));
    pass();
    assertThat(requests).isEmpty();
    pass(new VolumeCheckCache());
    assertThat(requests).singleElement().asString().startsWith("GET");
  }

  @Test
  void deletePutsTheOriginalPolicyBackButNotWhilePaused() {
    run("first", "a", "b");
    edit("b", "Retain", VolumeRecord.ORIGINAL_POLICY, null);
    apply(2, "reclaimPolicy: Delete", Annotations.PAUSED + ": 'true'");
    pass();
    assertThat(policy("a")).isEqualTo("Retain");

    apply(2, "reclaimPolicy: Delete", Annotations.PAUSED + ": 'false'");
    pass();
    assertThat(List.of(policy("a"), policy("b"))).containsExactly("Delete", "Retain");

    apply(2, "", Annotations.PAUSED + ": 'true'");
    pass();
    assertThat(policy("a")).isEqualTo("Retain");
  }

  @Test
  void theVolumesComeBackWhereverTheOperatorIsKilled() {
    run("first", "a", "b", "c");
    PersistedClusterState before = facts();
    boolean killed = true;
    int calls = 0;
    for (; killed; calls++) {
      deleteNamespace();
      apply(3, "size: 5Gi, className: other", "");
      AtomicInteger left = new AtomicInteger(calls);
      api.fail(request -> request.contains("/persistentvolume") && left.getAndDecrement() <= 0);
      try {
        pass();
        killed = false;
      } catch (KubernetesClientException expected) {
        api.fail(request -> false);
        pass();
      }
      api.fail(request -> false);

      assertThat(boundVolumes()).containsExactly("a", "b", "c");
      assertThat(facts()).isEqualTo(before);
    }
    assertThat(calls).isGreaterThan(6);
    assertThat(claim(0).getSpec().getStorageClassName()).isEqualTo("fast");
    assertThat(claim(0).getSpec().getResources().getRequests().get("storage")).hasToString("1Gi");
  }

  @Test
  void aReplacedVolumeNeverComesBackEvenIfItsSuccessorIsGone() {
    run("first", "a", "b");
    client.resource(claim(1)).delete();
    client.pods().inNamespace(namespace).withName("main-nodes-1").delete();
    pass();
    assertThat(boundVolumes()).containsExactly("a");

    provision(1, "b2");
    startPod(1, "first");
    pass();
    deleteNamespace();
    client.resource(volume("b2")).delete();
    apply(2, "", "");
    pass();

    assertThat(boundVolumes()).containsExactly("a");
    assertThat(policy("b")).isEqualTo("Retain");
  }

  @Test
  void twoVolumesOfOneClaimStallUntilOneIsRuledOut() {
    run("first", "a", "b");
    client.resource(claim(1)).delete();
    client.pods().inNamespace(namespace).withName("main-nodes-1").delete();
    provision(1, "b2");
    pass();
    deleteNamespace();
    apply(2, "", "");

    assertStalls("data-main-nodes-1 has had several volumes", "b (", "b2 (");

    edit("b2", "Retain", VolumeRecord.REUSE, "false");
    pass();
    assertThat(boundVolumes()).containsExactly("a", "b");
  }

  @Test
  void aNodeThatWasScaledInGetsNoVolumeBack() {
    run("first", "a", "b");
    store(facts().withReplicas(Map.of("nodes", 1)));
    client.pods().inNamespace(namespace).withName("main-nodes-1").delete();
    pass();
    assertThat(boundVolumes()).containsExactly("a", "b");
    deleteNamespace();
    apply(2, "", "");
    pass();
    assertThat(boundVolumes()).containsExactly("a");

    startPod(0, "first");
    store(facts().withReplicas(Map.of("nodes", 1)));
    pass();
    store(facts().withReplicas(Map.of("nodes", 2)));
    pass();
    deleteNamespace();
    apply(2, "", "");
    pass();
    assertThat(boundVolumes()).containsExactly("a");
  }

  @Test
  void severalClustersOfOneNameStallAndARuledOutOneLetsANewOneStart() {
    run("first", "a");
    deleteNamespace();
    edit("a", "Retain", VolumeRecord.REUSE, "false");
    apply(1, "", "");
    pass();
    assertThat(facts()).isNull();
    run("second", "b");
    deleteNamespace();
    edit("a", "Retain", VolumeRecord.REUSE, null);
    apply(1, "", "");

    assertStalls("Several clusters", "cluster first", "cluster second");

    edit("a", "Delete", VolumeRecord.REUSE, null);
    pass();
    assertThat(boundVolumes()).containsExactly("b");
    assertThat(facts().clusterId()).isEqualTo("second");
  }

  @Test
  void aVolumeGoesToNoOtherNamespaceOrClusterId() {
    run("first", "a");
    PersistedClusterState first = facts();
    deleteNamespace();
    store(planned(apply(1, "", ""), "second"));
    assertStalls("names cluster second");

    namespace = "other";
    apply(1, "", "");
    store(first);
    create(
        PersistentVolumeClaim.class,
        "metadata: {name: data-main-nodes-0, namespace: other, %s}\nspec: {volumeName: a}"
            .formatted(LABELS));
    PersistentVolume before = volume("a");
    pass();
    assertThat(volume("a")).isEqualTo(before);
  }

  @Test
  void aClaimFromTheManifestsGetsTheVolumeThatItNamesAndAnyOtherStalls() {
    run("first", "a");
    deleteNamespace();
    apply(1, "", "");
    String claim = "metadata: {name: data-main-nodes-0, namespace: kafka}\nspec: {volumeName: %s}";
    create(PersistentVolumeClaim.class, claim.formatted("fresh"));
    assertThatThrownBy(this::pass).hasMessageContaining("was created again");

    client.resource(claim(0)).delete();
    create(PersistentVolumeClaim.class, claim.formatted("a"));
    pass();
    assertThat(boundVolumes()).containsExactly("a");
    assertThat(facts().clusterId()).isEqualTo("first");
  }

  @Test
  void noStatefulSetIsMadeWhileAnOldClaimIsBeingDeleted() {
    run("first", "a");
    client.resource(claim(0)).accept(claim -> claim.addFinalizer("kubernetes.io/pvc-protection"));
    deleteNamespace();
    apply(1, "", "");
    assertThatThrownBy(this::pass).hasMessageContaining("is being deleted");
  }

  @Test
  void withoutTheRightToVolumesThePassGoesOnAndSaysSo() {
    api.fail(request -> request.contains("/persistentvolumes"), 403);
    apply(1, "", "");
    assertThat(pass().unprotected()).contains("not protected", "persistentvolumes");
    apply(1, "reclaimPolicy: Delete", "");
    assertThat(pass().unprotected()).isNull();

    api.fail(request -> request.startsWith("PATCH /api/v1/persistentvolumes"), 403);
    run("first", "a");
    assertThat(pass().unprotected()).contains("not protected");
  }

  private void assertStalls(String... words) {
    assertThatThrownBy(this::pass)
        .isInstanceOf(SpecRefusedException.class)
        .hasMessageContainingAll(words);
    assertThat(client.persistentVolumeClaims().inNamespace(namespace).list().getItems()).isEmpty();
  }

  /** A cluster whose nodes are ready on these volumes, after one pass. */
  private void run(String clusterId, String... volumes) {
    store(planned(apply(volumes.length, "", ""), clusterId));
    create(
        StatefulSet.class,
        "metadata: {name: main-nodes, namespace: %s, %s}".formatted(namespace, LABELS));
    for (int node = 0; node < volumes.length; node++) {
      provision(node, volumes[node]);
      startPod(node, clusterId);
    }
    pass();
  }

  private static PersistedClusterState planned(KafkaCluster cluster, String clusterId) {
    return ClusterPlanner.plan(cluster, null, Map.of(), () -> clusterId).persisted();
  }

  private KafkaCluster apply(int replicas, String storage, String annotations) {
    return api.apply(
        KafkaCluster.class,
        """
        metadata: {name: main, namespace: %s, annotations: {%s}}
        spec: {pools: [{name: nodes, roles: [controller, broker], replicas: %d, storage: {%s}}]}
        """
            .formatted(namespace, annotations, replicas, storage));
  }

  private void provision(int node, String volume) {
    PersistentVolumeClaim claim =
        create(
            PersistentVolumeClaim.class,
            """
            metadata: {name: data-main-nodes-%d, namespace: %s, %s}
            spec: {volumeName: %s}
            status: {phase: Bound}
            """
                .formatted(node, namespace, LABELS, volume));
    create(
        PersistentVolume.class,
        """
        metadata: {name: %s}
        spec:
          capacity: {storage: 1Gi}
          accessModes: [ReadWriteOnce]
          storageClassName: fast
          persistentVolumeReclaimPolicy: Delete
          claimRef: {namespace: %s, name: data-main-nodes-%d, uid: "%s"}
        status: {phase: Bound}
        """
            .formatted(volume, namespace, node, claim.getMetadata().getUid()));
  }

  private void startPod(int node, String clusterId) {
    create(
        Pod.class,
        """
        metadata: {name: main-nodes-%d, namespace: %s, %s, annotations: {%s: %s}}
        spec: {containers: [{name: kafka}]}
        status: {conditions: [{type: Ready, status: "True"}]}
        """
            .formatted(node, namespace, LABELS, PodAnnotations.CLUSTER_ID, clusterId));
  }

  private void deleteNamespace() {
    for (Class<? extends HasMetadata> kind :
        List.of(KafkaCluster.class, StatefulSet.class, Pod.class, PersistentVolumeClaim.class)) {
      client.resources(kind).inNamespace(namespace).list().getItems().stream()
          .map(client::resource)
          .forEach(resource -> resource.delete());
    }
  }

  private void edit(String volume, String policy, String annotation, String value) {
    client
        .persistentVolumes()
        .withName(volume)
        .accept(
            edited -> {
              edited.getSpec().setPersistentVolumeReclaimPolicy(policy);
              edited.getMetadata().getAnnotations().compute(annotation, (key, old) -> value);
            });
  }

  private PersistentVolumeReconciler.Result pass() {
    return pass(checks);
  }

  private PersistentVolumeReconciler.Result pass(VolumeCheckCache remembered) {
    KafkaCluster cluster = cluster();
    ClusterResources seen = ClusterResources.read(client, cluster);
    return new PersistentVolumeReconciler(
            operator.kube().client(),
            operator.kube().events(),
            operator.kube().clock(),
            cluster,
            remembered)
        .reconcile(
            seen,
            PersistedClusterState.recover(cluster, seen.annotatedObjects(cluster)).orElse(null));
  }

  /** The volumes that the nodes' claims name, and that name those claims in turn. */
  private List<String> boundVolumes() {
    List<String> bound = new ArrayList<>();
    for (int node = 0; node < 3; node++) {
      PersistentVolumeClaim claim = claim(node);
      if (claim != null) {
        String name = claim.getSpec().getVolumeName();
        assertThat(volume(name).getSpec().getClaimRef().getUid())
            .isEqualTo(claim.getMetadata().getUid());
        bound.add(name);
      }
    }
    return bound;
  }

  private PersistedClusterState facts() {
    KafkaCluster cluster = cluster();
    return PersistedClusterState.recover(
            cluster, ClusterResources.read(client, cluster).annotatedObjects(cluster))
        .orElse(null);
  }

  private void store(PersistedClusterState facts) {
    MergePatches.annotate(
        client, cluster(), Map.of(PersistedClusterState.ANNOTATION, facts.toJson()));
  }

  private KafkaCluster cluster() {
    return client.resources(KafkaCluster.class).inNamespace(namespace).withName("main").get();
  }

  private PersistentVolumeClaim claim(int node) {
    return client
        .persistentVolumeClaims()
        .inNamespace(namespace)
        .withName("data-main-nodes-" + node)
        .get();
  }

  private PersistentVolume volume(String name) {
    return client.persistentVolumes().withName(name).get();
  }

  private String policy(String volume) {
    return volume(volume).getSpec().getPersistentVolumeReclaimPolicy();
  }

  private <T extends HasMetadata> T create(Class<T> kind, String yaml) {
    return client.resource(client.getKubernetesSerialization().unmarshal(yaml, kind)).create();
  }
}
