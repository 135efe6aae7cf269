package dev.castellan.core.settings;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Whole-number settings. Kafka has no notion of units, so they are read off the key's name. */
final class Quantities {
  private static final Map<String, Long> MILLIS_BY_SUFFIX =
      Map.of("ms", 1L, "seconds", 1_000L, "secs", 1_000L, "minutes", 60_000L, "hours", 3_600_000L);
  private static final Pattern IN_BYTES =
      Pattern.compile("(.*\\.)?bytes(\\..*)?|.*\\.(buffer\\.size|throttled\\.rate)");
  private static final Pattern FOREVER = Pattern.compile("(?i)forever|unlimited|infinite");
  private static final Pattern ENDLESS_AT_MINUS_ONE =
      Pattern.compile("(log\\.)?(local\\.)?retention\\.(ms|minutes|hours|bytes)");
  private static final Pattern ENDLESS_AT_MAX =
      Pattern.compile(".*(max\\.compaction\\.lag\\.ms|timestamp\\.\\w+\\.max\\.ms)|flush\\.\\w+");

  private Quantities() {}

  static boolean hasUnit(String key) {
    return MILLIS_BY_SUFFIX.containsKey(suffix(key)) || IN_BYTES.matcher(key).matches();
  }

  static long read(String key, String text) {
    Optional<BigDecimal> number = Numbers.read(text);
    if (number.isPresent()) {
      return Numbers.whole(number.get(), text, "");
    }
    if (FOREVER.matcher(text).matches()) {
      return forever(key, text);
    }
    Long unit = MILLIS_BY_SUFFIX.get(suffix(key));
    if (unit != null) {
      long millis = Durations.parse(text).toMillis();
      if (millis % unit != 0) {
        throw new InvalidValueException(
            text, "is not a whole number of " + suffix(key) + ". Round it.");
      }
      return millis / unit;
    }
    if (IN_BYTES.matcher(key).matches()) {
      return Sizes.parse(text);
    }
    throw new InvalidValueException(text, "is not a number. Write a whole number with no unit.");
  }

  /** The value in a unit for people, such as 7d for 604800000; empty when that adds nothing. */
  static Optional<String> inUnits(String key, String text) {
    if (text.equals("-1") && ENDLESS_AT_MINUS_ONE.matcher(key).matches()) {
      return Optional.of("forever");
    }
    if (!text.matches("\\d{4,15}")) {
      return Optional.empty();
    }
    long value = Long.parseLong(text);
    if (suffix(key).equals("ms")) {
      return Optional.of(Durations.format(Duration.ofMillis(value)));
    }
    return IN_BYTES.matcher(key).matches() ? Optional.of(Sizes.format(value)) : Optional.empty();
  }

  private static long forever(String key, String text) {
    if (ENDLESS_AT_MINUS_ONE.matcher(key).matches()) {
      return -1;
    }
    if (ENDLESS_AT_MAX.matcher(key).matches()) {
      return Long.MAX_VALUE;
    }
    throw new InvalidValueException(text, "has no meaning for this setting. Write an amount.");
  }

  private static String suffix(String key) {
    return key.substring(key.lastIndexOf('.') + 1);
  }
}
