package dev.castellan.core.marker;

import org.jspecify.annotations.Nullable;

/**
 * Tells a user's passwords apart, for the connections that logged in with one.
 *
 * @param id changes with the KafkaUser resource and with each rotation
 * @param digest of the password, under a key that only the operator has
 */
public record UserPassword(String id, String digest) {
  /** Whether a connection that logged in under this one may go on under the next. */
  public boolean isContinuedBy(@Nullable UserPassword next) {
    return next != null && (id.equals(next.id) || digest.equals(next.digest));
  }
}
