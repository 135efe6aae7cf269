package dev.castellan.operator.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.ShiftedClock;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.impl.BaseClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The mock API server sends no bookmarks, so each watch is silent until something changes. */
class WatchMonitorTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final String SECRETS = "/api/v1/namespaces/kafka/secrets";

  private final MockApi api = new MockApi();
  private final ShiftedClock clock = new ShiftedClock(Duration.ZERO);
  private final WatchMonitor monitor = new WatchMonitor(clock);
  private final KubernetesClient client =
      monitor.newClient(
          new ConfigBuilder(api.client().getConfiguration())
              .withWatchReconnectInterval(10)
              .build());
  private final SharedIndexInformer<Secret> informer =
      new InformerFactory().create(client.secrets().inNamespace("kafka")).run();

  @AfterEach
  void stop() {
    informer.close();
    client.close();
    api.close();
  }

  @Test
  void aSilentWatchReconnectsWithoutAList() {
    List<String> requests = new CopyOnWriteArrayList<>();
    api.fail(request -> !requests.add(request));
    clock.advance(Duration.ofSeconds(65));
    monitor.reconnectSilent();
    assertThat(informer.isWatching()).as("a bookmark may still come").isTrue();

    clock.advance(Duration.ofSeconds(20));
    monitor.reconnectSilent();

    await().atMost(PATIENCE).until(() -> !requests.isEmpty() && informer.isWatching());
    assertThat(requests).singleElement().asString().contains(SECRETS, "watch=true");
  }

  @Test
  void aWatchThatStaysAwayFailsLivenessOnlyWhileTheApiServerAnswers() {
    informer.close();
    clock.advance(Duration.ofHours(1));
    assertThat(monitor.stalled()).as("during an outage").isEmpty();

    answerFor(Duration.ofMinutes(4));
    assertThat(monitor.stalled()).as("soon after it").isEmpty();

    answerFor(Duration.ofMinutes(2));
    assertThat(monitor.stalled()).containsExactly(SECRETS);
  }

  @Test
  void aWatchThatIsForbiddenDoesNotFailLiveness() {
    AtomicInteger refusals = new AtomicInteger();
    api.fail(request -> request.contains(SECRETS) && refusals.incrementAndGet() > 0, 403);
    clock.advance(Duration.ofMinutes(2));
    monitor.reconnectSilent();

    answerFor(Duration.ofMinutes(6));
    int before = refusals.get();
    await().atMost(PATIENCE).until(() -> refusals.get() > before + 1);

    assertThat(monitor.stalled()).isEmpty();
  }

  @Test
  void callbacksDoNotRunOnTheThreadThatSchedulesThem() {
    var executor = client.adapt(BaseClient.class).getExecutor();
    assertThat(CompletableFuture.supplyAsync(Thread::currentThread, executor).join())
        .isNotSameAs(Thread.currentThread());
  }

  private void answerFor(Duration time) {
    for (long second = 0; second < time.toSeconds(); second += 20) {
      clock.advance(Duration.ofSeconds(20));
      client.configMaps().inNamespace("kafka").list();
    }
  }
}
