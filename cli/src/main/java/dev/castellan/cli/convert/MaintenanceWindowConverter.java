package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Converts maintenanceTimeWindows, which are Quartz's cron expressions in UTC. */
final class MaintenanceWindowConverter {
  /** Quartz counts them from 1. */
  private static final List<String> DAYS = List.of("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat");

  /** Whole hours, on every day or on some days of the week. */
  private static final Pattern HOURS =
      Pattern.compile(
          "[*0] [*0] (\\*|1?\\d|2[0-3])(?:-(1?\\d|2[0-3]))? [*?] \\* ([*?]|[1-7](?:-[1-7])?(?:,[1-7](?:-[1-7])?){0,6})(?: \\*)?");

  private MaintenanceWindowConverter() {}

  static void convert(StrimziField windows, ObjectNode spec) {
    List<StrimziField> all = windows.items();
    String cron = all.size() == 1 ? all.get(0).peek().strip().toUpperCase(Locale.ROOT) : "";
    for (String day : DAYS) {
      cron = cron.replace(day.toUpperCase(Locale.ROOT), Integer.toString(DAYS.indexOf(day) + 1));
    }
    Matcher hours = HOURS.matcher(cron);
    if (!hours.matches()) {
      windows.leaveOut("it is not one range of whole hours. Write spec.maintenanceWindow.");
      return;
    }

    boolean allDay = hours.group(1).equals("*");
    int first = allDay ? 0 : Integer.parseInt(hours.group(1));
    int last = allDay ? 23 : Integer.parseInt(hours.group(hours.group(2) == null ? 1 : 2));
    boolean everyDay = hours.group(3).matches("[*?]");
    if (last < first && !everyDay) {
      // Quartz takes the early hours from the same days, where a window would run into the next.
      windows.leaveOut("on its days it is two ranges of hours. Write spec.maintenanceWindow.");
      return;
    }
    windows.take();
    ObjectNode window = spec.putObject("maintenanceWindow");
    if (!everyDay) {
      Pattern.compile(",")
          .splitAsStream(hours.group(3))
          .flatMapToInt(MaintenanceWindowConverter::days)
          .distinct()
          .forEach(day -> window.withArrayProperty("days").add(DAYS.get(day)));
    }
    window.put("start", (first < 10 ? "0" : "") + first + ":00");
    window.put("duration", Math.floorMod(last - first, 24) + 1 + "h");
  }

  /** A day or a range, which may pass the week's end. */
  private static IntStream days(String range) {
    int first = range.charAt(0) - '1';
    int last = range.charAt(range.length() - 1) - '1';
    return IntStream.rangeClosed(first, first + Math.floorMod(last - first, 7)).map(day -> day % 7);
  }
}
