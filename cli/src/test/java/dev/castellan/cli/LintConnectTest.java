package dev.castellan.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** lint on KafkaConnects and KafkaConnectors. */
class LintConnectTest {

  @Test
  void theExamplesPass() {
    assertThat(Run.of("", "lint", "--strict", "-f", "../manifests/connect").out(0))
        .contains("0 errors");
  }

  @Test
  void aPluginsOwnVariablesAreNoConfigProviders() {
    String spec = "spec: {class: A, config: {table: '${topic}', file: '${date:now:yyyy}'}}";

    assertThat(lint(0, "KafkaConnector", "a", spec)).contains("Checked 1 resource: 0 errors");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ""                                                   | spec is missing
          spec: {}                                             | spec.class is missing
          spec: {class: A, state: off-line}                    | paused, running, stopped
          spec: {class: A, config: {tasks.max: 2}}             | comes from spec.tasksMax
          spec: {class: A, config: {database: {port: 1}}}      | spec.config[database]: "{port=1}" is a map
          spec: {class: A, config: {p: '${secrets:db:p}'}}     | name that in spec.configFrom
          spec: {class: A, config: {p: 'x${castellan:a:b}'}}   | name that in spec.configFrom
          spec: {class: A, config: {consumer.override.bootstrap.servers: x}} | worker's own login
          spec: {class: A, config: {p: x}, configFrom: [{key: p, secret: s, secretKey: k}]} | p is set twice
          """)
  void aConnectorsFaultNamesItsField(String spec, String message) {
    assertThat(lint(1, "KafkaConnector", "a", spec)).contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          a.b | spec: {}                                                   | metadata.name goes into
          a   | spec: {config: {group.id: x}}                              | group.id
          a   | spec: {plugins: [{name: p, url: 'https://a.example/p'}]}   | spec.plugins[0] needs either
          a   | spec: {plugins: [{name: p, image: i}, {name: p, image: j}]} | spec.plugins[1].name
          """)
  void aKafkaConnectsFaultNamesItsField(String name, String spec, String message) {
    assertThat(lint(1, "KafkaConnect", name, spec)).contains(message);
  }

  private static String lint(int exit, String kind, String name, String spec) {
    String manifest =
        "apiVersion: castellan.dev/v1\nkind: %s\nmetadata: {name: %s}\n%s\n"
            .formatted(kind, name, spec);
    return Run.of(manifest, "lint", "-f", "-").out(exit);
  }
}
