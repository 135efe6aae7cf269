package dev.castellan.operator.backup;

import org.jspecify.annotations.Nullable;

/** A worker or a restore gave no answer. The message is a sentence for a status. */
final class PodCallException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  PodCallException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
