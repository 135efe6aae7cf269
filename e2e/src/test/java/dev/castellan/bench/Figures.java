package dev.castellan.bench;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** The results. Every goal is an upper limit. */
final class Figures {
  private final ObjectNode all = JsonNodeFactory.instance.objectNode();

  void add(String name, double value, double goal, String detail, Object... arguments) {
    String text = String.format(Locale.ROOT, detail, arguments);
    boolean met = value <= goal;
    all.putObject(name)
        .put("value", Math.round(value * 1000) / 1000.0)
        .put("goal", goal)
        .put("met", met)
        .put("detail", text);
    say("%-6s %-32s %8.3f (goal %s)  %s", met ? "met" : "MISSED", name, value, goal, text);
  }

  /** The median of the rounds' ratios, since the machine's speed drifts. Times are in seconds. */
  void ratio(String name, List<Double> ours, List<Double> floor, double goal, String work) {
    List<Double> ratios =
        IntStream.range(0, ours.size()).mapToObj(i -> ours.get(i) / floor.get(i)).toList();
    add(
        name,
        median(ratios),
        goal,
        "%s: %.3f s against a floor of %.3f s, median of %d (%.2fx to %.2fx)",
        work,
        median(ours),
        median(floor),
        ours.size(),
        Collections.min(ratios),
        Collections.max(ratios));
  }

  void notMeasured(String row, Throwable cause) {
    all.putObject(row)
        .putNull("value")
        .putNull("goal")
        .put("met", false)
        .put("detail", "Not measured: " + cause);
    say("FAILED %s", row);
    cause.printStackTrace(System.out);
  }

  String json() {
    return all.toString();
  }

  static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
  }

  static double secondsSince(long nanoTime) {
    return (System.nanoTime() - nanoTime) / 1e9;
  }

  static void say(String format, Object... arguments) {
    System.out.println(String.format(Locale.ROOT, format, arguments));
  }
}
