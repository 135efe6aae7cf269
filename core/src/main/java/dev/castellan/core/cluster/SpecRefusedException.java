package dev.castellan.core.cluster;

import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;

/** The spec cannot be carried out until a person acts. */
public final class SpecRefusedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Reason reason;

  public SpecRefusedException(String message) {
    this(Reason.INVALID_SPEC, message);
  }

  public SpecRefusedException(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }

  public ReadyCondition outcome() {
    return new ReadyCondition(reason, String.valueOf(getMessage()));
  }
}
