package dev.castellan.core.access;

/**
 * Something about access cannot be done until a person acts. The message is fit for status: it
 * never quotes a password or a key.
 */
public final class InvalidAccessException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public InvalidAccessException(String message) {
    super(message);
  }
}
