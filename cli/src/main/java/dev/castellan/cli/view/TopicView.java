package dev.castellan.cli.view;

import dev.castellan.cli.terminal.Table;
import dev.castellan.cli.terminal.Terminal;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.core.report.TopicReport;
import dev.castellan.core.settings.SettingValues;
import dev.castellan.core.settings.Sizes;
import dev.castellan.core.topic.TopicConfig;
import java.time.Instant;

/** One topic: all of it, who uses it, or what its deletion would cost. */
public record TopicView(Terminal terminal, TopicReport topic, Instant now) {

  /** Everything; Kafka's untouched defaults only on request, as there are some thirty. */
  public void describe(boolean allSettings) {
    heading();
    if (topic.id() != null) {
      partitions();
      settings(allSettings);
    }
    users();
  }

  public void who() {
    heading();
    users();
  }

  /** What a deletion would discard, and who would notice. */
  public void deletion() {
    heading();
    terminal.line("");
    terminal.line(topic.deletion().outcome());
    if (topic.deletion().discards()) {
      terminal.line(
          TextStyle.BAD,
          "! DISCARDS DATA: up to %s (%s) in %s, and the offsets of %s."
              .formatted(
                  DisplayFormat.count(topic.records(), "record"),
                  Sizes.format(topic.bytes()),
                  DisplayFormat.count(topic.partitions().size(), "partition"),
                  DisplayFormat.count(
                      topic.groups().stream().filter(group -> group.lag() != null).count(),
                      "group")));
    }
    users();
  }

  private void heading() {
    terminal.line(
        TextStyle.HEADING, "Topic " + topic.name() + " on " + DisplayFormat.name(topic.cluster()));
    if (topic.id() == null) {
      terminal.line(
          TextStyle.WARNING, "Deleted " + DisplayFormat.when(topic.deletedAt(), now) + ".");
    } else if (topic.purgeAt() != null) {
      terminal.line(
          TextStyle.WARNING,
          "Deleted %s and closed to clients. Its records go %s, unless you restore it."
              .formatted(
                  DisplayFormat.when(topic.deletedAt(), now),
                  DisplayFormat.when(topic.purgeAt(), now)));
    } else {
      String owner = topic.owner() == null ? "unmanaged" : "managed by KafkaTopic " + topic.owner();
      terminal.line("Id " + topic.id() + ", " + owner + ".");
    }
    DisplayFormat.gaps(terminal, topic.gaps());
  }

  private void partitions() {
    terminal.section("Partitions");
    Table table =
        new Table("PARTITION", "LEADER", "REPLICAS", "ISR", "ELR", "START", "END", "SIZE");
    for (TopicReport.PartitionDetail p : topic.partitions()) {
      TextStyle whenLed =
          p.isr().size() < p.replicas().size() ? TextStyle.WARNING : TextStyle.PLAIN;
      table.add(
          p.leader() == null ? TextStyle.BAD : whenLed,
          p.partition(),
          p.leader(),
          p.replicas(),
          p.isr(),
          p.elr(),
          p.startOffset(),
          p.endOffset(),
          DisplayFormat.size(p.bytes()));
    }
    table.print(terminal, "None.");
  }

  private void settings(boolean all) {
    terminal.section("Settings");
    Table table = new Table("KEY", "VALUE", "SOURCE");
    for (TopicReport.Setting s : topic.settings()) {
      if (all || !s.source().equals("default") || TopicConfig.CONSEQUENTIAL.contains(s.key())) {
        table.add(TextStyle.PLAIN, s.key(), SettingValues.describe(s.key(), s.value()), s.source());
      }
    }
    table.print(terminal, "None.");
  }

  private void users() {
    terminal.section("Groups");
    Table groups = new Table("GROUP", "STATE", "MEMBERS", "LAG");
    topic
        .groups()
        .forEach(g -> groups.add(TextStyle.PLAIN, g.name(), g.state(), g.members(), g.lag()));
    groups.print(terminal, "None.");
    terminal.section(
        "Clients"
            + (topic.knownSince() == null
                ? ""
                : " (known from " + DisplayFormat.when(topic.knownSince(), now) + ")"));
    Table clients = new Table("ACTION", "CLIENT ID", "PRINCIPAL", "ADDRESS", "POD", "LAST SEEN");
    for (TopicReport.Client c : topic.clients()) {
      clients.add(
          c.action().equals("recreate") ? TextStyle.WARNING : TextStyle.PLAIN,
          c.action() + (c.ignored() ? " (ignored)" : ""),
          c.clientId(),
          c.principal(),
          c.address(),
          c.pod(),
          DisplayFormat.when(c.lastSeen(), now));
    }
    clients.print(terminal, topic.knownSince() == null ? "Not known." : "None.");
  }
}
