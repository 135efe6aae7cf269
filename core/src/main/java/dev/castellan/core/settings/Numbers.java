package dev.castellan.core.settings;

import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Pattern;

/** Numbers in the notations that YAML and Helm produce. */
final class Numbers {
  /** Bounded in digits and exponent, so that no input makes the arithmetic expensive. */
  static final String UNSIGNED =
      "(?:\\d[\\d_]{0,39}(?:\\.\\d{0,40})?|\\.\\d{1,40})(?:[eE][-+]?\\d{1,3})?";

  private static final Pattern NUMBER = Pattern.compile("[-+]?" + UNSIGNED);
  private static final Pattern WITH_COMMA =
      Pattern.compile("\\d{1,20},\\d{1,20}\\s*[a-zA-Z]{0,12}");

  /** What the largest long becomes on its way through a float64, as in a Helm template. */
  private static final BigDecimal ROUNDED_MAX = new BigDecimal("9.223372036854776e18");

  private Numbers() {}

  /** The number, or empty when the text is something else. */
  static Optional<BigDecimal> read(String text) {
    if (WITH_COMMA.matcher(text).matches()) {
      throw new InvalidValueException(
          text,
          "could mean %s or %s. Write the one you mean."
              .formatted(text.replace(",", ""), text.replace(',', '.')));
    }
    return NUMBER.matcher(text).matches() ? Optional.of(decimal(text)) : Optional.empty();
  }

  static BigDecimal decimal(String number) {
    return new BigDecimal(number.replace("_", ""));
  }

  /** The number as a long; {@code what} completes "is not a whole number", as in " of bytes". */
  static long whole(BigDecimal number, String text, String what) {
    if (number.compareTo(ROUNDED_MAX) == 0) {
      return Long.MAX_VALUE;
    }
    if (number.stripTrailingZeros().scale() > 0) {
      throw new InvalidValueException(text, "is not a whole number" + what + ". Round it.");
    }
    if (number.toBigInteger().bitLength() >= Long.SIZE) {
      throw new InvalidValueException(
          text, "is out of range. The largest number" + what + " is " + Long.MAX_VALUE + ".");
    }
    return number.longValueExact();
  }
}
