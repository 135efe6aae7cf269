package dev.castellan.core.settings;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time such as {@code 30s}, {@code 7d}, {@code 1h30m} and {@code 2 weeks}. */
public final class Durations {
  private record Unit(String symbol, long millis, String spellings) {}

  private static final List<Unit> UNITS =
      List.of(
          new Unit("d", 86_400_000L, "d|days?"),
          new Unit("h", 3_600_000L, "h|hrs?|hours?"),
          new Unit("m", 60_000L, "m|mins?|minutes?"),
          new Unit("s", 1_000L, "s|secs?|seconds?"),
          new Unit("ms", 1L, "ms|millis|milliseconds?"),
          new Unit("w", 604_800_000L, "w|weeks?"));
  private static final Pattern TERM =
      Pattern.compile("\\G(" + Numbers.UNSIGNED + ")\\s*([a-zA-Z]{1,12})\\s*");
  private static final String NOT_A_DURATION =
      "is not a duration. Write a number with ms, s, m, h, d or w, such as 30s or 7d.";

  private Durations() {}

  /**
   * Reads a duration that is not negative. Every number but 0 needs a unit.
   *
   * @throws InvalidValueException if the text is no duration, or could be two
   */
  public static Duration parse(String typed) {
    String text = typed.strip();
    Optional<BigDecimal> bare = Numbers.read(text);
    if (bare.isPresent() && bare.get().signum() == 0) {
      return Duration.ZERO;
    }
    if (bare.isPresent() && bare.get().signum() > 0) {
      throw new InvalidValueException(
          text, "could mean seconds or milliseconds. Write %1$ss or %1$sms.".formatted(text));
    }
    BigDecimal millis = BigDecimal.ZERO;
    Matcher term = TERM.matcher(text);
    int end = 0;
    while (term.find()) {
      long unit = millisOf(text, term.group(1), term.group(2));
      millis = millis.add(Numbers.decimal(term.group(1)).multiply(BigDecimal.valueOf(unit)));
      end = term.end();
    }
    if (end == 0 || end < text.length()) {
      throw new InvalidValueException(text, NOT_A_DURATION);
    }
    return Duration.ofMillis(Numbers.whole(millis, text, " of milliseconds"));
  }

  /** The exact duration in the fewest units, as {@link #parse} reads it: {@code 1h30m}. */
  public static String format(Duration duration) {
    long left = Math.max(0, duration.toMillis());
    StringBuilder text = new StringBuilder();
    for (Unit unit : UNITS) {
      if (left >= unit.millis()) {
        text.append(left / unit.millis()).append(unit.symbol());
        left %= unit.millis();
      }
    }
    return text.isEmpty() ? "0s" : text.toString();
  }

  /** The duration rounded down to its largest unit, as kubectl prints an age: {@code 3d}. */
  public static String roughly(Duration duration) {
    long millis = duration.toMillis();
    return UNITS.stream()
        .filter(unit -> unit.millis() >= 1_000 && millis >= unit.millis())
        .findFirst()
        .map(unit -> millis / unit.millis() + unit.symbol())
        .orElse("0s");
  }

  private static long millisOf(String text, String number, String unit) {
    if (unit.equals("M")) {
      throw new InvalidValueException(
          text,
          "could mean minutes or months. Write %sm for minutes, or %sd for months of 30 days."
              .formatted(number, times(number, 30)));
    }
    String lower = unit.toLowerCase(Locale.ROOT);
    if (lower.matches("mo|months?")) {
      throw unevenUnit(text, times(number, 30), times(number, 31));
    }
    if (lower.matches("y|yrs?|years?")) {
      throw unevenUnit(text, times(number, 365), times(number, 366));
    }
    return UNITS.stream()
        .filter(known -> lower.matches(known.spellings()))
        .findFirst()
        .orElseThrow(() -> new InvalidValueException(text, NOT_A_DURATION))
        .millis();
  }

  private static InvalidValueException unevenUnit(String text, String fewer, String more) {
    return new InvalidValueException(
        text, "could mean %sd or %sd. Write it in days.".formatted(fewer, more));
  }

  private static String times(String number, int factor) {
    return Numbers.decimal(number)
        .multiply(BigDecimal.valueOf(factor))
        .stripTrailingZeros()
        .toPlainString();
  }
}
