package dev.castellan.e2e.backup;

import static dev.castellan.e2e.backup.BackupFixture.CLUSTER;
import static dev.castellan.e2e.backup.BackupFixture.NAMESPACE;
import static dev.castellan.e2e.backup.BackupFixture.commit;
import static dev.castellan.e2e.backup.BackupFixture.createUnmanaged;
import static dev.castellan.e2e.backup.BackupFixture.objects;
import static dev.castellan.e2e.harness.StoredRecord.readAll;
import static dev.castellan.e2e.harness.StoredRecord.readAs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.Backups;
import dev.castellan.e2e.harness.Bucket;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.S3Proxy;
import dev.castellan.e2e.harness.S3Server;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import dev.castellan.loopback.BubblewrapPod;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shared Kafka again, as an external cluster with a login, whose store has a private CA. */
@Order(7)
class ExternalClusterTest {
  private static final String ELSEWHERE = "elsewhere";
  private static final TestCluster EXTERNAL = new TestCluster(ELSEWHERE, "old");

  @TempDir static Path files;
  private static Bucket store;

  @BeforeAll
  static void start() throws IOException, GeneralSecurityException {
    BackupFixture.ensure();
    store = new Bucket("external", new S3Proxy(selfSigned().getServerSocketFactory()));
    Kubernetes.namespace(ELSEWHERE, Map.of());
    for (String namespace : List.of(NAMESPACE, ELSEWHERE)) {
      Kubernetes.kubectl(
          "create",
          "secret",
          "generic",
          "s3-ca",
          "-n",
          namespace,
          "--from-file",
          files.resolve("ca.crt").toString());
    }
    // The shared cluster's own backup excludes these.
    createUnmanaged("scratch.forever", 2, Map.of("retention.ms", "-1"));
    createUnmanaged("scratch.compacted", 1, Map.of("cleanup.policy", "compact"));
    createUnmanaged("scratch.trimmed", 1, Map.of());
    List.of("scratch.forever", "scratch.compacted", "scratch.trimmed")
        .forEach(topic -> Producers.fill(CLUSTER, topic, 20));
    commit("legacy", "scratch.forever", 4);

    String access = store.accessFrom(ELSEWHERE);
    Kubernetes.patch(
        Secret.class, ELSEWHERE, Bucket.SECRET, "stringData: {AWS_SECRET_ACCESS_KEY: mistyped}");
    EXTERNAL.apply(
        """
        external: {bootstrapServers: '%s', clientSecret: login}
        backup: {%s, %s, caSecret: s3-ca, exclude: ['clicks*', 'large*']}
        """
            .formatted(applyLogin(), access, Backups.QUICK));
  }

  /** Puts a user's Secret beside the external cluster, and returns its listener's address. */
  private static String applyLogin() {
    Kubernetes.apply(
        NAMESPACE,
        TestCluster.manifest(
            "KafkaUser",
            "login",
            """
            authentication: scram-sha-512
            access:
              - {cluster: true, allow: [describe, describeConfigs]}
              - {topic: '*', allow: [read, describe, describeConfigs]}
              - {group: '*', allow: [describe]}
              - {group: castellan-backup-external.elsewhere.old, allow: [read]}
              - {topic: 'copy.*', allow: [create, alter, alterConfigs, write]}
              - {group: legacy, allow: [read]}
            """));
    Kubernetes.awaitReady(KafkaUser.class, NAMESPACE, "login");
    Secret login = Kubernetes.get(Secret.class, NAMESPACE, "login");
    login.setMetadata(new ObjectMetaBuilder().withNamespace(ELSEWHERE).withName("login").build());
    Kubernetes.CLIENT.resource(login).create();
    return CLUSTER.bootstrap().replace(":9092", ":9093");
  }

  @AfterAll
  static void stop() {
    EXTERNAL.close();
    store.close();
  }

  @Test
  @Order(1)
  void wrongCredentialsShowAndACorrectedSecretReachesTheWorkers() {
    Backups.awaitBackedUp(EXTERNAL, false, "403", "credentials");

    S3Server.shared().applyCredentials(ELSEWHERE, Bucket.SECRET);

    Backups.awaitBackedUp(EXTERNAL, true);
  }

