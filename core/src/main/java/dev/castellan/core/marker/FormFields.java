package dev.castellan.core.marker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Named values on one line, as in a URL's query. Any text survives the round trip, and a reader
 * skips names it does not know. A missing or malformed value is an IllegalArgumentException.
 */
public final class FormFields {
  private final Map<String, String> encoded = new LinkedHashMap<>();

  public static FormFields parse(String line) {
    FormFields fields = new FormFields();
    for (String pair : line.split("&")) {
      int equals = pair.indexOf('=');
      if (equals > 0) {
        fields.encoded.put(pair.substring(0, equals), pair.substring(equals + 1));
      }
    }
    return fields;
  }

  /** The first line of a text that {@link #withLines} made. */
  public static FormFields header(String text) {
    return parse(text.lines().findFirst().orElse(""));
  }

  /** The lines after that. */
  public static Stream<FormFields> lines(String text) {
    return text.lines().skip(1).map(FormFields::parse);
  }

  /** A text with this as its header, and then one line for each item. */
  public <T> String withLines(Collection<T> items, Function<T, FormFields> line) {
    return this + items.stream().map(item -> "\n" + line.apply(item)).collect(Collectors.joining());
  }

  /** Adds a value, unless it is null. An instant is written as milliseconds since 1970. */
  public FormFields with(String name, @Nullable Object value) {
    if (value instanceof Instant instant) {
      encoded.put(name, Long.toString(instant.toEpochMilli()));
    } else if (value instanceof Collection<?> items) {
      encoded.put(name, items.stream().map(FormFields::encode).collect(Collectors.joining(",")));
    } else if (value != null) {
      encoded.put(name, encode(value));
    }
    return this;
  }

  public @Nullable String optionalText(String name) {
    String value = encoded.get(name);
    return value == null ? null : URLDecoder.decode(value, UTF_8);
  }

  public String text(String name) {
    String value = optionalText(name);
    if (value == null) {
      throw new IllegalArgumentException("The field " + name + " is missing.");
    }
    return value;
  }

  public long number(String name) {
    return Long.parseLong(text(name));
  }

  public boolean flag(String name) {
    return Boolean.parseBoolean(optionalText(name));
  }

  public Instant instant(String name) {
    return Instant.ofEpochMilli(number(name));
  }

  public @Nullable Instant optionalInstant(String name) {
    return encoded.containsKey(name) ? instant(name) : null;
  }

  public List<String> list(String name) {
    return Arrays.stream(encoded.getOrDefault(name, "").split(","))
        .filter(item -> !item.isEmpty())
        .map(item -> URLDecoder.decode(item, UTF_8))
        .toList();
  }

  @Override
  public String toString() {
    return encoded.entrySet().stream()
        .map(field -> field.getKey() + "=" + field.getValue())
        .collect(Collectors.joining("&"));
  }

  private static String encode(Object value) {
    return URLEncoder.encode(value.toString(), UTF_8);
  }
}
