package dev.castellan.operator.kafka;

import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/** What Kafka said about one item of a request: a value or a failure. */
public record KafkaResult<T>(@Nullable T value, @Nullable KafkaException failure) {

  /** Waits for an item. The Admin client ends every call at its timeout. */
  public static <T> KafkaResult<T> to(KafkaFuture<T> future) {
    return of(() -> KafkaFutures.await(future));
  }

  static <T> KafkaResult<T> of(Supplier<T> awaited) {
    try {
      return new KafkaResult<>(awaited.get(), null);
    } catch (InterruptException stopped) {
      throw stopped;
    } catch (KafkaException failure) {
      return new KafkaResult<>(null, failure);
    }
  }

  public T orThrow() {
    if (failure != null) {
      throw failure;
    }
    return Objects.requireNonNull(value);
  }

  /** Whether the operator may not ask this, or the cluster is too old to know the question. */
  public boolean isDeniedOrUnsupported() {
    return failure instanceof AuthorizationException
        || failure instanceof UnsupportedVersionException;
  }

  /**
   * Whether Kafka has answered the request with no. A failed login is no answer, though Kafka does
   * not call it retriable: it passes when an OAuth provider is back or a certificate is renewed.
   */
  public static boolean isRefusal(Throwable failure) {
    return failure instanceof ApiException
        && !(failure instanceof RetriableException)
        && !(failure instanceof AuthenticationException);
  }

  /** A failure in words for status. */
  public static String explain(Throwable failure) {
    String message =
        Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName())
            .strip();
    return message.endsWith(".") ? message : message + ".";
  }
}
