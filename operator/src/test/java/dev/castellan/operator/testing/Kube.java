package dev.castellan.operator.testing;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kubernetes.ApiWriteQueue;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.InformerFactory;
import dev.castellan.operator.kubernetes.LeaderLease;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.kubernetes.SdkOperator;
import dev.castellan.operator.kubernetes.StatusWriter;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Clock;

/** The Kubernetes side of the operator, built as Controllers builds it. */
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

  public <R extends HasMetadata> void register(Operator operator, Reconciler<R> reconciler) {
    SdkOperator.register(operator, settings, reconciler);
  }

  @Override
  public void close() {
    topics.close();
    clusters.close();
    writes.close();
  }
}
