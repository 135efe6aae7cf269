package dev.castellan.operator.cluster.access;

/**
 * The listeners or certificates cannot be as the spec says until a person acts. The message is fit
 * for an InvalidSpec condition.
 */
public final class AccessRefusedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public AccessRefusedException(String message) {
    super(message);
  }
}
