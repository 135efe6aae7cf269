package dev.castellan.core.operations;

/**
 * A place in a pool that has, or should have, a pod.
 *
 * @param wanted false once the spec has scaled it away
 * @param counted whether its StatefulSet's replicas still cover it
 * @param outdated whether its pod must be replaced to match the spec
 */
public record ObservedNode(
    int id,
    String pool,
    int ordinal,
    String pod,
    boolean controller,
    boolean broker,
    boolean wanted,
    boolean counted,
    State state,
    boolean outdated) {
  /** What its pod is doing. */
  public enum State {
    ABSENT,
    TERMINATING,
    /** Kafka's process is not running: unscheduled, without its image, or crashing. */
    STUCK,
    /** Running but not ready. */
    STARTING,
    READY
  }

  public boolean ready() {
    return state == State.READY;
  }

  public boolean running() {
    return state == State.READY || state == State.STARTING;
  }
}
