package dev.castellan.operator.kubernetes;

import dev.castellan.core.thread.DaemonThreads;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.impl.BaseClient;
import io.fabric8.kubernetes.client.impl.KubernetesClientImpl;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reconnects every watch of a client that goes silent, and tells liveness of any that stays away.
 * The JDK's client sends no pings, so fabric8 alone would notice a dropped connection only after 6
 * to 11 minutes.
 */
public final class WatchMonitor implements Interceptor {
  private static final Logger LOG = LoggerFactory.getLogger(WatchMonitor.class);

  /**
   * The API server sends a bookmark about once a minute. It does not promise to, so silence is no
   * failure: the watch resumes from its last version, which costs no list.
   */
  private static final Duration SILENCE = Duration.ofSeconds(80);

  /** Room for that silence, the client's longest back-off, and a slow list. */
  private static final Duration STALLED = Duration.ofMinutes(5);

  /** Every replica reads the lease far more often than this. */
  private static final Duration OUTAGE = Duration.ofSeconds(30);

  private static final long CHECK_SECONDS = 5;

  private final Clock clock;
  private final Map<Connection, Instant> lastMessages = new ConcurrentHashMap<>();

  /** By path: when a watch last opened, delivered or was refused. */
  private final Map<String, Instant> lastSigns = new ConcurrentHashMap<>();

  private Instant lastAnswer = Instant.EPOCH;
  private Instant answeringSince = Instant.EPOCH;

  public WatchMonitor(Clock clock) {
    this.clock = clock;
  }

  /** A client whose watches this monitors, those of the Operator SDK included. */
  public KubernetesClient newClient(Config config) {
    HttpClient http =
        new JdkHttpClientFactory()
            .newBuilder(config)
            .addOrReplaceInterceptor("watches", this)
            .build();
    // Without an executor, the lease's renewal would block the timer that its own request needs.
    return new KubernetesClientImpl(
        new ListeningHttpClient(http, Connection::new),
        config,
        BaseClient.DEFAULT_EXECUTOR_SUPPLIER,
        new KubernetesSerialization());
  }

  /** Checks for silence from now on, for as long as the process runs. */
  public void start() {
    Executors.newSingleThreadScheduledExecutor(DaemonThreads.daemons("watches"))
        .scheduleWithFixedDelay(
            this::reconnectSilent, CHECK_SECONDS, CHECK_SECONDS, TimeUnit.SECONDS);
  }

  void reconnectSilent() {
    Instant limit = clock.instant().minus(SILENCE);
    lastMessages.forEach(
        (connection, last) -> {
          if (last.isBefore(limit)) {
            connection.fail();
          }
        });
  }

  /**
   * The paths that have gone unwatched although the API server answers. An outage or a refusal does
   * not count, since a restart cures neither.
   */
  public synchronized List<String> stalled() {
    Instant limit = clock.instant().minus(STALLED);
    if (isOutage() || answeringSince.isAfter(limit)) {
      return List.of();
    }
    return lastSigns.entrySet().stream()
        .filter(sign -> sign.getValue().isBefore(limit))
        .map(Map.Entry::getKey)
        .sorted()
        .toList();
  }

  @Override
  public synchronized void after(
      HttpRequest request,
      HttpResponse<?> response,
      AsyncBody.@Nullable Consumer<List<ByteBuffer>> consumer) {
    Instant now = clock.instant();
    if (response.isSuccessful()) {
      answeringSince = isOutage() ? now : answeringSince;
      lastAnswer = now;
    } else if ("GET".equals(request.method())) {
      lastSigns.replace(request.uri().getPath(), now);
    }
  }

  private boolean isOutage() {
    return lastAnswer.plus(OUTAGE).isBefore(clock.instant());
  }

  /** Stands between one WebSocket and its watch. */
  private final class Connection implements WebSocket.Listener {
    private final String path;
    private final WebSocket.Listener watch;
    private volatile @Nullable WebSocket socket;

    Connection(String path, WebSocket.Listener watch) {
      this.path = path;
      this.watch = watch;
    }

    /** On an error, the watch closes its connection and opens another. */
    void fail() {
      WebSocket silent = socket;
      if (silent != null) {
        LOG.debug("The watch of {} is silent, so it reconnects", path);
        onError(silent, new SocketTimeoutException("The watch is silent"));
      }
    }

    @Override
    public void onOpen(WebSocket opened) {
      socket = opened;
      lastMessages.put(this, clock.instant());
      lastSigns.put(path, clock.instant());
      watch.onOpen(opened);
    }

    @Override
    public void onMessage(WebSocket from, String text) {
      heard();
      watch.onMessage(from, text);
    }

    @Override
    public void onMessage(WebSocket from, ByteBuffer bytes) {
      heard();
      watch.onMessage(from, bytes);
    }

    @Override
    public void onClose(WebSocket closed, int code, String reason) {
      lastMessages.remove(this);
      watch.onClose(closed, code, reason);
    }

    @Override
    public void onError(WebSocket failed, Throwable error) {
      lastMessages.remove(this);
      watch.onError(failed, error);
    }

    private void heard() {
      Instant now = clock.instant();
      lastMessages.replace(this, now);
      lastSigns.put(path, now);
    }
  }
}
