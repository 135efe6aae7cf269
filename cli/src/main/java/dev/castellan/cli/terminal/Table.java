package dev.castellan.cli.terminal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Columns as kubectl prints them. An absent or empty value is a dash. */
public final class Table {
  private static final int GAP = 3;

  private record Row(TextStyle tone, List<String> cells) {}

  private final List<Row> rows = new ArrayList<>();

  public Table(String... headers) {
    rows.add(new Row(TextStyle.PLAIN, List.of(headers)));
  }

  public void add(TextStyle tone, @Nullable Object... values) {
    rows.add(new Row(tone, Arrays.stream(values).map(Table::cell).toList()));
  }

  /** Prints the table, or the sentence when it has no rows. */
  public void print(Terminal terminal, String whenEmpty) {
    if (rows.size() == 1) {
      terminal.line(whenEmpty);
      return;
    }
    int[] widths = new int[rows.get(0).cells().size()];
    for (Row row : rows) {
      Arrays.setAll(widths, column -> Math.max(widths[column], row.cells().get(column).length()));
    }
    for (Row row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        String cell = row.cells().get(column);
        line.append(cell).append(" ".repeat(widths[column] - cell.length() + GAP));
      }
      terminal.line(row.tone(), line.toString().stripTrailing());
    }
  }

  private static String cell(@Nullable Object value) {
    String text =
        value instanceof Collection<?> items
            ? items.stream().map(String::valueOf).collect(Collectors.joining(","))
            : Objects.toString(value, "");
    return text.isEmpty() ? "-" : text;
  }
}
