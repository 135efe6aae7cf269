package dev.castellan.operator.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.FinalizerWriter;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A router whose controllers only write down what they are given. */
class BatchRouterTest {
  private static final String FINALIZER = "castellan.dev/test";

  private final MockApi api = new MockApi();
  private final List<String> log = new CopyOnWriteArrayList<>();
  private TestOperator operator;

  @AfterEach
  void stop() throws Exception {
    operator.close();
    api.close();
  }

  @Test
  void aControllerStartsWithAllItsResources() {
    cluster("main");
    List.of("a", "b", "c").forEach(name -> resource(name, "main"));
    start();

    awaitLog("main reconciles [a, b, c]");
    assertThat(log).first().isEqualTo("main reconciles [a, b, c]");
  }

  @Test
  void aStuckClusterDelaysNoOtherAndStopsWhenItIsDeleted() {
    KafkaCluster slow = cluster("slow");
    cluster("main");
    resource("stuck", "slow");
    start();
    awaitLog("slow reconciles [stuck]");

    resource("a", "main");
    awaitLog("main reconciles [a]");

    api.client().resource(slow).delete();
    awaitLog("stuck is CLUSTER_NOT_FOUND");
    assertThat(log).containsSubsequence("slow stops", "stuck is CLUSTER_NOT_FOUND");
  }

  @Test
  void aResourceWaitsForItsClusterAndFollowsACorrectedReference() {
    start();
    resource("a", "main");
    awaitLog("a is CLUSTER_NOT_FOUND");
    cluster("main");
    cluster("other");
    awaitLog("main reconciles [a]");

    resource("a", "other");
    awaitLog("main drops a", "other reconciles [a]");
  }

  @Test
  void aDeletedResourceWithoutAClusterLosesItsFinalizer() {
    KafkaTopic resource = resource("a", "gone");
    start();

    api.client().resource(resource).delete();
    awaitLog("a is forgotten");
    assertThat(api.client().resource(resource).get()).isNull();
  }

  @Test
  void aControllerOutlivesAFailureAndCanRequeueTheBatch() {
    cluster("main");
    resource("failing", "main");
    start();

    awaitLog("main reconciles [failing]", "main reconciles [retried failing]");
  }

  private void awaitLog(String... lines) {
    await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> assertThat(log).contains(lines));
  }

  private KafkaCluster cluster(String name) {
    return api.apply(
        KafkaCluster.class, "metadata: {name: %s, namespace: kafka}\nspec: {}".formatted(name));
  }

  private KafkaTopic resource(String name, String cluster) {
    return api.apply(
        KafkaTopic.class,
        "metadata: {name: %s, namespace: kafka, finalizers: [%s]}\nspec: {cluster: {name: %s}}"
            .formatted(name, FINALIZER, cluster));
  }

  private void start() {
    operator =
        new TestOperator(
            api,
            (sdk, kube) -> {
              var router =
                  new BatchRouter<>(
                      kube.settings(),
                      kube.clusters(),
                      kube.topics(),
                      kube.status(),
                      new FinalizerWriter<>(FINALIZER, kube.client(), kube.writes(), kube.topics()),
                      new LoggingKind(),
                      LoggingController::new);
              router.start();
              return router;
            });
  }

  private final class LoggingKind implements BatchRouter.Kind<KafkaTopic> {
    @Override
    public ClusterRef clusterRef(KafkaTopic resource) {
      return resource.spec().cluster();
    }

    @Override
    public void reportWithoutCluster(
        KafkaTopic resource, ClusterKey cluster, Reason reason, String message) {
      log.add(resource.getMetadata().getName() + " is " + reason.name());
    }

    @Override
    public void forget(KafkaTopic resource) {
      log.add(resource.getMetadata().getName() + " is forgotten");
    }
  }

  private final class LoggingController extends BatchController<KafkaTopic, WorkQueue> {
    private final String cluster;

    LoggingController(KafkaCluster cluster) {
      super("test", cluster, new WorkQueue(Clock.systemUTC()));
      this.cluster = cluster.getMetadata().getName();
    }

    @Override
    protected void track(KafkaTopic resource) {
      queue.add(resource.getMetadata().getName());
    }

    @Override
    protected void untrack(KafkaTopic resource) {
      log.add(cluster + " drops " + resource.getMetadata().getName());
    }

    @Override
    protected void clusterChanged(KafkaCluster latest) {}

    @Override
    protected void reconcile(List<String> batch) throws InterruptedException {
      if (!batch.isEmpty()) {
        log.add(cluster + " reconciles " + batch.stream().sorted().toList());
      }
      if (batch.contains("failing")) {
        throw new IllegalStateException("As the test asks");
      }
      if (batch.contains("stuck")) {
        try {
          new CountDownLatch(1).await();
        } finally {
          log.add(cluster + " stops");
        }
      }
    }

    @Override
    protected void failed(List<String> batch, RuntimeException failure) {
      batch.forEach(
          key -> queue.addAt(Clock.systemUTC().instant().plusMillis(50), "retried " + key));
    }
  }
}
