package dev.castellan.core.connector;

import dev.castellan.core.text.PrintableText;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes what Connect says about a connector fit for a status: short, and without its secrets. */
public final class FailureText {
  private static final String HIDDEN = "[hidden]";
  private static final int MAX_LINE = 400;
  private static final int MAX_MESSAGE = 1000;
  private static final int MIN_PART = 4;
  private static final String CAUSED_BY = "Caused by: ";

  /** The password within a JAAS entry or a URL, which a message may quote alone. */
  private static final Pattern INNER_PASSWORD =
      Pattern.compile(
          "(?i)(?:password|secret)\\s*=\\s*(?:\"([^\"]+)\"|'([^']+)'|([^\\s;&]+))|://[^/:@]*:([^@/]+)@");

  private final Set<String> secrets;

  /**
   * @param values those of the connector's configFrom
   */
  public FailureText(Collection<String> values) {
    secrets =
        values.stream()
            .flatMap(FailureText::forms)
            .filter(form -> !form.isEmpty())
            .collect(Collectors.toSet());
  }

  private static Stream<String> forms(String value) {
    String stripped = value.strip();
    List<String> parts = new ArrayList<>(stripped.lines().map(String::strip).toList());
    INNER_PASSWORD
        .matcher(stripped)
        .results()
        .forEach(
            found -> {
              for (int group = 1; group <= found.groupCount(); group++) {
                if (found.group(group) != null) {
                  parts.add(found.group(group));
                }
              }
            });
    parts.removeIf(part -> part.length() < MIN_PART);
    parts.add(stripped);
    return parts.stream()
        .flatMap(
            part ->
                Stream.of(
                    part,
                    URLEncoder.encode(part, StandardCharsets.UTF_8),
                    part.replace("\\", "\\\\").replace("\"", "\\\"")));
  }

  /** Secrets that overlap are hidden together, so that no end of one is left. */
  public String redact(String text) {
    BitSet secret = new BitSet();
    for (String value : secrets) {
      for (int at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1)) {
        secret.set(at, at + value.length());
      }
    }
    StringBuilder shown = new StringBuilder();
    int from = 0;
    for (int to = secret.nextSetBit(0); to >= 0; to = secret.nextSetBit(from)) {
      shown.append(text, from, to).append(HIDDEN);
      from = secret.nextClearBit(to);
    }
    return shown.append(text, from, text.length()).toString();
  }

  /** Whether the whole text is a secret. */
  boolean isSecret(String text) {
    return secrets.contains(text);
  }

  /** A message on one line. */
  public String message(String text) {
    return PrintableText.shorten(redact(text).strip().replaceAll("\\s+", " "), MAX_MESSAGE);
  }

  /** A stack trace's first exception, and its root cause. */
  public String cause(String trace) {
    List<String> lines = redact(trace).strip().lines().toList();
    String first = lines.isEmpty() ? "Connect gives no cause." : exception(lines.get(0));
    return lines.stream()
        .filter(line -> line.startsWith(CAUSED_BY))
        .reduce((outer, inner) -> inner)
        .map(root -> exception(root.substring(CAUSED_BY.length())))
        .filter(root -> !first.contains(root))
        .map(root -> first + " " + CAUSED_BY + root)
        .orElse(first);
  }

  private static String exception(String line) {
    String text =
        PrintableText.shorten(line, MAX_LINE).replaceFirst("^([a-z]\\w*\\.)+(?=[A-Z])", "").strip();
    return text.endsWith(".") ? text : text + ".";
  }
}
