package dev.castellan.e2e.plugin;

import static dev.castellan.e2e.plugin.Shop.NAMESPACE;
import static dev.castellan.e2e.plugin.Shop.expect;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Plugin;
import dev.castellan.e2e.harness.TestCluster;
import io.fabric8.kubernetes.api.model.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * access, plan for users and removed files, and report, against a real API server. Logs need a
 * kubelet, and are left to ReportTest.
 */
@Order(3)
class AccessAndReportTest {
  private static final String RECORD = "card 4111-1111";
  private static final String TYPED = "typed-into-a-manifest";
  private static final String USER =
      TestCluster.manifest("KafkaUser", "payer", "access: [{topic: payments, allow: [write]}]");

  @BeforeAll
  static void start() {
    TestCluster cluster = Shop.cluster();
    cluster.topic("payments", "partitions: 1");
    cluster.write("payments", RECORD);
    Kubernetes.apply(NAMESPACE, USER);
    Kubernetes.apply(
        NAMESPACE,
        TestCluster.manifest("KafkaTopic", "wrong", "config: {some.password: " + TYPED + "}"));
    Kubernetes.kubectl("-n", NAMESPACE, "label", "kafkauser/payer", "ckt/payments", "app=pay");
    Kubernetes.awaitReady(KafkaUser.class, NAMESPACE, "payer");
  }

  @AfterAll
  static void stop() {
    Kubernetes.delete(KafkaTopic.class, NAMESPACE, "wrong");
    Kubernetes.delete(KafkaUser.class, NAMESPACE, "payer");
    Kubernetes.awaitGone(KafkaTopic.class, NAMESPACE, "wrong");
  }

  @Test
  void accessAndPlanShowWhoMayAndWhatWouldGo() {
    assertThat(expect(0, "", "access payments"))
        .containsPattern("User:ANONYMOUS .* ago +KafkaCluster kafka/main: no authorization")
        .containsPattern("User:payer .* KafkaUser kafka/payer: write topic payments");
    assertThat(expect(2, USER.replace("[write]", "[read]"), "plan -f -"))
        .contains("allow read topic payments", "revoke write topic payments");
    assertThat(expect(2, "", "plan --prune -l app=pay -f -"))
        .contains("up to 1 record.", "- KafkaUser kafka/payer", "2 to delete (1 discarding data)");
  }

  @Test
  void aReportHoldsTheUnreadyTopicAndNoPasswordKeyOrRecord(@TempDir Path directory)
      throws IOException {
    Path whole = directory.resolve("whole.zip");
    expect(0, "", "report --tail 0 -A --file " + whole);
    Map<String, String> files = unzip(whole);

    assertThat(files)
        .containsKeys("versions.json", "resources/events.json", "resources/operator-pods.json")
        .containsKeys("resources/statefulsets.json", "resources/persistentvolumes.json");
    assertThat(files.get("resources/kafkausers.json")).contains("write topic payments");
    List<String> confidential =
        Kubernetes.CLIENT.secrets().inNamespace(NAMESPACE).list().getItems().stream()
            .map(Secret::getData)
            .flatMap(data -> data.entrySet().stream())
            .filter(file -> file.getKey().matches(".*(password|\\.key)"))
            .flatMap(file -> new String(Base64.getDecoder().decode(file.getValue()), UTF_8).lines())
            .filter(line -> line.length() > 16)
            .toList();
    assertThat(confidential).hasSizeGreaterThan(3);
    assertThat(String.join("\n", files.values()))
        .doesNotContain(confidential)
        .doesNotContain(RECORD, TYPED);

    Path limited = directory.resolve("limited.zip");
    assertThat(expect(0, "", "report --tail 0 --limit 1 --file " + limited))
        .contains("kafkatopics beyond the first 1");
    assertThat(unzip(limited).get("resources/kafkatopics.json")).contains("\"wrong\"");
  }

  @Test
  void theChartsRolesLetAReportReadItsNamespaceAndNothingElse(@TempDir Path directory)
      throws IOException {
    for (String role : List.of("plugin", "report")) {
      Kubernetes.kubectl(
          "-n",
          NAMESPACE,
          "create",
          "rolebinding",
          "reporter-" + role,
          "--clusterrole=castellan.castellan." + role,
          "--user=reporter");
    }
    assertThat(
            Kubernetes.kubectl(
                "-n",
                NAMESPACE,
                "auth",
                "can-i",
                "get",
                "pods",
                "--subresource=log",
                "--as=reporter"))
        .contains("yes");
    Path config =
        Files.writeString(
            directory.resolve("config"),
            Kubernetes.kubectl("config", "view", "--raw", "--flatten", "--minify")
                .replace("\n  user:\n", "\n  user:\n    as: reporter\n"));

    String line = "report --tail 0 -n %s --kubeconfig %s --file %s";
    assertThat(
            Plugin.run("", line.formatted(NAMESPACE, config, directory.resolve("r.zip")))
                .require()
                .lines())
        .filteredOn(gap -> gap.contains("No permission"))
        .satisfiesExactly(
            gap -> assertThat(gap).contains("persistentvolumes"),
            gap -> assertThat(gap).contains("--operator-namespace"));
  }

  private static Map<String, String> unzip(Path archive) throws IOException {
    Map<String, String> files = new TreeMap<>();
    try (ZipFile zip = new ZipFile(archive.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        files.put(entry.getName(), new String(zip.getInputStream(entry).readAllBytes(), UTF_8));
      }
    }
    return files;
  }
}
