package dev.castellan.cli.view;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.castellan.cli.terminal.Table;
import dev.castellan.cli.terminal.Terminal;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.core.lag.RetentionWarning;
import dev.castellan.core.report.GroupsReport;
import dev.castellan.core.report.GroupsReport.Group;
import dev.castellan.core.settings.Durations;
import dev.castellan.core.settings.Sizes;
import dev.castellan.core.topic.TopicConfig;
import dev.castellan.crds.ClusterRef;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Groups with their lag, and what retention is about to take from them. */
public record GroupsView(Terminal terminal, Instant now) {
  private static final int MOST_WARNINGS = 20;

  /** A group and its cluster. */
  public record ListedGroup(ClusterRef cluster, @JsonUnwrapped Group group) {}

  public void list(List<ListedGroup> groups, boolean withCluster, List<String> gaps) {
    String[] headers = {
      "CLUSTER", "GROUP", "TYPE", "STATE", "MEMBERS", "LAG", "TIME BEHIND", "RETENTION", "TOPICS"
    };
    int first = withCluster ? 0 : 1;
    Table table = new Table(Arrays.copyOfRange(headers, first, headers.length));
    for (ListedGroup listed : groups) {
      Group group = listed.group();
      int unnamed = group.topicCount() - group.topics().size();
      @Nullable Object[] cells = {
        DisplayFormat.name(listed.cluster()),
        group.name(),
        group.type(),
        group.state(),
        group.memberCount(),
        group.lag(),
        time(group.lagSeconds()),
        retention(group.lostRecords(), group.expiringRecords()),
        String.join(",", group.topics()) + (unnamed > 0 ? " and " + unnamed + " more" : "")
      };
      table.add(
          style(group.lostRecords(), group.expiringRecords()),
          Arrays.copyOfRange(cells, first, cells.length));
    }
    table.print(terminal, "No consumer, share or streams group was found.");
    warnings(groups.stream().map(ListedGroup::group).toList());
    DisplayFormat.gaps(terminal, gaps);
  }

  public void describe(ListedGroup listed, List<String> gaps) {
    Group group = listed.group();
    terminal.line(
        TextStyle.HEADING,
        "Group %s on %s (%s): %s"
            .formatted(
                group.name(), DisplayFormat.name(listed.cluster()), group.type(), group.state()));
    if (group.lag() != null) {
      String oldest = time(group.lagSeconds());
      terminal.line(
          group.lag() == 0
              ? "It has caught up."
              : "It is %s behind%s."
                  .formatted(
                      DisplayFormat.count(group.lag(), "record"),
                      oldest == null ? "" : "; the oldest is " + oldest + " old"));
    }
    partitions(Objects.requireNonNullElse(group.partitions(), List.of()));
    members(Objects.requireNonNullElse(group.members(), List.of()));
    warnings(List.of(group));
    DisplayFormat.gaps(terminal, gaps);
  }

  private void partitions(List<GroupsReport.Partition> partitions) {
    terminal.section("Partitions");
    Table table =
        new Table(
            "TOPIC", "PARTITION", "OFFSET", "END", "LAG", "TIME BEHIND", "RETENTION", "MEMBER");
    for (GroupsReport.Partition one : partitions) {
      table.add(
          style(one.lostRecords(), one.expiringRecords()),
          one.topic(),
          one.partition(),
          one.offset(),
          one.endOffset(),
          one.lag(),
          time(one.lagSeconds()),
          retention(one.lostRecords(), one.expiringRecords()),
          one.members());
    }
    table.print(terminal, "None.");
  }

  private void members(List<GroupsReport.Member> members) {
    terminal.section("Members");
    Table table = new Table("MEMBER", "CLIENT ID", "ADDRESS", "POD", "PARTITIONS", "LAG");
    for (GroupsReport.Member one : members) {
      table.add(
          TextStyle.PLAIN,
          one.id(),
          one.clientId(),
          one.address(),
          one.pod(),
          one.partitions(),
          one.lag());
    }
    table.print(terminal, "None.");
  }

  /** They come last, where a long table does not push them off the screen. */
  private void warnings(List<Group> groups) {
    List<String> lines = new ArrayList<>();
    for (Group group : groups) {
      group.warnings().forEach(warning -> lines.addAll(sentences(group.name(), warning)));
    }
    if (lines.isEmpty()) {
      return;
    }
    terminal.section("Retention");
    lines.stream().limit(MOST_WARNINGS).forEach(line -> terminal.line(TextStyle.WARNING, line));
    DisplayFormat.more(terminal, lines.size() - MOST_WARNINGS);
    if (groups.stream().anyMatch(group -> group.expiringRecords() > 0)) {
      terminal.line("To keep them, raise that setting on the topic until the group has caught up.");
    }
  }

  private List<String> sentences(String group, RetentionWarning warning) {
    List<String> lines = new ArrayList<>();
    if (warning.expiringRecords() > 0) {
      lines.add(
          "! %s is about to lose %s of %s: %s."
              .formatted(
                  group,
                  DisplayFormat.count(warning.expiringRecords(), "unread record"),
                  warning.topic(),
                  cause(warning)));
    }
    if (warning.lostRecords() > 0) {
      lines.add(
          "! %s has lost %s of %s, which Kafka has removed."
              .formatted(
                  group,
                  DisplayFormat.count(warning.lostRecords(), "unread record"),
                  warning.topic()));
    }
    return lines;
  }

  private String cause(RetentionWarning warning) {
    long limit = Objects.requireNonNullElse(warning.limit(), 0L);
    if (TopicConfig.RETENTION_BYTES.equals(warning.setting())) {
      return "retention.bytes is %s, and unread records fill most of it"
          .formatted(Sizes.format(limit));
    }
    String setting = "retention.ms is " + Durations.format(Duration.ofMillis(limit));
    String expiresAt = warning.expiresAt();
    if (expiresAt == null) {
      return setting;
    }
    return setting
        + ", so the first can go "
        + (Instant.parse(expiresAt).isAfter(now.plusSeconds(3))
            ? DisplayFormat.when(expiresAt, now)
            : "at any moment");
  }

  private static String retention(long lost, long expiring) {
    List<String> parts = new ArrayList<>();
    if (lost > 0) {
      parts.add(lost + " lost");
    }
    if (expiring > 0) {
      parts.add(expiring + " expiring");
    }
    return String.join(", ", parts);
  }

  private static TextStyle style(long lost, long expiring) {
    return lost > 0 ? TextStyle.BAD : expiring > 0 ? TextStyle.WARNING : TextStyle.PLAIN;
  }

  /** In two units at most, such as 6d23h. */
  private static @Nullable String time(@Nullable Long seconds) {
    if (seconds == null) {
      return null;
    }
    Duration time = Duration.ofSeconds(seconds);
    ChronoUnit unit =
        time.toDays() > 0
            ? ChronoUnit.HOURS
            : time.toHours() > 0 ? ChronoUnit.MINUTES : ChronoUnit.SECONDS;
    return Durations.format(time.truncatedTo(unit));
  }
}
