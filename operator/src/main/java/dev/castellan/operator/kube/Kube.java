package dev.castellan.operator.kube;

import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.processing.retry.GenericRetry;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;

/** The Kubernetes side of the operator, as each feature gets it. */
public record Kube(
    KubernetesClient client,
    Settings settings,
    Clock clock,
    MeterRegistry meters,
    Leadership leadership,
    ClusterCache clusters,
    Namespaces namespaces,
    WriteQueue writes,
    StatusWriter status,
    Events events)
    implements AutoCloseable {

  /** Starts the shared parts, and returns once the cache of clusters is filled. */
  public static Kube start(
      KubernetesClient client,
      Settings settings,
      Clock clock,
      MeterRegistry meters,
      Leadership leadership) {
    WriteQueue writes = new WriteQueue(meters);
    return new Kube(
        client,
        settings,
        clock,
        meters,
        leadership,
        new ClusterCache(client, settings),
        new Namespaces(client, clock),
        writes,
        new StatusWriter(client, writes),
        new Events(client, writes, clock));
  }

  /** The SDK's operator on this client. It runs no election and leaves the client open. */
  public Operator newOperator() {
    return new Operator(
        sdk ->
            sdk.withKubernetesClient(client)
                .withCloseClientOnStop(false)
                .withResourceCloner(this::copyForReconciler)
                .withConcurrentReconciliationThreads(16)
                .withReconciliationTerminationTimeout(Duration.ofSeconds(5))
                // A chosen namespace that was deleted must not keep the others from being served.
                .withStopOnInformerErrorDuringStartup(false)
                .withCacheSyncTimeout(Duration.ofSeconds(20))
                .withUseSSAToPatchPrimaryResource(false));
  }

  /**
   * Registers a reconciler for the watched namespaces. Left alone, the SDK would give up after five
   * failures.
   */
  public <R extends HasMetadata> void register(Operator operator, Reconciler<R> reconciler) {
    operator.register(reconciler, this::configure);
  }

  /**
   * The same, with a store for the informer's cache. It is used only where there is one informer:
   * the SDK would hand it to that of each watched namespace, and each would evict what the others
   * have listed.
   */
  public <R extends HasMetadata> void register(
      Operator operator, Reconciler<R> reconciler, ItemStore<R> store) {
    operator.register(
        reconciler,
        controller -> {
          configure(controller);
          if (settings.watched().size() <= 1) {
            controller.withItemStore(store);
          }
        });
  }

  /**
   * The reconciler of KafkaTopics takes only the name, and a copy costs more than all else it does.
   */
  private <R extends HasMetadata> R copyForReconciler(R resource) {
    return resource instanceof KafkaTopic
        ? resource
        : client.getKubernetesSerialization().clone(resource);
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
    clusters.close();
    writes.close();
  }
}
