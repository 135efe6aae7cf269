package dev.castellan.operator.query;

/** A question has no answer. The message is for the person who asked. */
final class UnanswerableException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  UnanswerableException(String message) {
    super(message);
  }
}
