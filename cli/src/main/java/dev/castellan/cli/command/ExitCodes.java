package dev.castellan.cli.command;

/** The exit codes. */
final class ExitCodes {
  static final int OK = 0;

  /** Also for a wrong command line, where picocli's own 2 would read as a plan with changes. */
  static final int ERROR = 1;

  static final int CHANGES = 2;
  static final int UNHEALTHY = 3;

  private ExitCodes() {}
}
