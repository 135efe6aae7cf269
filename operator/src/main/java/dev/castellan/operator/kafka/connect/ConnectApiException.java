package dev.castellan.operator.kafka.connect;

/** A call to Connect's REST API failed. The message is Connect's own, and may quote settings. */
public final class ConnectApiException extends RuntimeException {
  public static final int NO_ANSWER = 0;

  private static final long serialVersionUID = 1L;

  private final int code;

  public ConnectApiException(int code, String message) {
    super(message);
    this.code = code;
  }

  /** The HTTP status, or {@link #NO_ANSWER}. */
  public int code() {
    return code;
  }
}
