package dev.castellan.core.cluster;

import dev.castellan.crds.Reason;

/** The spec cannot be carried out until a person acts. */
public final class RefusedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Reason reason;

  public RefusedException(String message) {
    this(Reason.INVALID_SPEC, message);
  }

  public RefusedException(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  public Outcome outcome() {
    return new Outcome(reason, String.valueOf(getMessage()));
  }
}
