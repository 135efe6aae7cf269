package dev.castellan.operator.kubernetes;

import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Makes the operator's informers, and tells liveness of any that has stopped. By default an
 * informer stops for good at a watch that fails, and leaves its cache stale; these list again.
 */
public final class InformerFactory {
  private final List<SharedIndexInformer<?>> all = new CopyOnWriteArrayList<>();

  /** An informer to {@code run}, which throws if the first list fails. */
  public <T> SharedIndexInformer<T> create(Informable<T> resources) {
    SharedIndexInformer<T> informer = resources.runnableInformer(0);
    informer.exceptionHandler((started, failure) -> started);
    all.add(informer);
    return informer;
  }

  /** Starts an informer that nobody waits for, so that it also repeats its first list. */
  public <T> SharedIndexInformer<T> startInBackground(Informable<T> resources) {
    SharedIndexInformer<T> informer = create(resources);
    informer.exceptionHandler((started, failure) -> true).start();
    return informer;
  }

  /** The kinds whose changes the operator no longer sees. */
  public List<String> stopped() {
    return all.stream()
        .filter(informer -> informer.stopped().toCompletableFuture().isDone())
        .map(informer -> informer.getApiTypeClass().getSimpleName())
        .toList();
  }
}
