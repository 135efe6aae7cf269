package dev.castellan.backup.worker;

import dev.castellan.backup.archive.Archives;
import dev.castellan.backup.archive.ClusterArchive;
import dev.castellan.backup.pod.ApiServer;
import dev.castellan.backup.pod.Threads;
import dev.castellan.backup.store.ObjectStore;
import dev.castellan.backup.worker.checkpoint.FirstWorker;
import dev.castellan.backup.worker.copy.KafkaReader;
import dev.castellan.backup.worker.copy.ObjectUploader;
import dev.castellan.backup.worker.copy.PartitionCopier;
import dev.castellan.backup.worker.copy.TopicWatcher;
import dev.castellan.backup.worker.copy.WorkerContext;
import dev.castellan.backup.worker.copy.WorkerFailures;
import dev.castellan.core.backup.WorkerApi;
import dev.castellan.core.backup.WorkerApi.Outcomes;
import dev.castellan.core.backup.WorkerApi.State;
import dev.castellan.core.backup.WorkerSettings;
import dev.castellan.core.thread.DaemonThreads;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One worker. It outlasts any failure of Kafka or the store, and says what fails meanwhile. */
public final class Worker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(25);
  private static final String CONNECTING = "start the backup";
  private static final String COPYING = "copy records";

  private final WorkerSettings settings;
  private final String pod;
  private final Map<String, String> connection;
  private final long bufferBytes;
  private final Future<ObjectStore> store;
  private final WorkerFailures problems = new WorkerFailures();
  private final Set<String> urgent = ConcurrentHashMap.newKeySet();
  private final Thread thread = DaemonThreads.daemons("copy").newThread(this::run);
  private volatile @Nullable FirstWorker first;
  private volatile WorkerApi.@Nullable ExternalTopics external;
  private volatile boolean stopping;

  /**
   * @param pod its name, which ends in the worker's number
   * @param connection the settings with which Kafka's clients connect
   * @param store is built while the worker connects to Kafka, since both take seconds
   */
  public Worker(
      WorkerSettings settings,
      String pod,
      Map<String, String> connection,
      Future<ObjectStore> store) {
    // More memory gives larger objects where many topics are busy.
    this(
        settings,
        pod,
        connection,
        store,
        Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 7));
  }

  Worker(
      WorkerSettings settings,
      String pod,
      Map<String, String> connection,
      Future<ObjectStore> store,
      long bufferBytes) {
    this.bufferBytes = bufferBytes;
    this.settings = settings;
    this.pod = pod;
    this.connection = connection;
    this.store = store;
  }

  public Worker start() {
    thread.start();
    return this;
  }

  /** Adds the calls of {@link WorkerApi}. */
  public ApiServer serve(ApiServer server) {
    return server
        .on(WorkerApi.STATE, WorkerApi.StateRequest.class, this::state)
        .on(WorkerApi.VERIFY, WorkerApi.VerifyRequest.class, this::verify)
        .on(WorkerApi.ERASE, WorkerApi.EraseRequest.class, this::erase)
        .on(
            WorkerApi.CATALOG,
            WorkerApi.CatalogRequest.class,
            request -> archives().catalog(request.topic()));
  }

  public State state(WorkerApi.StateRequest request) {
    if (request.external() != null) {
      external = request.external();
    }
    FirstWorker running = first;
    return running == null ? State.of(problems.sentences()) : running.state(external);
  }

  public Outcomes verify(WorkerApi.VerifyRequest request) {
    return first().verify(request.topics());
  }

  public Outcomes erase(WorkerApi.EraseRequest request) {
    return first().erase(request.topicIds());
  }

  /** Stores what it has read, and leaves the group. */
  @Override
  public void close() {
    stopping = true;
    LockSupport.unpark(thread);
    try {
      thread.join(STOP_TIMEOUT.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    thread.interrupt();
  }

  private FirstWorker first() {
    FirstWorker running = first;
    if (running == null) {
      throw new IllegalStateException(
          isFirst()
              ? ("The backup has not started. " + String.join(" ", problems.sentences())).strip()
              : "Only worker 0 answers this.");
    }
    return running;
  }

  private Archives archives() {
    return new Archives(Threads.await(store));
  }

  private boolean isFirst() {
    return pod.endsWith("-0");
  }

  private void run() {
    while (!stopping) {
      if (!problems.attempt(CONNECTING, this::connect)) {
        pause();
      }
    }
  }

  /** Returns when the worker stops, or another cluster has taken this one's address. */
  private void connect() {
    Admin admin = Admin.create(adminConfig());
    ScheduledExecutorService watch =
        Executors.newScheduledThreadPool(2, DaemonThreads.daemons("topics"));
    try {
      String clusterId = Threads.await(admin.describeCluster().clusterId());
      ClusterArchive archive = archives().cluster(clusterId);
      archive.requireWriter(settings.namespace(), settings.cluster());
      TopicWatcher topics = new TopicWatcher(admin, archive, settings);
      topics.readTruncated();
      topics.refresh();
      problems.clear(CONNECTING);
      LOG.info("Backing up the cluster {} to {}.", archive.clusterId(), archives().store().url(""));
      every(watch, settings.listingInterval(), "list the topics", topics::refresh);
      every(watch, settings.uploadInterval(), "list the ended archives", topics::readTruncated);
      work(
          new WorkerContext(
              settings,
              pod,
              connection,
              bufferBytes,
              new KafkaReader(admin),
              archive,
              topics,
              problems));
    } finally {
      watch.shutdownNow();
      admin.close(Duration.ZERO);
    }
  }

  private void work(WorkerContext context) {
    try (ObjectUploader uploader = new ObjectUploader(context);
        FirstWorker duties =
            isFirst() ? new FirstWorker(context, archives(), uploader, urgent) : null) {
      first = duties;
      while (goesOn(context)) {
        if (!problems.attempt(COPYING, () -> copy(context, uploader))) {
          pause();
        }
      }
    } finally {
      first = null;
      problems.clearAll();
    }
  }

  /** After a failure, a new consumer goes on from what the store holds. */
  private void copy(WorkerContext context, ObjectUploader uploader) {
    try (PartitionCopier copier = new PartitionCopier(context, uploader, urgent)) {
      long recoveredAt = System.nanoTime() + settings.uploadInterval().toNanos();
      while (goesOn(context)) {
        copier.step();
        if (System.nanoTime() - recoveredAt > 0) {
          problems.clear(COPYING);
        }
      }
      copier.finish();
    }
  }

  private boolean goesOn(WorkerContext context) {
    return !stopping && !context.topics().clusterReplaced();
  }

  private void every(
      ScheduledExecutorService threads, Duration interval, String activity, Runnable task) {
    threads.scheduleWithFixedDelay(
        () -> problems.attempt(activity, task),
        interval.toNanos(),
        interval.toNanos(),
        TimeUnit.NANOSECONDS);
  }

  private void pause() {
    LockSupport.parkNanos(settings.listingInterval().toNanos());
  }

  private Map<String, Object> adminConfig() {
    Map<String, Object> config = new HashMap<>(connection);
    config.put(AdminClientConfig.CLIENT_ID_CONFIG, "castellan-backup-" + pod);
    // A partition or broker that does not answer holds up a checkpoint for this long.
    config.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 10_000);
    config.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, 7_000);
    config.put(AdminClientConfig.SOCKET_CONNECTION_SETUP_TIMEOUT_MS_CONFIG, 3_000);
    config.put(AdminClientConfig.METADATA_MAX_AGE_CONFIG, 5_000);
    config.put(AdminClientConfig.METRIC_REPORTER_CLASSES_CONFIG, "");
    return config;
  }
}
