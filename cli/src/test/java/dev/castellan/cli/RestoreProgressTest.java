package dev.castellan.cli;

import static dev.castellan.cli.Installation.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.cli.command.RootCommand;
import dev.castellan.cli.terminal.Terminal;
import dev.castellan.core.report.BackupReport.Archive;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.crds.restore.KafkaRestoreStatus;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.ScriptedBackupStore;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.TestWiring;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a person at a terminal sees of a restore, whose status the test writes. */
class RestoreProgressTest {
  private static final String NOON = "2030-01-01T12:00:00Z";

  @Test
  @SuppressWarnings("try")
  void aBarFollowsTheRestoreAndTheResultNamesWhatIsMissing(@TempDir Path directory)
      throws Exception {
    var store = new ScriptedBackupStore();
    store.archives.add(
        new Archive("orders", "id", "old", "kafka/main", null, NOON, NOON, false, 1L, 1));
    store.archives.add(
        new Archive("shop.own", "a", "old", "kafka/main", "shop", NOON, null, true, 1L, 0));
    store.archives.add(
        new Archive("shop.prod", "b", "prod", "prod/main", "shop", NOON, NOON, false, 1L, 0));
    try (MockApi api = new MockApi();
        TestOperator operator =
            new TestOperator(
                api, (sdk, kube) -> TestWiring.registerQueries(sdk, kube, null, null, store))) {
      api.createNamespace("kafka", Map.of());
      api.apply(
          KafkaCluster.class,
          """
          metadata: {name: main, namespace: kafka}
          spec:
            external: {bootstrapServers: "127.0.0.1:1"}
            backup: {destination: "s3://bucket"}
            tenants: [{namespaceSelector: {}}]
          """);
      patiently().until(() -> !operator.kube().clusters().all().isEmpty());
      Laptop laptop = Laptop.of(directory, api.client().getMasterUrl().toString());
      api.createNamespace("shop", Map.of());
      assertThat(laptop.run("backups -n shop --cluster kafka/main").out(0))
          .contains("shop.own", "incomplete")
          .doesNotContain("orders", "shop.prod");
      assertThat(laptop.run("restore orders --until noon").error()).contains("--until is \"noon\"");
      assertThat(laptop.run("restore other --as copy").error()).contains("has no topic other");

      StringWriter screen = new StringWriter();
      PrintWriter writer = new PrintWriter(screen, true);
      Terminal terminal = new Terminal(InputStream.nullInputStream(), writer, writer, true, false);
      String[] words = laptop.words("restore orders --as copy --until 2030-01-01T13:00:00+01:00");
      FutureTask<Integer> run = new FutureTask<>(() -> RootCommand.run(terminal, words));
      new Thread(run).start();
      var restores = api.client().resources(KafkaRestore.class).inNamespace("kafka");
      KafkaRestore restore =
          patiently().until(() -> restores.list().getItems(), all -> !all.isEmpty()).get(0);
      assertThat(restore.spec().until()).isEqualTo(NOON);

      report(api, restore, "{percent: 50, records: 500}");
      patiently().until(() -> screen.toString().contains("[############------------] 50/100 500"));
      report(
          api,
          restore,
          """
          conditions: [{type: Ready, status: "True", reason: Completed, message: Done.}]
          records: 1000
          restoredUntil: "2030-01-01T12:00:00Z"
          groups: [{name: billing, partitions: 1, restored: false, message: It has members.}]
          gaps: [{topic: orders, partition: 2, from: 5, to: 8}]
          """);

      patiently().until(run::isDone);
      assertThat(run.get()).isZero();
      assertThat(screen.toString())
          .contains(
              "Restored 1000 records into copy, as of " + NOON,
              "Group billing was not moved: It has members.",
              "Offsets 5 to 7 of partition 2 were never backed up.");
    }
  }

  private static void report(MockApi api, KafkaRestore restore, String status) {
    KafkaRestore now = api.client().resource(restore).require();
    now.setStatus(
        api.client()
            .getKubernetesSerialization()
            .unmarshal("---\n" + status, KafkaRestoreStatus.class));
    api.client().resource(now).updateStatus();
  }
}
