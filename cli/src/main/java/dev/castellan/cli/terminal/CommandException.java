package dev.castellan.cli.terminal;

/** Ends a command with one line that gives the cause and the way out. */
public final class CommandException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public CommandException(String message) {
    super(message);
  }
}
