package dev.castellan.backup.archive;

/** An object is missing or damaged. The message names it. */
public final class DamagedArchiveException extends RuntimeException {
  private static final long serialVersionUID = 1;

  DamagedArchiveException(String message) {
    super(message);
  }

  static DamagedArchiveException missing(String url) {
    return new DamagedArchiveException(
        "The object " + url + " is missing. Put it back, from the bucket's versions or a replica.");
  }

  static DamagedArchiveException damaged(String url, RuntimeException cause) {
    return new DamagedArchiveException(
        "The object %s is damaged (%s). Put a good copy back, from the bucket's versions or a replica."
            .formatted(url, cause.getMessage()));
  }
}
