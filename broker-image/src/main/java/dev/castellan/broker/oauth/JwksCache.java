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
import java.util.function.LongSupplier;
import org.jose4j.jwk.JsonWebKey;
import org.jose4j.lang.JoseException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A provider's keys, kept current by a thread of their own. The last ones stay in use while the
 * provider is down. Kafka's own cache fetches them as the broker starts, and stops it on a failure.
 */
public final class JwksCache {
  private static final Logger LOG = LoggerFactory.getLogger(JwksCache.class);
  private static final Duration REFRESH = Duration.ofMinutes(1);

  /** Between two calls to the provider, however many tokens with unknown keys come. */
  private static final Duration MIN_PAUSE = Duration.ofSeconds(2);

  /** How long a login may hold up its network thread. A provider that takes longer is slow. */
  private static final Duration MAX_WAIT = Duration.ofMillis(250);

  /** Anyone can name unknown keys. To forget one only makes its client try once more. */
  private static final int MAX_UNKNOWN_KEYS = 1_000;

  /** Kafka makes a validator for each network thread. */
  private static final Map<JwksEndpoint, JwksCache> SHARED = new HashMap<>();

  private final JwksEndpoint endpoint;
  private final Duration maxWait;
  private final LongSupplier nanoTime;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.daemons("castellan-oauth-keys"));

  /** By the hash of an unknown key's name, how many fetches had begun when it first came. */
  private final Map<Integer, Long> fetchesBefore = new HashMap<>();

  private long fetches;
  private int users;
  private CompletableFuture<?> fetching = CompletableFuture.completedFuture(null);

  /** Ends with the fetch or after the longest wait, and at once if the provider is slow or down. */
  private CompletableFuture<?> waiting = fetching;

  private volatile @Nullable List<JsonWebKey> keys;
  private volatile @Nullable String failure;
  private volatile boolean answersQuickly;
  private volatile long fetchedAtNanos;

  JwksCache(JwksEndpoint endpoint, Duration maxWait, LongSupplier nanoTime) {
    this.endpoint = endpoint;
    this.maxWait = maxWait;
    this.nanoTime = nanoTime;
    fetchedAtNanos = nanoTime.getAsLong() - REFRESH.toNanos();
  }

  /** How many providers' keys this JVM failed to read at its last try. */
  public static long failingProviders() {
    synchronized (SHARED) {
      return SHARED.values().stream().filter(cache -> cache.failure != null).count();
    }
  }

  static JwksCache acquire(JwksEndpoint endpoint) {
    synchronized (SHARED) {
      JwksCache shared =
          SHARED.computeIfAbsent(endpoint, key -> new JwksCache(key, MAX_WAIT, System::nanoTime));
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

  /**
   * Asks again, for a key that may be new. It waits only for a provider that last answered quickly.
   *
   * @return whether the keys were read after this one first came. Only then is it not the
   *     provider's if they lack it: it may have been made just after an earlier read.
   */
  boolean refresh(String keyName) {
    CompletableFuture<?> fetch;
    CompletableFuture<?> wait;
    synchronized (this) {
      if (fetchesBefore.size() >= MAX_UNKNOWN_KEYS) {
        fetchesBefore.clear();
      }
      long before = fetchesBefore.computeIfAbsent(keyName.hashCode(), unseen -> fetches);
      fetchIfOlderThan(MIN_PAUSE);
      if (fetches == before) {
        return false;
      }
      fetch = fetching;
      wait = waiting;
    }
    wait.join();
    return fetch.isDone() && failure == null;
  }

  private void fetchIfDue() {
    fetchIfOlderThan(failure == null ? REFRESH : MIN_PAUSE);
  }

  private synchronized void fetchIfOlderThan(Duration age) {
    if (fetching.isDone() && nanoTime.getAsLong() - fetchedAtNanos >= age.toNanos()) {
      boolean worthWaiting = answersQuickly;
      fetches++;
      fetching = CompletableFuture.runAsync(this::fetch, thread);
      waiting =
          worthWaiting
              ? fetching.copy().completeOnTimeout(null, maxWait.toMillis(), MILLISECONDS)
              : CompletableFuture.completedFuture(null);
    }
  }

  private void fetch() {
    long startNanos = nanoTime.getAsLong();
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
    fetchedAtNanos = nanoTime.getAsLong();
    answersQuickly = failure == null && fetchedAtNanos - startNanos < maxWait.toNanos();
  }
}
