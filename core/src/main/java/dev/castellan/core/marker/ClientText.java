package dev.castellan.core.marker;

import org.jspecify.annotations.Nullable;

/** Client ids, group names and principals are users' text: any length, any character. */
public final class ClientText {
  public static final int MAX_LENGTH = 128;

  private ClientText() {}

  /** Short enough to keep. A request may carry no client id at all. */
  public static String truncate(@Nullable String text) {
    if (text == null) {
      return "";
    }
    if (text.length() <= MAX_LENGTH) {
      return text;
    }
    boolean splitsPair = Character.isHighSurrogate(text.charAt(MAX_LENGTH - 1));
    return text.substring(0, splitsPair ? MAX_LENGTH - 1 : MAX_LENGTH);
  }

  /** Printable ASCII on one line, without quotes, of bounded length: fit for a log or a status. */
  public static String escape(String text) {
    StringBuilder escaped = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      boolean plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
      String piece = plain ? String.valueOf(c) : String.format("\\u%04x", (int) c);
      if (escaped.length() + piece.length() > MAX_LENGTH) {
        return escaped + "...";
      }
      escaped.append(piece);
    }
    return escaped.toString();
  }

  public static String quote(String text) {
    return '"' + escape(text) + '"';
  }
}