  @Test
  @Order(2)
  void anotherClusterRestoresFromItsStore() {
    Backups.restore(
        NAMESPACE,
        "moved",
        """
        source: {%s, caSecret: s3-ca}
        topics: [{name: scratch.forever, as: moved}]
        """
            .formatted(store.accessFrom(NAMESPACE)));

    assertThat(readAll(CLUSTER, "moved")).isEqualTo(readAll(CLUSTER, "scratch.forever"));
    assertThat(readAs("legacy", CLUSTER, "moved").get(0)).hasSize(6);
  }

  @Test
  @Order(3)
  void aShorterRetentionNeedsApprovalAndThenRemovesOnlyWhatNoRestoreNeeds() {
    Kubernetes.patch(KafkaCluster.class, ELSEWHERE, "old", "spec: {backup: {retention: 20s}}");
    assertThat(
            Kubernetes.awaitReason(KafkaCluster.class, ELSEWHERE, "old", "ChangeNeedsApproval")
                .message())
        .contains("backup.retention");
    Kubernetes.annotate(
        KafkaCluster.class,
        ELSEWHERE,
        "old",
        "castellan.dev/approve-change",
        EXTERNAL.resource().status().pendingChange().id());
    assertThat(objects(store, "scratch.trimmed")).isNotEmpty();
    Wait.result(
        CLUSTER
            .admin()
            .deleteRecords(
                Map.of(new TopicPartition("scratch.trimmed", 0), RecordsToDelete.beforeOffset(20)))
            .all());

    Wait.until("the trimmed records to leave the store")
        .until(() -> objects(store, "scratch.trimmed"), List::isEmpty);

    Backups.restore(
        ELSEWHERE,
        "whole",
        "topics: [{name: scratch.forever, as: copy.forever}, {name: scratch.compacted, as: copy.keys}]");
    assertThat(readAll(CLUSTER, "copy.forever")).isEqualTo(readAll(CLUSTER, "scratch.forever"));
    assertThat(readAll(CLUSTER, "copy.keys")).isEqualTo(readAll(CLUSTER, "scratch.compacted"));
  }

  @Test
  @Order(4)
  void aWorkerRunsFromItsImagesOwnFilesReadOnlyUnderAnArbitraryUser() throws Exception {
    // No Node has this label, so the pod is left to bubblewrap.
    Kubernetes.patch(
        KafkaCluster.class,
        ELSEWHERE,
        "old",
        "spec: {backup: {podTemplate: {spec: {nodeSelector: {runtime: bubblewrap}}}}}");
    Pod pod =
        Wait.until("a pod that no Node takes")
            .until(
                () -> Backups.workers(EXTERNAL).get(0),
                one -> !one.getSpec().getNodeSelector().isEmpty());
    createUnmanaged("scratch.confined", 1, Map.of());
    CLUSTER.write("scratch.confined", "compressed by a library that is unpacked to /tmp");

    try (var worker =
        new BubblewrapPod(Pods.state(), pod, files.resolve("worker"), "127.245.0.3", List.of())) {
      worker.joinCluster(Pods.state());
      worker.start();
      Wait.until("the worker to copy")
          .untilAsserted(
              () -> assertThat(objects(store, "scratch.confined")).as(worker::log).isNotEmpty());
      assertThat(worker.log()).doesNotContain("ERROR", "Read-only file system");
    }
  }

  /** Leaves the certificate in ca.crt. */
  private static SSLContext selfSigned() throws IOException, GeneralSecurityException {
    Command.run(
        "sh",
        "-c",
        """
        cd "$0" && openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=s3 \
          -addext subjectAltName=IP:127.0.0.1 -keyout key -out ca.crt &&
        openssl pkcs12 -export -inkey key -in ca.crt -passout pass:test -out s3.p12
        """,
        files.toString());
    char[] password = "test".toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(KeyStore.getInstance(files.resolve("s3.p12").toFile(), password), password);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    return tls;
  }
}
