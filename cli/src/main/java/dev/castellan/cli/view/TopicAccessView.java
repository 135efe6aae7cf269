package dev.castellan.cli.view;

import dev.castellan.cli.terminal.Table;
import dev.castellan.cli.terminal.Terminal;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.core.report.TopicAccessReport;
import dev.castellan.core.report.TopicAccessReport.Principal;
import dev.castellan.core.report.TopicAccessReport.Rule;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Who may use a topic. */
public final class TopicAccessView {
  private TopicAccessView() {}

  public static void print(Terminal terminal, TopicAccessReport access, Instant now) {
    terminal.line(
        TextStyle.HEADING,
        "Access to topic %s on %s%s"
            .formatted(
                access.topic(),
                DisplayFormat.name(access.cluster()),
                access.knownSince() == null
                    ? ""
                    : " (use known from " + DisplayFormat.when(access.knownSince(), now) + ")"));
    Table table = new Table("PRINCIPAL", "HOST", "MAY", "LAST READ", "LAST WRITE", "BECAUSE OF");
    for (Principal entry : access.principals()) {
      table.add(
          entry.operations().isEmpty() ? TextStyle.WARNING : TextStyle.PLAIN,
          entry.principal(),
          entry.host(),
          entry.operations().isEmpty() ? "nothing" : entry.operations(),
          DisplayFormat.when(entry.lastRead(), now),
          DisplayFormat.when(entry.lastWrite(), now),
          Stream.concat(bySource(entry.allowedBy(), ""), bySource(entry.deniedBy(), "denies "))
              .collect(Collectors.joining("; ")));
    }
    table.print(terminal, "No ACL allows any principal to use it.");
    DisplayFormat.more(terminal, access.principalCount() - access.principals().size());
    access.notes().forEach(terminal::line);
    DisplayFormat.gaps(terminal, access.gaps());
  }

  private static Stream<String> bySource(List<Rule> rules, String verb) {
    return rules.stream()
        .collect(
            Collectors.groupingBy(
                rule ->
                    rule.resource() == null ? "hand-made ACL" : rule.kind() + " " + rule.resource(),
                LinkedHashMap::new,
                Collectors.mapping(Rule::text, Collectors.joining(", "))))
        .entrySet()
        .stream()
        .map(source -> source.getKey() + ": " + verb + source.getValue());
  }
}
