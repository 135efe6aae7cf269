package dev.castellan.backup.archive;

import java.time.Instant;
import java.util.HexFormat;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/** Names of objects of records: a time and a random part, so that they sort by age. */
public final class ObjectNames {
  private static final int TIME_DIGITS = 13;
  private static final Pattern NAME = Pattern.compile("[0-9]{13}-[0-9a-f]{16}");

  private ObjectNames() {}

  static String create(Instant time) {
    return before(time) + "-" + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
  }

  /** Sorts just before the names of this time. */
  public static String before(Instant time) {
    return String.format(Locale.ROOT, "%013d", Math.max(0, time.toEpochMilli()));
  }

  public static Instant time(String name) {
    return Instant.ofEpochMilli(Long.parseLong(name.substring(0, TIME_DIGITS)));
  }

  public static boolean isValid(String name) {
    return NAME.matcher(name).matches();
  }
}
