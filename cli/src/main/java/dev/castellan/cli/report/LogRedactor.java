package dev.castellan.cli.report;

import static dev.castellan.cli.report.MessageRedactor.HIDDEN;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Takes credentials and records out of a container's log. No pattern finds a record, so a message
 * stays only if its logger is known not to quote any. Of the others, the time, level, logger,
 * exception classes and stack frames stay.
 */
final class LogRedactor {
  private static final Pattern HEAD =
      Pattern.compile(
          "\\d{4}-\\d\\d-\\d\\dT[\\d:.,]+Z? (TRACE|DEBUG|INFO|WARN|ERROR|FATAL) |\\{\"timestamp\":\\d+,\"level\":\"(\\w+)\"");
  private static final Pattern LOGGER = Pattern.compile(" \\(([a-z]\\w*(?:\\.[\\w$]+)+)\\)$");
  private static final Pattern FRAME =
      Pattern.compile(
          "\\t+(?:at [\\w.$/<>@-]+\\([\\w.: ]+\\)(?: ~?\\[[\\w.:?-]+])?|\\.\\.\\. \\d+ [a-z ]+)");
  private static final Pattern THROWN =
      Pattern.compile(
          "(?:\\t*(?:Caused by|Suppressed): )?(?:[a-z]\\w*\\.)+[\\w$]*(?:Exception|Error)\\b");
  private static final Set<String> VERBOSE = Set.of("TRACE", "DEBUG");

  private static final Pattern NODE_LOGGERS =
      Pattern.compile(
          "(?:dev\\.castellan|kafka(?!\\.request\\.)|org\\.apache\\.kafka|state\\.change)\\..*");

  /** Not those of tasks, converters, transformations or error handling. */
  private static final Pattern WORKER_LOGGERS =
      Pattern.compile(
          "dev\\.castellan\\..*|org\\.apache\\.kafka\\.(?:clients\\..*|connect\\.(?:cli\\..*|runtime\\.(?:distributed\\..*|Worker|Connect)))");

  /** What writes a log. */
  enum Program {
    /** The operator, a backup worker, a restore or a plugin's installer, which name no logger. */
    CASTELLAN,
    KAFKA,
    CONNECT
  }

  private final MessageRedactor messages;
  private final Program program;

  LogRedactor(MessageRedactor messages, Program program) {
    this.messages = messages;
    this.program = program;
  }

  String redact(String log) {
    StringBuilder redacted = new StringBuilder();
    List<String> entry = new ArrayList<>();
    for (String line : log.lines().toList()) {
      if (!entry.isEmpty() && HEAD.matcher(line).lookingAt()) {
        redacted.append(redact(entry)).append('\n');
        entry.clear();
      }
      entry.add(line);
    }
    return entry.isEmpty() ? "" : redacted.append(redact(entry)).append('\n').toString();
  }

  private String redact(List<String> entry) {
    Matcher head = HEAD.matcher(entry.get(0));
    String logger = logger(entry);
    if (!head.lookingAt()) {
      // The end of an entry whose start is lost, or what a launcher printed before it failed.
      // Only the former names a logger, and its level is lost too.
      return program == Program.CONNECT || (program == Program.KAFKA && !logger.isEmpty())
          ? outline("", logger, entry)
          : scrub(entry);
    }
    String level = head.group(1) != null ? head.group(1) : head.group(2);
    boolean quotesNoRecords =
        switch (program) {
          case CASTELLAN -> true;
          case KAFKA -> NODE_LOGGERS.matcher(logger).matches();
          case CONNECT -> WORKER_LOGGERS.matcher(logger).matches();
        };
    if (!quotesNoRecords || VERBOSE.contains(level)) {
      return outline(head.group(), logger, entry.subList(1, entry.size()));
    }
    // A connector prints what it likes between the entries, and its exceptions pass through
    // Connect.
    return program == Program.CONNECT && entry.size() > 1
        ? scrub(entry.subList(0, 1)) + trace(entry.subList(1, entry.size()))
        : scrub(entry);
  }

  /** It follows the message, which may have several lines. */
  private static String logger(List<String> entry) {
    return entry.stream()
        .map(LOGGER::matcher)
        .filter(Matcher::find)
        .map(found -> found.group(1))
        .findFirst()
        .orElse("");
  }

  /** Each message between the frames is redacted whole, since a key or a record spans lines. */
  private String scrub(List<String> lines) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    for (int i = 0; i <= lines.size(); i++) {
      if (i == lines.size() || FRAME.matcher(lines.get(i)).matches()) {
        if (i > start) {
          parts.add(messages.redact(String.join("\n", lines.subList(start, i))));
        }
        if (i < lines.size()) {
          parts.add(lines.get(i));
        }
        start = i + 1;
      }
    }
    return String.join("\n", parts);
  }

  private static String outline(String head, String logger, List<String> rest) {
    return head + HIDDEN + (logger.isEmpty() ? "" : " (" + logger + ")") + trace(rest);
  }

  private static String trace(List<String> lines) {
    return lines.stream()
        .map(
            line -> {
              Matcher thrown = THROWN.matcher(line);
              if (thrown.lookingAt()) {
                return "\n" + thrown.group() + ": " + HIDDEN;
              }
              return FRAME.matcher(line).matches() ? "\n" + line : "";
            })
        .collect(Collectors.joining());
  }
}
