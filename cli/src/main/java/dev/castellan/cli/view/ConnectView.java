package dev.castellan.cli.view;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.cli.terminal.Table;
import dev.castellan.cli.terminal.Terminal;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.core.report.ConnectReport;
import dev.castellan.core.report.OffsetsReport;
import java.util.List;
import java.util.stream.Collectors;

/** Kafka Connect's workers, connectors and offsets. */
public final class ConnectView {
  private ConnectView() {}

  /** Prints nothing when there are none. */
  public static void print(Terminal terminal, List<ConnectReport> reports) {
    if (reports.isEmpty()) {
      return;
    }
    terminal.section("Kafka Connect");
    Table table = new Table("KIND", "RESOURCE", "RUNNING", "REASON", "MESSAGE");
    for (ConnectReport one : reports) {
      table.add(
          one.ready() ? TextStyle.PLAIN : TextStyle.BAD,
          one.kind(),
          one.resource(),
          one.running(),
          one.reason(),
          one.ready() ? null : one.message());
    }
    table.print(terminal, "None.");
  }

  public static void print(Terminal terminal, OffsetsReport report) {
    Table table = new Table("PARTITION", "OFFSET");
    report
        .offsets()
        .forEach(one -> table.add(TextStyle.PLAIN, fields(one.partition()), fields(one.offset())));
    table.print(terminal, report.connector() + " has no offsets.");
  }

  private static String fields(JsonNode object) {
    return object
        .propertyStream()
        .map(
            field ->
                field.getKey()
                    + "="
                    + (field.getValue().isTextual() ? field.getValue().asText() : field.getValue()))
        .collect(Collectors.joining(" "));
  }
}
