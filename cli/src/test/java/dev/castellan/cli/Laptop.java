package dev.castellan.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A user who has a kubeconfig and nothing else. Its current context has the namespace kafka. */
record Laptop(Path kubeconfig) {
  static Laptop of(Path directory, String server) throws IOException {
    return new Laptop(
        Files.writeString(
            directory.resolve("kubeconfig"),
            """
        apiVersion: v1
        kind: Config
        current-context: home
        clusters: [{name: test, cluster: {server: "%s"}}]
        users: [{name: me, user: {token: test}}]
        contexts:
          - {name: home, context: {cluster: test, user: me, namespace: kafka}}
          - {name: tenant, context: {cluster: test, user: me, namespace: shop}}
        """
                .formatted(server)));
  }

  Run run(String line) {
    return run(line, "");
  }

  Run run(String line, String input) {
    return Run.of(input, words(line));
  }

  String[] words(String line) {
    return Stream.concat(
            Stream.of(line.split(" ")), Stream.of("--kubeconfig", kubeconfig.toString()))
        .toArray(String[]::new);
  }
}
