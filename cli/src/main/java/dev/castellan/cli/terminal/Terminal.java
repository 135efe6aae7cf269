package dev.castellan.cli.terminal;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/**
 * The plugin's streams. Results go to {@code out}; notes, progress and errors to {@code err}.
 *
 * @param interactive whether a person is watching both
 */
public record Terminal(
    InputStream in, PrintWriter out, PrintWriter err, boolean interactive, boolean colour) {
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  public void line(String text) {
    line(TextStyle.PLAIN, text);
  }

  public void line(TextStyle tone, String text) {
    out.println(paint(tone, text));
  }

  /** A heading, set off from what came before. */
  public void section(String title) {
    out.println();
    line(TextStyle.HEADING, title);
  }

  public void note(String text) {
    out.flush();
    err.println(printable(text));
  }

  public void error(String text) {
    out.flush();
    err.println(paint(TextStyle.BAD, "error: " + text.strip().replaceAll("\\s*\\R\\s*", " ")));
  }

  /**
   * Asks before a step that cannot be undone. Where nobody can answer, it points to --yes.
   *
   * @param toType what the person must type, in words
   * @return the answer; empty at the end of the input
   */
  public String confirm(String warning, String toType) {
    if (!interactive) {
      throw new CommandException(warning + " Add --yes to go ahead.");
    }
    return ask(warning + " Type " + toType + " to go ahead: ");
  }

  private String ask(String question) {
    out.flush();
    err.print(printable(question));
    err.flush();
    try {
      String answer =
          new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8)).readLine();
      return answer == null ? "" : answer.strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Client ids and group names are anyone's text, and must not drive the terminal. */
  static String printable(String text) {
    return UNPRINTABLE.matcher(text).replaceAll("?");
  }

  private String paint(TextStyle tone, String text) {
    return colour ? tone.paint(printable(text)) : printable(text);
  }
}
