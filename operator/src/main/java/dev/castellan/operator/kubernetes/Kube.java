package dev.castellan.operator.kubernetes;

import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.processing.retry.GenericRetry;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.ThreadPoolExecutor;

/** The Kubernetes side of the operator, as each feature gets it. */
public record Kube(
    KubernetesClient client,
    OperatorSettings settings,
    Clock clock,
    PrometheusMeterRegistry meters,
    LeaderLease leadership,
    InformerFactory informers,
    ClusterCache clusters,
    ResourceCache<KafkaTopic> topics,
    NamespaceCache namespaces,
    ApiWriteQueue writes,
    StatusWriter status,
    EventRecorder events)
    implements AutoCloseable {

  /** Starts the shared parts, which write nothing, and returns once the caches are filled. */
  public static Kube start(
      KubernetesClient client,
      OperatorSettings settings,
      Clock clock,
      PrometheusMeterRegistry meters,
      LeaderLease leadership) {
    ApiWriteQueue writes = new ApiWriteQueue(meters);
    StatusWriter status = new StatusWriter(client, writes);
    InformerFactory informers = new InformerFactory();
    ClusterCache clusters = new ClusterCache(client, settings, informers);
    clusters.onChange(key -> clusters.get(key).ifPresent(status::seen));
    return new Kube(
        client,
        settings,
        clock,
        meters,
        leadership,
        informers,
        clusters,
        new ResourceCache<>(client, settings, informers, KafkaTopic.class),
        new NamespaceCache(client, clock),
        writes,
        status,
        new EventRecorder(client, writes, clock));
  }

  /** The SDK's operator on this client. It runs no election and leaves the client open. */
  public Operator newOperator() {
    Operator operator =
        new Operator(
            sdk ->
                sdk.withKubernetesClient(client)
                    .withCloseClientOnStop(false)
                    .withExecutorService(DaemonThreads.onDemand("reconcile", 16))
                    .withReconciliationTerminationTimeout(Duration.ofSeconds(5))
                    // A chosen namespace that was deleted must not keep the others from being
                    // served.
                    .withStopOnInformerErrorDuringStartup(false)
                    .withCacheSyncTimeout(Duration.ofSeconds(20))
                    .withUseSSAToPatchPrimaryResource(false));
    // With no core thread, Java 17's timer wakes every 10 ms while anything is scheduled.
    if (operator.getConfigurationService().getExecutorServiceManager().scheduledExecutorService()
        instanceof ThreadPoolExecutor timer) {
      timer.setCorePoolSize(1);
    }
    return operator;
  }

  /**
   * Registers a reconciler for the watched namespaces. Left alone, the SDK would give up after five
   * failures.
   */
  public <R extends HasMetadata> void register(Operator operator, Reconciler<R> reconciler) {
    operator.register(reconciler, this::configure);
  }

  private void configure(ControllerConfigurationOverrider<?> controller) {
    if (!settings.watched().isEmpty()) {
      controller.settingNamespaces(settings.watched());
    }
    controller.withRetry(
        new GenericRetry()
            .withoutMaxAttempts()
            .setInitialInterval(500)
            .setIntervalMultiplier(2)
            .setMaxInterval(15_000));
  }

  @Override
  public void close() {
    topics.close();
    clusters.close();
    writes.close();
  }
}
