package dev.castellan.core.restore;

/** A restore cannot go on. The message is for its status. */
public final class RestoreException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean stalled;

  private RestoreException(String message, boolean stalled) {
    super(message);
    this.stalled = stalled;
  }

  /** A person has to act. */
  public static RestoreException stalled(String format, Object... arguments) {
    return new RestoreException(format.formatted(arguments), true);
  }

  /** It is expected to pass. */
  public static RestoreException waiting(String format, Object... arguments) {
    return new RestoreException(format.formatted(arguments), false);
  }

  public boolean isStalled() {
    return stalled;
  }
}
