package dev.castellan.operator.kube;

import java.util.concurrent.ThreadFactory;

/** Makes the operator's background threads. */
public final class Threads {
  private Threads() {}

  /** Named threads that do not keep the process alive. */
  public static ThreadFactory daemons(String name) {
    return task -> {
      Thread thread = new Thread(task, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}
