package dev.castellan.operator.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ApiWriteQueueTest {
  @Test
  void urgentWritesGoFirstAndTheNewestPassesABurst() {
    try (ApiWriteQueue queue = new ApiWriteQueue(new SimpleMeterRegistry())) {
      Semaphore workers = occupy(queue);
      List<String> done = new CopyOnWriteArrayList<>();
      BiConsumer<String, WritePriority> submit =
          (key, priority) -> queue.submit("ns", key, priority, () -> done.add(key));
      submit.accept("event", WritePriority.EVENT);
      submit.accept("detail", WritePriority.DETAIL);
      IntStream.range(0, 100).forEach(i -> submit.accept("burst" + i, WritePriority.URGENT));
      submit.accept("newest", WritePriority.URGENT);

      workers.release();
      await().atMost(Duration.ofSeconds(60)).until(() -> done.size() == 103);
      workers.release(ApiWriteQueue.WORKERS - 1);
      assertThat(done).startsWith("newest", "burst0").endsWith("event");
    }
  }

  @Test
  void aBurstThatGoesOnStarvesNoNamespaceAndNoOtherKindOfWrite() {
    try (ApiWriteQueue queue = new ApiWriteQueue(new SimpleMeterRegistry())) {
      Semaphore workers = occupy(queue);
      List<String> done = new CopyOnWriteArrayList<>();
      for (int i = 0; i < 100; i++) {
        queue.submit("big", "burst" + i, WritePriority.URGENT, () -> done.add("burst"));
        if (i == 50) {
          queue.submit("small", "other", WritePriority.URGENT, () -> done.add("other"));
          queue.submit("big", "intake", WritePriority.INTAKE, () -> done.add("intake"));
          queue.submit("big", "ready", WritePriority.READINESS, () -> done.add("ready"));
          queue.submit("big", "detail", WritePriority.DETAIL, () -> done.add("detail"));
        }
      }

      workers.release();
      await().atMost(Duration.ofSeconds(60)).until(() -> done.size() == 104);
      workers.release(ApiWriteQueue.WORKERS - 1);
      assertThat(done.subList(0, 8)).contains("other", "intake", "ready", "detail");
    }
  }

  /** Blocks every worker, until the semaphore lets it go. */
  private static Semaphore occupy(ApiWriteQueue queue) {
    Semaphore workers = new Semaphore(0);
    IntStream.range(0, ApiWriteQueue.WORKERS)
        .forEach(
            i ->
                queue.submit(
                    "ns", "busy" + i, WritePriority.URGENT, workers::acquireUninterruptibly));
    await()
        .atMost(Duration.ofSeconds(60))
        .until(() -> workers.getQueueLength() == ApiWriteQueue.WORKERS);
    return workers;
  }
}
