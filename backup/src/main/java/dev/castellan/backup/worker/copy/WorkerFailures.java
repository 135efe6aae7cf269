package dev.castellan.backup.worker.copy;

import dev.castellan.backup.store.StoreException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What fails now, by activity. Each is logged when it begins and ends, not when it repeats. */
public final class WorkerFailures {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerFailures.class);
  private static final int MAX_LISTED = 10;

  private final Map<String, String> byActivity = new ConcurrentHashMap<>();

  /** Runs the task, and returns whether it succeeded. */
  public boolean attempt(String activity, Runnable task) {
    try {
      task.run();
      clear(activity);
      return true;
    } catch (RuntimeException failure) {
      if (!Thread.currentThread().isInterrupted()) {
        LOG.debug("Cannot {}", activity, failure);
        set(activity, describe(activity, failure));
      }
      return false;
    }
  }

  public void set(String activity, String sentence) {
    if (byActivity.put(activity, sentence) == null) {
      LOG.warn("{}", sentence);
    }
  }

  public void clear(String activity) {
    if (byActivity.remove(activity) != null) {
      LOG.info("Can {} again.", activity);
    }
  }

  public void clearAll() {
    byActivity.clear();
  }

  public boolean isEmpty() {
    return byActivity.isEmpty();
  }

  public List<String> sentences() {
    return byActivity.values().stream().distinct().sorted().limit(MAX_LISTED).toList();
  }

  public static String describe(String activity, RuntimeException failure) {
    String message = Objects.toString(failure.getMessage(), failure.toString());
    String text =
        failure instanceof StoreException ? message : "Cannot " + activity + ": " + message;
    return text.endsWith(".") ? text : text + ".";
  }
}
