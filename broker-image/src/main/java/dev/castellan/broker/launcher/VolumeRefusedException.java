package dev.castellan.broker.launcher;

/** The volume holds data that is not this node's. */
final class VolumeRefusedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  VolumeRefusedException(String message) {
    super(message);
  }
}
