package dev.castellan.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.castellan.cli.command.RootCommand;
import dev.castellan.cli.terminal.Terminal;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** One run of the plugin, in this JVM. */
record Run(int exit, String out, String err) {
  static Run of(String input, String... arguments) {
    return on(false, input, arguments);
  }

  static Run on(boolean terminal, String input, String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    InputStream in = new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8));
    int exit =
        RootCommand.run(
            new Terminal(in, new PrintWriter(out), new PrintWriter(err), terminal, terminal),
            arguments);
    return new Run(exit, out.toString(), err.toString());
  }

  /** The output, of a run that must have ended with this code. */
  String out(int expectedExit) {
    assertThat(exit).as("exit code; the output was:%n%s%s", out, err).isEqualTo(expectedExit);
    return out;
  }

  /** The output as JSON or YAML documents. */
  List<JsonNode> documents(int expectedExit) {
    try {
      return new YAMLMapper()
          .readerFor(JsonNode.class)
          .<JsonNode>readValues(out(expectedExit))
          .readAll();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  JsonNode json(int expectedExit) {
    return documents(expectedExit).get(0);
  }

  /** The one line of a run that must have failed. */
  String error() {
    assertThat(out(1)).isEmpty();
    assertThat(err).hasLineCount(1).startsWith("error: ").doesNotContain("Exception");
    return err;
  }
}
