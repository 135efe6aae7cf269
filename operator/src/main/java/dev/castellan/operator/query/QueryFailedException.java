package dev.castellan.operator.query;

/** A question has no answer. The message is for the person who asked. */
final class QueryFailedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  QueryFailedException(String message) {
    super(message);
  }
}
