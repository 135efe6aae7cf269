package dev.castellan.core.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes text from Kafka or its clients fit for YAML and for a terminal. A character that either
 * cannot take is written as in Java source; letters of every script stay as they are.
 */
public final class PrintableText {
  private static final int MAX_QUOTED = 128;
  private static final String CUT = "...";
  private static final Pattern LOOKS_ESCAPED = Pattern.compile("\\\\(?=u[0-9a-f]{4})");
  private static final String BACKSLASH = Matcher.quoteReplacement(escape('\\'));

  /** Format characters too, but ordinary words of several scripts need them. */
  private static final int NON_JOINER = 0x200c;

  private static final int JOINER = 0x200d;

  private PrintableText() {}

  /** Text that is printable already comes back as it is, so this can be applied twice. */
  public static String of(String text) {
    if (text.codePoints().allMatch(PrintableText::isPrintable)) {
      return text;
    }
    StringBuilder printable = new StringBuilder();
    for (int point : text.codePoints().toArray()) {
      for (char unit : Character.toChars(point)) {
        printable.append(isPrintable(point) ? String.valueOf(unit) : escape(unit));
      }
    }
    return printable.toString();
  }

  /** As {@link #of}, but two different names never give the same result. Apply it once. */
  public static String name(String name) {
    return of(LOOKS_ESCAPED.matcher(name).replaceAll(BACKSLASH));
  }

  /** A name for a message: in quotes, and of bounded length. */
  public static String quote(String name) {
    return '"' + shorten(name(name).replace("\"", escape('"')), MAX_QUOTED) + '"';
  }

  /** Printable, and of at most this many code points. */
  public static String shorten(String text, int limit) {
    String printable = of(text);
    return printable.codePointCount(0, printable.length()) <= limit
        ? printable
        : printable.substring(0, printable.offsetByCodePoints(0, limit - CUT.length())) + CUT;
  }

  private static boolean isPrintable(int point) {
    return switch (Character.getType(point)) {
      case Character.CONTROL,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      case Character.FORMAT -> point == NON_JOINER || point == JOINER;
      // The last two code points of each plane are no characters.
      default -> (point & 0xfffe) != 0xfffe;
    };
  }

  private static String escape(char unit) {
    return "\\u%04x".formatted((int) unit);
  }
}
