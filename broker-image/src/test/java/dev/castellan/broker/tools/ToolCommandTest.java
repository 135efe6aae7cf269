package dev.castellan.broker.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.launch.ToolAddresses;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ToolCommandTest {
  private static final ToolAddresses CLUSTER =
      new ToolAddresses("main", "main-bootstrap:9091", "main-c-0:9090,main-c-1:9090");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      topics --list                         | --command-config A --bootstrap-server main-bootstrap:9091 *
      topics --create --config a=b          | --command-config A --bootstrap-server main-bootstrap:9091 *
      groups --list --consumer              | --command-config A --bootstrap-server main-bootstrap:9091 *
      log-dirs --broker-list 0              | --command-config A --bootstrap-server main-bootstrap:9091 *
      console-consumer --consumer-property a=b | --command-config A --bootstrap-server main-bootstrap:9091 *
      transactions list                     | --command-config A --bootstrap-server main-bootstrap:9091 *
      cluster cluster-id                    | * --command-config A --bootstrap-server main-bootstrap:9091
      metadata-quorum describe              | --command-config A --bootstrap-controller main-c-0:9090,main-c-1:9090 *
      topics --bootstrap-server localhost:9091 --list | --command-config A *
      topics --bootstrap-server=SSL://main-b-0.main-headless.kafka.svc:9091 | --command-config A *
      features --bootstrap-controller localhost:9090 describe | --command-config A *
      cluster cluster-id -C localhost:9090  | * --command-config A
      producer-perf-test --producer-props acks=1 bootstrap.servers=localhost:9091 | --command-config A *
      e2e-latency localhost:9091 t 1 all 1  | * A
      """)
  void getsWhatItLacks(String typed, String expected) {
    assertThat(String.join(" ", command(typed).asAdministrator(CLUSTER, "A")))
        .isEqualTo(expected.replace("*", typed.split(" ", 2)[1]));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "topics",
        "topics --help",
        "dump-log --files a.log",
        "storage random-uuid",
        "topics --list --bootstrap-server main-bootstrap:9092",
        "topics --list --bootstrap-server=localhost:9092",
        "topics --list --bootstrap localhost:9092",
        "topics --list -bootstrap-server localhost:9092",
        "topics --list --bootstrap-server localhost:9091,localhost:9092",
        "topics --list --bootstrap-server localhost:19091",
        "topics --list --bootstrap-server legacy.example:9091",
        "topics --list --bootstrap-server",
        "topics --list --bootstrap-server localhost:9091 --command-config mine",
        "topics --list --command-config=mine",
        "console-consumer --consumer.config mine",
        "console-producer --producer.config mine",
        "console-share-consumer --consumer-config mine",
        "console-producer --bootstrap-server localhost:9091 --command-property=security.protocol=SSL",
        "leader-election --admin.config mine",
        "streams-application-reset --config-file mine",
        "cluster cluster-id --config mine",
        "cluster cluster-id -c mine",
        "cluster cluster-id -blocalhost:9092",
        "producer-perf-test --producer-props acks=1 bootstrap.servers=localhost:9092",
        "e2e-latency localhost:9092 t 1 all 1",
        "e2e-latency localhost:9091 t 1 all 1 mine"
      })
  void staysAsTyped(String typed) {
    assertThat(command(typed).asAdministrator(CLUSTER, "A")).isEqualTo(command(typed).arguments());
  }

  @ParameterizedTest
  @ValueSource(strings = {"broker-api-versions", "get-offsets"})
  void aToolThatNeedsOnlyAnAddressRunsWithNoArguments(String typed) {
    assertThat(command(typed).asAdministrator(CLUSTER, "A")).contains(CLUSTER.brokers(), "A");
  }

  @Test
  void onlyANodesPodAddsAnything(@TempDir Path root) throws Exception {
    ToolCommand typed = command("topics --list");
    assertThat(ToolLauncher.arguments(root, typed)).containsExactly("--list");

    Path settings = Files.createDirectories(root.resolve("etc/castellan"));
    Files.writeString(settings.resolve("tools.properties"), CLUSTER.toText());
    assertThat(ToolLauncher.arguments(root.resolve("opt/kafka/bin/../../.."), typed))
        .contains(settings.resolve("admin.properties").toString(), CLUSTER.brokers());
  }

  @Test
  void everyScriptHasItsClass() throws Exception {
    List<String> scripts = new ArrayList<>(List.of("kafka-run-class.sh"));
    for (KafkaTool tool : KafkaTool.values()) {
      assertThat(ToolLauncher.mainClass(tool)).hasPublicMethods("main");
      scripts.add(tool.script());
    }
    assertThat(new File("src/main/jib/opt/kafka/bin").list())
        .containsExactlyInAnyOrderElementsOf(scripts);
  }

  private static ToolCommand command(String line) {
    List<String> words = List.of(line.split(" "));
    return new ToolCommand(
        KafkaTool.of("kafka-" + words.get(0) + ".sh").orElseThrow(),
        words.subList(1, words.size()));
  }
}
