package dev.castellan.operator.kubernetes;

/** The operator's right to act. */
@FunctionalInterface
public interface LeaderLease {
  /**
   * Asks the API server, not a cache, whether this process still leads and will for some seconds.
   * Call it right before a step that cannot be undone. False when that cannot be found out.
   */
  boolean confirm();

  /**
   * Whether the last renewal is too old, by the clock alone. A process that wakes from a pause
   * would otherwise act on stale plans in the moment before it learns of its loss.
   */
  default boolean lapsed() {
    return false;
  }
}
