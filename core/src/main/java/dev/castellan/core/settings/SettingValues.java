package dev.castellan.core.settings;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.apache.kafka.common.config.ConfigDef.Type;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/**
 * Turns one value of a topic or broker setting into the text that Kafka reads back. Reading throws
 * {@link InvalidValueException} for a value that is wrong or ambiguous.
 */
public final class SettingValues {
  private static final Set<String> TRUE = Set.of("true", "yes", "on");
  private static final Set<String> FALSE = Set.of("false", "no", "off");

  private SettingValues() {}

  /** Reads a value by Kafka's definition of the key, and checks it against Kafka's range. */
  public static String canonical(ConfigKey key, @Nullable Object value) {
    String text = canonical(key.name, key.type, value);
    if (key.validator == null) {
      return text;
    }
    if (key.validator instanceof ConfigDef.ValidString
        || key.validator instanceof ConfigDef.ValidList) {
      text = spelledAsKafkaDoes(text, key.validator);
    }
    try {
      key.validator.ensureValid(key.name, ConfigDef.parseType(key.name, text, key.type));
    } catch (ConfigException e) {
      String cause =
          String.valueOf(e.getMessage())
              .replaceFirst("(?s)^Invalid value .*? for configuration \\S+: ", "");
      throw new InvalidValueException(
          scalarOrList(value),
          "is refused by Kafka: " + InvalidValueException.printable(cause) + ".");
    }
    return text;
  }

  /** Reads a value by its type alone; the key's name says which units apply. */
  public static String canonical(String key, Type type, @Nullable Object value) {
    if (value instanceof Collection<?> && type != Type.LIST) {
      throw new InvalidValueException(value, "is a list, but this setting takes one value.");
    }
    String text = scalarOrList(value);
    return switch (type) {
      case BOOLEAN -> bool(text.strip());
      case SHORT -> integer(key, text.strip(), Short.MAX_VALUE);
      case INT -> integer(key, text.strip(), Integer.MAX_VALUE);
      case LONG -> integer(key, text.strip(), Long.MAX_VALUE);
      case DOUBLE -> decimal(text.strip());
      case LIST -> String.join(",", items(text));
      case STRING, CLASS, PASSWORD -> text.strip();
    };
  }

  /** Reads a value whose type is unknown: units apply only when the key's name implies them. */
  public static String canonical(String key, @Nullable Object value) {
    String text = scalarOrList(value).strip();
    return Quantities.hasUnit(key) ? Long.toString(Quantities.read(key, text)) : text;
  }

  /** Whether two texts are one value to Kafka, as {@code 0} and {@code 0.0} are for a ratio. */
  public static boolean same(@Nullable Type type, @Nullable String a, @Nullable String b) {
    if (a == null || b == null) {
      return a == null && b == null;
    }
    if (a.equals(b)) {
      return true;
    }
    if (type == null) {
      return same(Type.DOUBLE, a, b) && (a + b).contains(".") || items(a).equals(items(b));
    }
    try {
      return switch (type) {
        case BOOLEAN, SHORT, INT, LONG, DOUBLE ->
            ConfigDef.parseType("", a, type).equals(ConfigDef.parseType("", b, type));
        case LIST -> items(a).equals(items(b));
        case STRING, CLASS, PASSWORD -> a.strip().equals(b.strip());
      };
    } catch (ConfigException e) {
      return false;
    }
  }

  /** A canonical value for a message, with its meaning where that helps: {@code 604800000 (7d)}. */
  public static String describe(String key, String value) {
    return Quantities.inUnits(key, value).map(units -> value + " (" + units + ")").orElse(value);
  }

  static List<String> items(String text) {
    String bare = text.strip().replaceFirst("(?s)^\\[(.*)]$", "$1");
    return Arrays.stream(bare.split(","))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .distinct()
        .toList();
  }

  private static String scalarOrList(@Nullable Object value) {
    if (value == null) {
      throw new InvalidValueException("null", "is no value. Give one, or remove the key.");
    }
    if (value instanceof Map<?, ?>) {
      throw new InvalidValueException(
          value, "is a map. Write each key on one line, with dots, as in retention.ms: 7d.");
    }
    if (value instanceof Collection<?> list) {
      return list.stream().map(SettingValues::scalarOrList).collect(Collectors.joining(","));
    }
    if (value instanceof Double number && Double.isFinite(number)) {
      // Double.toString is not always the shortest form before JDK 19.
      BigDecimal exact =
          number == 0x1p63 ? BigDecimal.valueOf(Long.MAX_VALUE) : BigDecimal.valueOf(number);
      return exact.stripTrailingZeros().toPlainString();
    }
    return value.toString();
  }

  private static String bool(String text) {
    String lower = text.toLowerCase(Locale.ROOT);
    if (!TRUE.contains(lower) && !FALSE.contains(lower)) {
      throw new InvalidValueException(text, "is not a boolean. Write true or false.");
    }
    return Boolean.toString(TRUE.contains(lower));
  }

  private static String integer(String key, String text, long max) {
    long value = Quantities.read(key, text);
    if (value > max || value < -max - 1) {
      throw new InvalidValueException(
          text, "is out of range. Kafka takes at most " + max + " for this setting.");
    }
    return Long.toString(value);
  }

  private static String decimal(String text) {
    return Numbers.read(text)
        .map(BigDecimal::doubleValue)
        .filter(Double::isFinite)
        .orElseThrow(
            () -> new InvalidValueException(text, "is not a number. Write one such as 0.5."))
        .toString();
  }

  /** Kafka refuses GZIP for gzip, and shows its choices only in the validator's description. */
  private static String spelledAsKafkaDoes(String text, ConfigDef.Validator validator) {
    List<String> choices = items(validator.toString());
    return items(text).stream()
        .map(item -> choices.stream().filter(item::equalsIgnoreCase).findFirst().orElse(item))
        .distinct()
        .collect(Collectors.joining(","));
  }
}
