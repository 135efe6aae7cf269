package dev.castellan.core.settings;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Amounts of data: {@code 1GiB} and {@code 1Gi} count in 1024s, {@code 1GB} and {@code 1G} in
 * 1000s.
 */
public final class Sizes {
  private static final String PREFIXES = "KMGTP";
  private static final Pattern SIZE =
      Pattern.compile("(" + Numbers.UNSIGNED + ")\\s*([a-zA-Z]{1,5})");
  private static final String NOT_A_SIZE =
      "is not a size. Write a number of bytes, or one with a unit, such as 512MiB or 10GB.";

  private Sizes() {}

  /**
   * Reads a number of bytes that is not negative.
   *
   * @throws InvalidValueException if the text is no size, or could be two
   */
  public static long parse(String typed) {
    String text = typed.strip();
    Optional<BigDecimal> bare = Numbers.read(text);
    if (bare.isPresent() && bare.get().signum() >= 0) {
      return Numbers.whole(bare.get(), text, " of bytes");
    }
    Matcher size = SIZE.matcher(text);
    if (!size.matches()) {
      throw new InvalidValueException(text, NOT_A_SIZE);
    }
    BigDecimal unit = bytesOf(text, size.group(1), size.group(2));
    return Numbers.whole(Numbers.decimal(size.group(1)).multiply(unit), text, " of bytes");
  }

  /** The size for a person, to one decimal place: {@code 1.5GiB}. */
  public static String format(long bytes) {
    int power = Math.min(PREFIXES.length(), (63 - Long.numberOfLeadingZeros(bytes)) / 10);
    if (bytes < 1024) {
      return bytes + "B";
    }
    String number = String.format(Locale.ROOT, "%.1f", bytes / Math.pow(1024, power));
    return number.replace(".0", "") + PREFIXES.charAt(power - 1) + "iB";
  }

  private static BigDecimal bytesOf(String text, String number, String unit) {
    String upper = unit.toUpperCase(Locale.ROOT);
    if (upper.matches("B|BYTES?")) {
      return BigDecimal.ONE;
    }
    char prefix = upper.charAt(0);
    int power = PREFIXES.indexOf(prefix) + 1;
    if (power == 0 || !upper.matches(".I?B?")) {
      throw new InvalidValueException(text, NOT_A_SIZE);
    }
    if (upper.contains("I")) {
      return BigDecimal.valueOf(1024).pow(power);
    }
    if (unit.matches("kB?|KB|[MGTP]B?")) {
      return BigDecimal.valueOf(1000).pow(power);
    }
    // The JVM's flags and Redis read 1g and 1gb in 1024s; Kubernetes reads 1G in 1000s.
    throw new InvalidValueException(
        text,
        "could mean %1$s%2$cB (powers of 1000) or %1$s%2$ciB (powers of 1024). Write the one you mean."
            .formatted(number, prefix));
  }
}
