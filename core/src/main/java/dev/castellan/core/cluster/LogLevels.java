package dev.castellan.core.cluster;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the field spec.logging. */
public final class LogLevels {
  private static final Pattern LOGGER = Pattern.compile("[A-Za-z_][A-Za-z0-9_.$-]{0,248}");
  private static final List<String> LEVELS =
      List.of("OFF", "FATAL", "ERROR", "WARN", "INFO", "DEBUG", "TRACE");

  private LogLevels() {}

  /**
   * @throws SpecRefusedException for a wrong logger or level
   */
  public static Map<String, String> of(@Nullable Map<String, String> typed) {
    Map<String, String> levels = new TreeMap<>();
    for (var entry : Objects.requireNonNullElse(typed, Map.<String, String>of()).entrySet()) {
      String logger = entry.getKey();
      if (!LOGGER.matcher(logger).matches()) {
        throw new SpecRefusedException(
            "spec.logging[%s] is no logger's name. Use root, or a package or class such as kafka.server."
                .formatted(logger));
      }
      String level = String.valueOf(entry.getValue()).toUpperCase(Locale.ROOT);
      if (!LEVELS.contains(level)) {
        throw new SpecRefusedException(
            "spec.logging[%s] is %s. Set it to one of %s."
                .formatted(logger, entry.getValue(), String.join(", ", LEVELS)));
      }
      levels.put(logger, level);
    }
    return levels;
  }
}
