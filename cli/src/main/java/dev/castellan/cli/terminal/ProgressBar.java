package dev.castellan.cli.terminal;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** A bar that redraws itself while a person watches. Short work and pipes get none. */
public final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 24;
  private static final int LONGEST_LABEL = 44;
  private static final Duration SHORT_WORK = Duration.ofMillis(700);
  private static final String CLEAR_LINE = "\r\u001b[K";

  private final Terminal terminal;
  private final Instant start;
  private final Clock clock;
  private boolean drawn;

  public ProgressBar(Terminal terminal, Clock clock) {
    this.terminal = terminal;
    this.clock = clock;
    this.start = clock.instant();
  }

  /** Work of a known size. */
  public void show(String label, long done, long total) {
    int filled = (int) (WIDTH * Math.min(done, total) / Math.max(total, 1));
    draw("#".repeat(filled) + "-".repeat(WIDTH - filled), done + "/" + total + " " + label);
  }

  /** Work of unknown size. */
  public void show(String label) {
    int at = (int) (elapsed().toMillis() / 200 % WIDTH);
    draw("-".repeat(at) + "#" + "-".repeat(WIDTH - at - 1), label);
  }

  @Override
  public void close() {
    if (drawn) {
      terminal.err().print(CLEAR_LINE);
      terminal.err().flush();
    }
  }

  private void draw(String bar, String label) {
    if (terminal.interactive() && elapsed().compareTo(SHORT_WORK) >= 0) {
      // A line that wraps cannot be redrawn.
      String text = Terminal.printable(label.substring(0, Math.min(label.length(), LONGEST_LABEL)));
      terminal.err().print("%s[%s] %s %ds".formatted(CLEAR_LINE, bar, text, elapsed().toSeconds()));
      terminal.err().flush();
      drawn = true;
    }
  }

  private Duration elapsed() {
    return Duration.between(start, clock.instant());
  }
}
