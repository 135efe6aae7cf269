package dev.castellan.operator.kubernetes;

import dev.castellan.core.thread.DaemonThreads;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.processing.retry.GenericRetry;
import java.time.Duration;
import java.util.concurrent.ThreadPoolExecutor;

/** Configures the Operator SDK, which runs the reconcilers of clusters and queries. */
public final class SdkOperator {
  private SdkOperator() {}

  /** The SDK's operator on this client. It runs no election and leaves the client open. */
  public static Operator create(KubernetesClient client) {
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
  public static <R extends HasMetadata> void register(
      Operator operator, OperatorSettings settings, Reconciler<R> reconciler) {
    operator.register(reconciler, controller -> configure(controller, settings));
  }

  private static void configure(
      ControllerConfigurationOverrider<?> controller, OperatorSettings settings) {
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
}
