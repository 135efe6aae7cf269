package dev.castellan.e2e.connect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Runs the commands of docs/migration.md as they are written, in a copy of its manifests. */
final class MigrationGuide {
  private static final Pattern COMMANDS = Pattern.compile("```sh\n(.*?)```", Pattern.DOTALL);

  private final String page = Files.readString(Path.of("docs/migration.md"));
  private final Path directory;

  MigrationGuide(Path directory, String oldAddress) throws IOException {
    this.directory = directory;
    Path manifests = Path.of("manifests/migration");
    Files.createDirectories(directory.resolve(manifests));
    for (String name : List.of("cluster.yaml", "mirror.yaml")) {
      Files.writeString(
          directory.resolve(manifests).resolve(name),
          Files.readString(manifests.resolve(name))
              .replace("my-cluster-kafka-bootstrap.kafka.svc:9092", oldAddress));
    }
  }

  /** Runs the section whose heading starts so. Every command must succeed. Returns their output. */
  String run(String heading) {
    String section = page.split("\n##+ " + Pattern.quote(heading))[1].split("\n##+ ")[0];
    String script =
        COMMANDS
            .matcher(section)
            .results()
            .map(block -> block.group(1))
            .collect(Collectors.joining());
    assertThat(script).contains("kubectl");
    Command run =
        Command.attempt(
            "",
            "bash",
            "-c",
            "set -exo pipefail; PATH=$PWD/cli/target:$PATH; cd \"$0\"\n" + script,
            directory.toString());
    System.out.println(heading + "\n" + run.all());
    return run.require();
  }
}
