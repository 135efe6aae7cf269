package dev.castellan.broker.oauth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The clock is stopped and a wait has no end, so a refresh that waits always gets the keys. */
class JwksCacheTest {
  private static final Duration MAX_WAIT = Duration.ofHours(1);
  private static final Duration PAUSE = Duration.ofSeconds(2);

  private final AtomicLong nanos = new AtomicLong();
  private JwksServer provider;
  private JwksCache cache;

  @BeforeEach
  void readOnce() throws IOException {
    provider = new JwksServer();
    cache = new JwksCache(new JwksEndpoint("urn:shop", provider.url(), null), MAX_WAIT, nanos::get);
    eventually(() -> cache.refresh("old"));
    pass(PAUSE);
  }

  @AfterEach
  void stop() {
    provider.close();
  }

  @Test
  void aQuickProviderIsWaitedForAndAskedOncePerPause() {
    assertThat(cache.refresh("old")).isTrue();
    assertThat(cache.refresh("old")).isTrue();

    assertThat(provider.requests()).isEqualTo(2);
  }

  @Test
  void aKeyThatComesJustAfterAReadIsJudgedOnlyByTheNext() {
    assertThat(cache.refresh("old")).isTrue();
    assertThat(cache.refresh("new")).isFalse();
    assertThat(cache.refresh("new")).isFalse();

    pass(PAUSE);
    assertThat(cache.refresh("old")).isTrue();
    assertThat(cache.refresh("new")).isTrue();
    assertThat(provider.requests()).isEqualTo(3);
  }

  @Test
  void aSlowProviderIsAskedButNotWaitedForUntilItIsQuickAgain() {
    provider.beforeEachAnswer(() -> pass(MAX_WAIT));
    assertThat(cache.refresh("old")).isTrue();

    assertAsksWithoutWaitingAndThenRecovers();
  }

  @Test
  void aFailingProviderIsAskedButNotWaitedForAndItsKeysStay() {
    provider.answerWith(503);
    assertThat(cache.refresh("old")).isFalse();
    assertThat(cache.current()).isNotNull();
    provider.answerWith(200);

    assertAsksWithoutWaitingAndThenRecovers();
  }

  private void assertAsksWithoutWaitingAndThenRecovers() {
    CompletableFuture<Void> answer = new CompletableFuture<>();
    provider.beforeEachAnswer(answer::join);
    pass(PAUSE);
    try {
      assertThat(cache.refresh("old")).isFalse();
      assertThat(cache.refresh("old")).isFalse();
    } finally {
      answer.complete(null);
    }
    // Had it waited, that read would have timed out, and the stopped clock allows no other.
    eventually(() -> cache.refresh("old"));
    assertThat(provider.requests()).isEqualTo(3);

    pass(PAUSE);
    assertThat(cache.refresh("old")).isTrue();
    assertThat(provider.requests()).isEqualTo(4);
  }

  private void pass(Duration time) {
    nanos.addAndGet(time.toNanos());
  }

  private static void eventually(Callable<Boolean> condition) {
    await().atMost(Duration.ofMinutes(1)).until(condition);
  }
}
