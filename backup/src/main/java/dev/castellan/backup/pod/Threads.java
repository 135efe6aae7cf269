package dev.castellan.backup.pod;

import dev.castellan.core.thread.DaemonThreads;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Pools of daemon threads, and waiting for their work. */
public final class Threads {
  private Threads() {}

  public static ExecutorService pool(String name, int size) {
    return Executors.newFixedThreadPool(size, DaemonThreads.daemons(name));
  }

  /** Waits, and throws what the task threw. An interrupt becomes a CancellationException. */
  public static <T> T await(Future<T> future) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new CompletionException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The process is stopping.");
    }
  }
}
