package dev.castellan.backup.store;

/** The store cannot be reached, or refuses. The message is for a status. */
public final class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean refused;

  StoreException(String message, boolean refused, Throwable cause) {
    super(message, cause);
    this.refused = refused;
  }

  /** Whether it needs a person, as with wrong credentials or a missing bucket. */
  public boolean refused() {
    return refused;
  }
}
