package dev.castellan.operator.topic;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kafka.reassign.Reassignments;
import dev.castellan.operator.kube.Kube;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.informer.Informer;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.MaxReconciliationInterval;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import io.javaoperatorsdk.operator.processing.event.source.Cache;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.util.List;
import java.util.Set;

/**
 * Hands every change of a KafkaTopic to its cluster's loop. It never waits for Kafka or the API
 * server, so the SDK's threads do not cap a batch.
 */
@ControllerConfiguration(
    name = "topics",
    generationAwareEventProcessing = false,
    triggerReconcilerOnAllEvents = true,
    maxReconciliationInterval = @MaxReconciliationInterval(interval = 0),
    informer = @Informer(comparableResourceVersions = false, informerListLimit = 500))
public final class Topics implements Reconciler<KafkaTopic> {
  private final Router router;

  private Topics(Router router) {
    this.router = router;
  }

  public static AutoCloseable register(
      Operator operator, Kube kube, KafkaConnections kafka, Reassignments reassignments) {
    Router router = new Router(kube, kafka, reassignments);
    kube.register(operator, new Topics(router), new LeanStore());
    return router;
  }

  @Override
  public UpdateControl<KafkaTopic> reconcile(KafkaTopic resource, Context<KafkaTopic> context) {
    router.changed(ResourceID.fromResource(resource));
    return UpdateControl.noUpdate();
  }

  @Override
  public List<EventSource<?, KafkaTopic>> prepareEventSources(
      EventSourceContext<KafkaTopic> context) {
    return List.of(new CacheFilled(context.getPrimaryCache()));
  }

  /**
   * The SDK starts this once its cache is full. A loop must know all of its resources before it can
   * say who owns a name.
   */
  private final class CacheFilled extends AbstractEventSource<Void, KafkaTopic> {
    private final Cache<KafkaTopic> cache;

    CacheFilled(Cache<KafkaTopic> cache) {
      super(Void.class, "cache-filled");
      this.cache = cache;
    }

    @Override
    public void start() {
      super.start();
      router.start(cache);
    }

    @Override
    public Set<Void> getSecondaryResources(KafkaTopic resource) {
      return Set.of();
    }
  }
}
