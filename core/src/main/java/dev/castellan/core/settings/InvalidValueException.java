package dev.castellan.core.settings;

/**
 * A value that cannot be read. The message quotes it and gives the cause and the way out; the
 * caller puts the field's name in front, as in {@code "spec.x: " + e.getMessage()}.
 */
public final class InvalidValueException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST_QUOTE = 80;

  public InvalidValueException(Object value, String cause) {
    super('"' + printable(value) + "\" " + cause);
  }

  /** A user's text cut short and on one line, so that it cannot take over a message or a log. */
  static String printable(Object value) {
    String text = value.toString();
    String start = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text;
    return start.replaceAll("\\p{Cc}", "?");
  }
}
