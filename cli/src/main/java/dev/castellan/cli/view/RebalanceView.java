package dev.castellan.cli.view;

import dev.castellan.cli.terminal.Table;
import dev.castellan.cli.terminal.Terminal;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.core.report.RebalanceReport;
import dev.castellan.core.settings.Durations;
import dev.castellan.core.settings.Sizes;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a rebalance would change. The summary comes last, below what may be many moves. */
public final class RebalanceView {
  private RebalanceView() {}

  public static void print(Terminal terminal, RebalanceReport plan) {
    Table moves = new Table("TOPIC", "PARTITION", "FROM", "TO", "COPIES");
    for (RebalanceReport.PartitionMove move : plan.moves()) {
      moves.add(
          TextStyle.PLAIN,
          move.topic(),
          move.partition(),
          move.from(),
          move.to(),
          Sizes.format(move.bytes()));
    }
    moves.print(terminal, "No replica needs to move.");
    DisplayFormat.more(terminal, plan.moveCount() - plan.moves().size());
    terminal.line("");
    Table brokers = new Table("BROKER", "DATA", "OF DISK", "TRAFFIC/S", "REPLICAS", "LEADERS");
    for (RebalanceReport.Shift broker : plan.brokers()) {
      brokers.add(
          TextStyle.PLAIN,
          broker.id(),
          change(Sizes.format(broker.bytes()), Sizes.format(broker.bytesAfter())),
          change(
              percent(broker.bytes(), broker.capacity()),
              percent(broker.bytesAfter(), broker.capacity())),
          change(DisplayFormat.size(broker.traffic()), DisplayFormat.size(broker.trafficAfter())),
          change(broker.replicas(), broker.replicasAfter()),
          change(broker.leaders(), broker.leadersAfter()));
    }
    brokers.print(terminal, "No broker is known.");
    DisplayFormat.gaps(terminal, plan.gaps());
    terminal.line(
        TextStyle.HEADING,
        "Rebalance of %s: %s to move, %s to copy, %s.%s"
            .formatted(
                DisplayFormat.name(plan.cluster()),
                DisplayFormat.count(plan.moveCount(), "partition"),
                Sizes.format(plan.bytes()),
                DisplayFormat.count(plan.elections(), "leader election"),
                time(plan)));
  }

  private static String time(RebalanceReport plan) {
    if (plan.bytes() == 0) {
      return "";
    }
    Long throttle = plan.throttle();
    Long seconds = plan.seconds();
    return throttle == null || seconds == null
        ? " The copies are not throttled."
        : " At the throttle of %s/s, that takes about %s."
            .formatted(Sizes.format(throttle), Durations.format(Duration.ofSeconds(seconds)));
  }

  private static @Nullable String percent(long bytes, @Nullable Long capacity) {
    return capacity == null ? null : Math.round(100.0 * bytes / capacity) + "%";
  }

  private static @Nullable String change(@Nullable Object before, @Nullable Object after) {
    return before == null ? null : before + " -> " + after;
  }
}
