package dev.castellan.backup.store;

import dev.castellan.backup.pod.Threads;
import dev.castellan.core.thread.DaemonThreads;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;

/** Overlaps the waits of many requests, with bounded memory. */
public final class ParallelRequests {
  /** How many small requests one caller has in flight. */
  public static final int REQUESTS = 16;

  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(DaemonThreads.daemons("store"));

  private ParallelRequests() {}

  /** The results in the order of the items, with at most {@code ahead} begun and not yet taken. */
  public static <T, R> Iterable<R> map(Iterable<T> items, int ahead, Function<T, R> request) {
    return () ->
        new Iterator<>() {
          private final Iterator<T> waiting = items.iterator();
          private final Deque<Future<R>> begun = new ArrayDeque<>();

          @Override
          public boolean hasNext() {
            return !begun.isEmpty() || waiting.hasNext();
          }

          @Override
          public R next() {
            while (begun.size() < ahead && waiting.hasNext()) {
              T item = waiting.next();
              begun.add(THREADS.submit(() -> request.apply(item)));
            }
            return Threads.await(begun.remove());
          }
        };
  }

  public static <T> void forEach(Iterable<T> items, Consumer<T> request) {
    Function<T, T> run =
        item -> {
          request.accept(item);
          return item;
        };
    map(items, REQUESTS, run).forEach(done -> {});
  }
}
