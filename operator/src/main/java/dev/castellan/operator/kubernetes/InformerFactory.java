package dev.castellan.operator.kubernetes;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.ExceptionHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;

/**
 * Makes the operator's informers, and tells liveness of any that has stopped. By default an
 * informer stops for good at a watch that fails, and leaves its cache stale; these list again.
 */
public final class InformerFactory {
  private static final int TOO_MANY_REQUESTS = 429;

  private final List<SharedIndexInformer<?>> all = new CopyOnWriteArrayList<>();

  /**
   * An informer to {@code run}, which waits out an outage, and throws if the first list is refused.
   */
  public <T> SharedIndexInformer<T> create(Informable<T> resources) {
    SharedIndexInformer<T> informer = resources.runnableInformer(0);
    informer.exceptionHandler((started, failure) -> started || isOutage(failure));
    all.add(informer);
    return informer;
  }

  /** Starts an informer that nobody waits for, so that it also repeats its first list. */
  public <T> SharedIndexInformer<T> startInBackground(Informable<T> resources) {
    SharedIndexInformer<T> informer = create(resources);
    informer.exceptionHandler((started, failure) -> true).start();
    return informer;
  }

  private static boolean isOutage(Throwable failure) {
    if (failure instanceof KubernetesClientException answer && answer.getCode() > 0) {
      return answer.getCode() == TOO_MANY_REQUESTS
          || answer.getCode() >= HttpURLConnection.HTTP_INTERNAL_ERROR;
    }
    if (failure instanceof IOException || failure instanceof TimeoutException) {
      return !ExceptionHandler.isDeserializationException(failure);
    }
    return failure.getCause() != null && isOutage(failure.getCause());
  }

  /** The kinds whose changes the operator no longer sees. */
  public List<String> stopped() {
    return all.stream()
        .filter(informer -> informer.stopped().toCompletableFuture().isDone())
        .map(informer -> informer.getApiTypeClass().getSimpleName())
        .toList();
  }
}
