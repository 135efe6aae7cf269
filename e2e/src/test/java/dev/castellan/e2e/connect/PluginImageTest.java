package dev.castellan.e2e.connect;

import static dev.castellan.e2e.connect.ConnectFixture.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The init container runs in bubblewrap, from an image with no shell and no C library. */
@Order(7)
class PluginImageTest {
  private static final String NAME = "imaged";
  private static final String IMAGE = "localhost/plugins/postgres:1";

  @Test
  void installsAnImagesJarsAndSaysWhenThePathIsWrong(@TempDir Path work) throws IOException {
    ConnectFixture.start();
    Command.run(
        "bash",
        "-ec",
        """
        source e2e/lib/archive.sh
        mkdir -p "$0/root/plugin"
        tar -xf "$(e2e/lib/debezium)" -C "$0/root/plugin"
        write_archive "$0/root" "$1" '{}' >"$0/image.tar"
        e2e/cluster load "$0/image.tar"
        """,
        work.toString(),
        IMAGE);
    try {
      apply(", path: /typo");
      Wait.until("the cause in status")
          .untilAsserted(
              () ->
                  assertThat(Kubernetes.ready(Kubernetes.get(KafkaConnect.class, NAMESPACE, NAME)))
                      .get()
                      .asString()
                      .contains("its image has no directory /typo"));

      apply("");
      assertThat(Kubernetes.awaitReady(KafkaConnect.class, NAMESPACE, NAME).status().toString())
          .contains("io.debezium.connector.postgresql.PostgresConnector");
    } finally {
      Kubernetes.delete(KafkaConnect.class, NAMESPACE, NAME);
    }
  }

  private static void apply(String path) {
    Kubernetes.apply(
        NAMESPACE,
        TestCluster.manifest(
            "KafkaConnect",
            NAME,
            ConnectFixture.ON_CLUSTER
                + "plugins: [{name: postgres, image: '%s'%s}]\npodTemplate: %s"
                    .formatted(IMAGE, path, ConnectFixture.QUICK_POD)));
  }
}
