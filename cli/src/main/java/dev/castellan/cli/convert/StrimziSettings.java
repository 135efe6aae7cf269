package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Carries over the two maps that several of Strimzi's kinds have: config and logging. */
final class StrimziSettings {
  private static final Pattern ROOT =
      Pattern.compile(
          "(kafka|connect)\\.root\\.logger\\.level|rootLogger\\.level|log4j\\.rootLogger");
  private static final Pattern LEVEL =
      Pattern.compile("(?i)(OFF|FATAL|ERROR|WARN|INFO|DEBUG|TRACE)(\\s*,.*)?");

  private StrimziSettings() {}

  /** The settings that have a value. Each of the others gets a note. */
  static Map<String, StrimziField> of(StrimziField config) {
    config.node().properties().stream()
        .filter(setting -> setting.getValue().isNull())
        .map(setting -> config.get(setting.getKey()))
        .forEach(
            empty ->
                config
                    .source()
                    .note(
                        ConversionNote.Kind.LEFT_OUT,
                        empty.path() + " is not carried over: it has no value."));
    return config.entries();
  }

  /** Reads inline loggers, as Log4j 1 or Log4j 2 names them. */
  static void logging(StrimziField logging, ObjectNode spec) {
    if (!logging.get("type").peek().equals("inline")) {
      return;
    }
    logging.get("type").take();
    StrimziField loggers = logging.get("loggers");
    loggers
        .entries()
        .forEach(
            (key, value) -> {
              Matcher level = LEVEL.matcher(value.peek().equals("false") ? "OFF" : value.peek());
              String logger = level.matches() ? logger(key, loggers) : "";
              if (logger.matches("[A-Za-z_][\\w.$-]{0,248}")) {
                value.take();
                spec.withObjectProperty("logging").put(logger, level.group(1));
              }
            });
    loggers.entries().values().stream()
        .filter(value -> !value.source().taken.contains(value.path()))
        .forEach(value -> value.leaveOut("only a logger's level can be set."));
  }

  private static String logger(String key, StrimziField loggers) {
    if (ROOT.matcher(key).matches()) {
      return "root";
    }
    if (key.matches("logger\\..*\\.level")) {
      return loggers.get(key.replaceFirst("level$", "name")).text();
    }
    return key.startsWith("log4j.logger.") ? key.substring("log4j.logger.".length()) : "";
  }
}
