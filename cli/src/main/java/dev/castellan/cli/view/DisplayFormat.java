package dev.castellan.cli.view;

import dev.castellan.cli.terminal.Terminal;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.core.settings.Durations;
import dev.castellan.core.settings.Sizes;
import dev.castellan.crds.ClusterRef;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Amounts and times as a person reads them; null stays null, and prints as a dash. */
public final class DisplayFormat {
  private DisplayFormat() {}

  public static String count(long amount, String noun) {
    return amount + " " + noun + (amount == 1 ? "" : "s");
  }

  static @Nullable String size(@Nullable Long bytes) {
    return bytes == null ? null : Sizes.format(bytes);
  }

  /** Such as "3d ago" or "in 2h". */
  static @Nullable String when(@Nullable String time, Instant now) {
    if (time == null) {
      return null;
    }
    Duration since = Duration.between(Instant.parse(time), now);
    // The operator's clock may be a little ahead of the laptop's.
    return since.toSeconds() < -2
        ? "in " + Durations.roughly(since.negated())
        : Durations.roughly(since) + " ago";
  }

  static String name(ClusterRef cluster) {
    return cluster.namespace() + "/" + cluster.name();
  }

  static void more(Terminal terminal, int unlisted) {
    if (unlisted > 0) {
      terminal.line("... and " + unlisted + " more.");
    }
  }

  /** The gaps of all reports, each with its cluster's name if there are several. */
  public static <R> List<String> gapsOf(
      List<R> reports, Function<R, ClusterRef> cluster, Function<R, List<String>> gaps) {
    return reports.stream()
        .flatMap(
            report -> {
              String where = reports.size() == 1 ? "" : "on " + name(cluster.apply(report)) + ", ";
              return gaps.apply(report).stream().map(gap -> where + gap);
            })
        .toList();
  }

  static void gaps(Terminal terminal, List<String> gaps) {
    gaps.forEach(gap -> terminal.line(TextStyle.WARNING, "Not known: " + gap));
  }
}
