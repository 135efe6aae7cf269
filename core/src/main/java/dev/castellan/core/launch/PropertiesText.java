package dev.castellan.core.launch;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Properties;
import java.util.SortedMap;
import java.util.TreeMap;

/** Java's properties format, written so that equal settings give equal text. */
public final class PropertiesText {
  private PropertiesText() {}

  /** Sorted, with no date, and in ASCII, which is how Kafka reads it. */
  public static String write(Map<String, String> settings) {
    StringBuilder text = new StringBuilder();
    new TreeMap<>(settings)
        .forEach(
            (key, value) ->
                text.append(escape(key, true))
                    .append('=')
                    .append(escape(value, false))
                    .append('\n'));
    return text.toString();
  }

  public static SortedMap<String, String> read(String text) {
    Properties properties = new Properties();
    try {
      properties.load(new StringReader(text));
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    SortedMap<String, String> settings = new TreeMap<>();
    properties.forEach((key, value) -> settings.put((String) key, (String) value));
    return settings;
  }

  // Properties.store would add the date, and before Java 18 it does not sort.
  private static String escape(String text, boolean key) {
    StringBuilder escaped = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~') {
        escaped.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else if (c == '\\' || (key && " =:#!".indexOf(c) >= 0) || (i == 0 && c == ' ')) {
        escaped.append('\\').append(c);
      } else {
        escaped.append(c);
      }
    }
    return escaped.toString();
  }
}
