package dev.castellan.cli.manifest;

import org.jspecify.annotations.Nullable;

/**
 * Something to tell the author of a manifest.
 *
 * @param severity error or warning
 * @param resource as Kind/name; null when the file could not be read that far
 */
public record LintFinding(
    String severity, String file, int line, @Nullable String resource, String message) {
  static final String ERROR = "error";
  static final String WARNING = "warning";

  public boolean fails() {
    return severity.equals(ERROR);
  }

  /** In the form that editors and CI systems link to the line. */
  public String text() {
    return "%s:%d: %s: %s%s"
        .formatted(file, line, severity, resource == null ? "" : resource + ": ", message);
  }
}
