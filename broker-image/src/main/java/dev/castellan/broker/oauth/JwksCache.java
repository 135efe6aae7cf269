package dev.castellan.broker.oauth;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.castellan.core.oauth.ProviderHttpClient;
import dev.castellan.core.text.PrintableText;
import dev.castellan.core.thread.DaemonThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.jose4j.jwk.JsonWebKey;
import org.jose4j.lang.JoseException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A provider's keys, kept current by a thread of their own. The last ones stay in use while the
 * provider is down. Kafka's own cache fetches them as the broker starts, and stops it on a failure.
 */
final class JwksCache {
  private static final Logger LOG = LoggerFactory.getLogger(JwksCache.class);
  private static final Duration REFRESH = Duration.ofMinutes(1);

  /** Between two calls to the provider, however many tokens with unknown keys come. */
  private static final Duration MIN_PAUSE = Duration.ofSeconds(2);

  /** How long a login may hold up its network thread for a new key. */
  private static final Duration MAX_WAIT = Duration.ofSeconds(1);

  /** Kafka makes a validator for each network thread. */
  private static final Map<JwksEndpoint, JwksCache> SHARED = new HashMap<>();

  private final JwksEndpoint endpoint;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.daemons("castellan-oauth-keys"));
  private int users;
  private CompletableFuture<?> fetching = CompletableFuture.completedFuture(null);
  private volatile @Nullable List<JsonWebKey> keys;
  private volatile @Nullable String failure;
  private volatile long fetchedAtNanos = System.nanoTime() - REFRESH.toNanos();

  private JwksCache(JwksEndpoint endpoint) {
    this.endpoint = endpoint;
  }

  static JwksCache acquire(JwksEndpoint endpoint) {
    synchronized (SHARED) {
      JwksCache shared = SHARED.computeIfAbsent(endpoint, JwksCache::new);
      if (shared.users++ == 0) {
        shared.thread.scheduleWithFixedDelay(shared::fetchIfDue, 0, 1, SECONDS);
      }
      return shared;
    }
  }

  void release() {
    synchronized (SHARED) {
      if (--users == 0) {
        SHARED.remove(endpoint);
        thread.shutdownNow();
      }
    }
  }

  /** Null until the provider has answered once. */
  @Nullable List<JsonWebKey> current() {
    return keys;
  }

  /** Asks again, for a key that may be new. It never waits for a provider that is failing. */
  void refresh() {
    CompletableFuture<?> awaited;
    synchronized (this) {
      if (failure == null && fetching.isDone() && isOlderThan(MIN_PAUSE)) {
        fetchedAtNanos = System.nanoTime();
        fetching =
            CompletableFuture.runAsync(this::fetch, thread)
                .completeOnTimeout(null, MAX_WAIT.toMillis(), MILLISECONDS);
      }
      awaited = fetching;
    }
    awaited.join();
  }

  private void fetchIfDue() {
    if (isOlderThan(failure == null ? REFRESH : MIN_PAUSE)) {
      fetch();
    }
  }

  private boolean isOlderThan(Duration age) {
    return System.nanoTime() - fetchedAtNanos >= age.toNanos();
  }

  private void fetch() {
    try {
      List<JsonWebKey> fetched = endpoint.fetch();
      if (keys == null || failure != null) {
        LOG.info("Read {} OAuth keys from {}", fetched.size(), endpoint.url());
      }
      keys = fetched;
      failure = null;
    } catch (IOException | JoseException | RuntimeException failed) {
      String why = PrintableText.of(ProviderHttpClient.describe(failed));
      if (!why.equals(failure)) {
        LOG.warn(
            "Cannot read the OAuth keys from {}: {}. {} Check the provider, and the listener's oauth.",
            endpoint.url(),
            why,
            keys == null ? "No token can log in yet." : "Those read before stay in use.");
      }
      failure = why;
    }
    fetchedAtNanos = System.nanoTime();
  }
}
