package dev.castellan.operator.connector;

import dev.castellan.core.connector.ConnectorHealth;
import dev.castellan.core.connector.ConnectorHistory;
import dev.castellan.core.connector.ConnectorPlanner;
import dev.castellan.core.connector.ConnectorSnapshot;
import dev.castellan.core.connector.ObservedConnector;
import dev.castellan.core.text.PrintableText;
import dev.castellan.core.thread.DaemonThreads;
import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Reason;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.connector.KafkaConnectorSpec.State;
import dev.castellan.operator.kafka.connect.ConnectApiException;
import dev.castellan.operator.kubernetes.ApiFailures;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.LogContext;
import dev.castellan.operator.kubernetes.ResourceCache;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reconciles the connectors of one KafkaConnect. Its thread reads them all, reports and plans.
 * Other threads make the changes, so that a validation that hangs delays no other connector.
 */
final class ConnectorController implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ConnectorController.class);
  private static final int CALLS_AT_ONCE = 4;

  /** How often Connect and the Secrets are read. */
  private static final Duration INTERVAL = Duration.ofSeconds(5);

  private static final Duration INTERVAL_WHILE_CHANGING = Duration.ofSeconds(1);

  private static final Set<Reason> BRIEF = Set.of(Reason.UPDATING, Reason.WAITING_FOR_TASKS);

  private final ConnectorContext context;
  private final String id;
  private final Thread thread;
  private final ExecutorService calls;
  private final Semaphore wakeUps = new Semaphore(0);
  private final Map<String, ConnectorHistory> historiesByUid = new ConcurrentHashMap<>();

  /** The names of the connectors with a call under way. */
  private final Set<String> busy = ConcurrentHashMap.newKeySet();

  private volatile boolean closed;

  ConnectorController(ConnectorContext context, KafkaConnect connect) {
    this.context = context;
    id = ResourceCache.idOf(connect);
    calls = DaemonThreads.onDemand("connector-calls-" + id, CALLS_AT_ONCE);
    thread =
        DaemonThreads.daemons("connectors-" + id)
            .newThread(() -> LogContext.run(connect, this::run));
  }

  void start() {
    thread.start();
  }

  void wake() {
    wakeUps.release();
  }

  private void run() {
    while (!closed) {
      boolean changing = false;
      try {
        changing =
            !context.lease().lapsed()
                && context.connects().get(id).map(this::reconcile).orElse(false);
      } catch (RuntimeException failure) {
        if (!closed) {
          LOG.warn("Could not reconcile the connectors", failure);
        }
      }
      try {
        Duration pause = changing ? INTERVAL_WHILE_CHANGING : INTERVAL;
        if (wakeUps.tryAcquire(pause.toMillis(), TimeUnit.MILLISECONDS)) {
          wakeUps.drainPermits();
        }
      } catch (InterruptedException stopped) {
        return;
      }
    }
  }

  /** Returns whether a connector is about to change. */
  private boolean reconcile(KafkaConnect connect) {
    // Taken first: what Connect says below may be from before such a call ended.
    Set<String> wereBusy = Set.copyOf(busy);
    List<KafkaConnector> own = connectorsOf(connect);
    historiesByUid
        .keySet()
        .retainAll(own.stream().map(one -> one.getMetadata().getUid()).collect(Collectors.toSet()));
    var observer = new ConnectorObserver(context, connect);
    try {
      ConnectorClient api;
      Map<String, ObservedConnector> live;
      try {
        api = clientOf(connect);
        live = api.list();
      } catch (ConnectApiException failure) {
        // Workers that start with connectors in their config topic need the values at once.
        observer.syncSecrets(own, null);
        own.forEach(connector -> unavailable(connect, connector, failure));
        return false;
      }
      observer.syncSecrets(own, live);
      removeUndeclared(connect, api, live.keySet(), wereBusy);
      boolean changing = false;
      for (KafkaConnector connector : own) {
        String name = connector.getMetadata().getName();
        if (!wereBusy.contains(name)) {
          ConnectorHistory history =
              historiesByUid.getOrDefault(connector.getMetadata().getUid(), ConnectorHistory.NONE);
          changing |= reconcile(connect, api, observer.observe(connector, live.get(name), history));
        }
      }
      return changing;
    } catch (KubernetesClientException failure) {
      ReadyCondition ready =
          ApiFailures.condition("read the Secrets or the workers' objects", failure);
      own.forEach(connector -> context.reporter().reportUnobserved(connector, ready));
      return false;
    }
  }

  private boolean reconcile(KafkaConnect connect, ConnectorClient api, ConnectorSnapshot seen) {
    KafkaConnector connector = seen.resource();
    String uid = connector.getMetadata().getUid();
    historiesByUid.put(uid, seen.history());
    ClusterRef bound = connect.status().cluster();
    ClusterRef cluster =
        bound == null ? null : ClusterKey.of(bound, connect.getMetadata().getNamespace()).toRef();
    ReadyCondition ready =
        context.reporter().report(seen, connect.getMetadata().getName(), cluster);
    var executor = new ConnectorExecutor(context, connect, api, seen);
    ConnectorPlanner.plan(seen)
        .ifPresent(
            action ->
                submit(
                    connector.getMetadata().getName(),
                    () -> historiesByUid.put(uid, executor.run(action))));
    return BRIEF.contains(ready.reason()) || seen.isSettling();
  }

  /** Nothing is created for a resource before its finalizer is on. */
  private List<KafkaConnector> connectorsOf(KafkaConnect connect) {
    Optional<String> name = Optional.of(connect.getMetadata().getName());
    return context.connectorsIn(connect.getMetadata().getNamespace()).stream()
        .filter(one -> one.hasFinalizer(context.finalizer().name()))
        .filter(one -> context.binding(one).connect().equals(name))
        .toList();
  }

  private ConnectorClient clientOf(KafkaConnect connect) {
    if (Objects.requireNonNullElse(connect.status().readyReplicas(), 0) == 0) {
      throw new ConnectApiException(ConnectApiException.NO_ANSWER, "No worker is ready.");
    }
    return new ConnectorClient(context.rest().anyWorker(connect));
  }

  private void unavailable(
      KafkaConnect connect, KafkaConnector connector, ConnectApiException failure) {
    // Workers that have never had it, or that are gone, need not be waited for.
    boolean notRunning =
        connect.spec().workers() == 0 || context.reporter().latest(connector).connect() == null;
    if (connector.isMarkedForDeletion() && notRunning) {
      context.release(connector);
      return;
    }
    String name = connect.getMetadata().getName();
    ReadyCondition ready =
        ConnectorHealth.unobserved(
            connector,
            "KafkaConnect %s cannot be asked about its connectors: %s See: kubectl describe kafkaconnect %1$s"
                .formatted(name, PodDiagnosis.quote(failure.getMessage())));
    boolean noPods = Integer.valueOf(0).equals(connect.status().replicas());
    if (noPods && connector.getSpec().targetState() == State.STOPPED) {
      context.reporter().reportWithoutWorkers(connector, ready);
    } else {
      context.reporter().reportUnobserved(connector, ready);
    }
  }

  /** Those whose resource went while no worker ran. Nobody else could ever remove them. */
  private void removeUndeclared(
      KafkaConnect connect, ConnectorClient api, Set<String> live, Set<String> wereBusy) {
    String own = connect.getMetadata().getName();
    for (String name : Annotations.isTrue(connect, Annotations.PAUSED) ? Set.<String>of() : live) {
      boolean declared =
          context
              .connectors()
              .get(connect.getMetadata().getNamespace() + "/" + name)
              .filter(one -> context.binding(one).connect().orElse(own).equals(own))
              .isPresent();
      if (!declared && !wereBusy.contains(name)) {
        String message =
            "Removed the connector %s, which no KafkaConnector asks for. Its offsets stay.";
        submit(
            name,
            () -> {
              api.delete(name);
              context
                  .events()
                  .normal(
                      connect, "ConnectorRemoved", message.formatted(PrintableText.quote(name)));
            });
      }
    }
  }

  private void submit(String connector, Runnable call) {
    busy.add(connector);
    calls.execute(
        () -> {
          try {
            if (!context.lease().lapsed()) {
              call.run();
            }
            busy.remove(connector);
            wake();
          } catch (RuntimeException failure) {
            // Without a wake-up, so that the next attempt waits for the interval.
            LOG.warn(
                "Could not change the connector {} of {}",
                PrintableText.quote(connector),
                id,
                failure);
            busy.remove(connector);
          }
        });
  }

  @Override
  public void close() {
    closed = true;
    thread.interrupt();
    calls.shutdownNow();
  }
}
