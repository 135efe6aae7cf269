package dev.castellan.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Condition;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.BackupStatus;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.restore.KafkaRestoreStatus;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** The steps of backing up and restoring. */
public final class Backups {
  /**
   * Fields of spec.backup for a test: a short lag, and a JVM without the optimising compiler, as in
   * {@link TestCluster#QUICK_POD}.
   */
  public static final String QUICK =
      "maxLag: 10s, podTemplate: " + TestCluster.QUICK_POD.replace("kafka", "backup");

  private Backups() {}

  public static List<Pod> workers(TestCluster cluster) {
    return pods(cluster, Labels.BACKUP, cluster.name());
  }

  /** The pods of a restore's Job, which are in the cluster's namespace. */
  public static List<Pod> pods(TestCluster cluster, KafkaRestore restore) {
    return pods(cluster, Labels.RESTORE, restore.getMetadata().getUid());
  }

  private static List<Pod> pods(TestCluster cluster, String label, String value) {
    return Kubernetes.CLIENT
        .pods()
        .inNamespace(cluster.namespace())
        .withLabel(label, value)
        .list()
        .getItems();
  }

  public static Instant recoverableUntil(TestCluster cluster) {
    return Instant.parse(cluster.resource().status().backup().recoverableUntil());
  }

  /** Waits until the backup holds all that was written so far, and returns recoverableUntil. */
  public static Instant awaitCaughtUp(TestCluster cluster) {
    Instant now = Instant.now();
    return Wait.until(
            "the backup of " + cluster.namespace() + "/" + cluster.name() + " to reach " + now)
        .until(() -> recoverableUntil(cluster), now::isBefore);
  }

  /** Waits until BackedUp has this status, and a message with all of the words. */
  public static void awaitBackedUp(TestCluster cluster, boolean holds, String... words) {
    Wait.until("BackedUp to be " + holds)
        .untilAsserted(
            () ->
                assertThat(cluster.resource().status().conditions())
                    .anyMatch(
                        condition ->
                            condition.type().equals(BackupStatus.BACKED_UP)
                                && condition.holds() == holds
                                && Stream.of(words).allMatch(condition.message()::contains)));
  }

  /** Applies a KafkaRestore, and does not wait for it. */
  public static KafkaRestore apply(String namespace, String name, String spec) {
    Kubernetes.apply(namespace, TestCluster.manifest("KafkaRestore", name, spec));
    return Kubernetes.get(KafkaRestore.class, namespace, name);
  }

  /** Applies a KafkaRestore, and waits until it is completed. */
  public static KafkaRestoreStatus restore(String namespace, String name, String spec) {
    apply(namespace, name, spec);
    return awaitCompleted(namespace, name);
  }

  /** Waits until a restore is not Ready, with a message that holds all of the words. */
  public static Condition awaitRefusal(String namespace, String name, String... words) {
    return Kubernetes.awaitCondition(
        KafkaRestore.class,
        namespace,
        name,
        ready -> !ready.holds() && Stream.of(words).allMatch(ready.message()::contains));
  }

  /** Changes the number of workers, and waits until just so many run. */
  public static void scale(TestCluster cluster, int workers) {
    Kubernetes.patch(
        KafkaCluster.class,
        cluster.namespace(),
        cluster.name(),
        "spec: {backup: {workers: " + workers + "}}");
    Wait.until(workers + " workers")
        .untilAsserted(
            () -> assertThat(workers(cluster)).hasSize(workers).allMatch(Readiness::isPodReady));
  }

  public static KafkaRestoreStatus awaitCompleted(String namespace, String name) {
    Condition ready =
        Kubernetes.awaitCondition(KafkaRestore.class, namespace, name, Condition::holds);
    assertThat(ready.reason()).isEqualTo("Completed");
    return Kubernetes.get(KafkaRestore.class, namespace, name).status();
  }
}
