package dev.castellan.operator.connect;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Labels;
import dev.castellan.crds.Reason;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connect.KafkaConnectStatus;
import dev.castellan.operator.kafka.connect.ConnectClients;
import dev.castellan.operator.kafka.guard.DeletedTopicNames;
import dev.castellan.operator.kubernetes.ApiFailures;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.LeaderLease;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.ReadyGauges;
import dev.castellan.operator.kubernetes.StatusConditions;
import dev.castellan.operator.kubernetes.StatusWriter;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.config.informer.Informer;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Cleaner;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.DeleteControl;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.RetryInfo;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.filter.OnUpdateFilter;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.HttpURLConnection;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Reconciles a KafkaConnect when it, its cluster or one of its pods changes, and every few seconds
 * for the rest, such as a rotated password.
 */
@ControllerConfiguration(
    name = "connects",
    finalizerName = "castellan.dev/workers",
    generationAwareEventProcessing = false,
    informer = @Informer(onUpdateFilter = ConnectReconciler.NotOnlyStatus.class))
public final class ConnectReconciler implements Reconciler<KafkaConnect>, Cleaner<KafkaConnect> {
  private static final Duration SOON = Duration.ofSeconds(1);
  private static final Duration LATER = Duration.ofSeconds(10);

  /** The reasons whose end no event announces, and that usually pass within seconds. */
  private static final Set<Reason> BRIEF = Set.of(Reason.UPDATING, Reason.WAITING_FOR_LEADERS);

  /** The API server's errors show in status from this retry on. */
  private static final int ERRORS = 3;

  /** Annotations such as {@code paused} do not move the generation. */
  public static final class NotOnlyStatus implements OnUpdateFilter<KafkaConnect> {
    @Override
    public boolean accept(KafkaConnect after, KafkaConnect before) {
      return !relevant(after).equals(relevant(before));
    }

    private static List<?> relevant(KafkaConnect connect) {
      ObjectMeta metadata = connect.getMetadata();
      return Arrays.asList(
          metadata.getUid(),
          metadata.getGeneration(),
          metadata.getAnnotations(),
          metadata.getFinalizers());
    }
  }

  private final Clock clock;
  private final ClusterCache clusters;
  private final StatusWriter statusWriter;
  private final ConnectProvisioner provisioner;
  private final ReadyGauges gauges;

  public ConnectReconciler(
      KubernetesClient client,
      OperatorSettings settings,
      Clock clock,
      MeterRegistry meters,
      LeaderLease lease,
      ClusterCache clusters,
      NamespaceCache namespaces,
      StatusWriter statusWriter,
      EventRecorder events,
      ConnectClients rest,
      DeletedTopicNames deletedTopics) {
    this.clock = clock;
    this.clusters = clusters;
    this.statusWriter = statusWriter;
    var roller = new WorkerRoller(client, events, lease, clock);
    provisioner =
        new ConnectProvisioner(
            client, settings, clock, clusters, namespaces, events, roller, rest, deletedTopics);
    gauges = new ReadyGauges(meters, "connect");
  }

  @Override
  public UpdateControl<KafkaConnect> reconcile(
      KafkaConnect connect, Context<KafkaConnect> context) {
    int retries = context.getRetryInfo().map(RetryInfo::getAttemptCount).orElse(0);
    return UpdateControl.<KafkaConnect>noUpdate().rescheduleAfter(reconcile(connect, retries));
  }

  /** Returns when to look again. The SDK logs what is thrown, and backs off. */
  Duration reconcile(KafkaConnect connect, int retries) {
    statusWriter.seen(connect);
    var status = new ConnectStatusBuilder(connect, statusWriter.latest(connect));
    ReadyCondition outcome;
    try {
      outcome = provisioner.reconcile(connect, status);
    } catch (SpecRefusedException refused) {
      outcome = refused.outcome();
    } catch (InvalidAccessException invalid) {
      outcome = new ReadyCondition(Reason.INVALID_SPEC, String.valueOf(invalid.getMessage()));
    } catch (KubernetesClientException failure) {
      if (ApiFailures.isConflict(failure)
          || failure.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
        return SOON;
      }
      if (ApiFailures.isRefusal(failure) || retries >= ERRORS) {
        report(
            connect, status, ApiFailures.condition("read or write the workers' objects", failure));
      }
      throw failure;
    }
    report(connect, status, outcome);
    // The Service gets a ready pod's address a little later.
    boolean awaitsService = outcome.reason() == Reason.WAITING_FOR_WORKERS && status.allReady();
    return BRIEF.contains(outcome.reason()) || awaitsService ? SOON : LATER;
  }

  @Override
  public DeleteControl cleanup(KafkaConnect connect, Context<KafkaConnect> context) {
    return release(connect)
        ? DeleteControl.defaultDelete()
        : DeleteControl.noFinalizerRemoval().rescheduleAfter(SOON);
  }

  /** Whether a deleted resource may go. No data depends on this, so it never waits for long. */
  boolean release(KafkaConnect connect) {
    Instant limit =
        Instant.parse(connect.getMetadata().getDeletionTimestamp())
            .plus(WorkerPodTemplate.GRACE.multipliedBy(2));
    try {
      if (clock.instant().isBefore(limit) && !provisioner.stopWorkers(connect)) {
        return false;
      }
    } catch (KubernetesClientException failure) {
      // A namespace that is being deleted has lost its RoleBinding.
      if (!ApiFailures.isRefusal(failure)) {
        throw failure;
      }
    }
    statusWriter.forget(connect);
    gauges.remove(connect);
    return true;
  }

  @Override
  public List<EventSource<?, KafkaConnect>> prepareEventSources(
      EventSourceContext<KafkaConnect> context) {
    return List.of(
        new InformerEventSource<>(
            InformerEventSourceConfiguration.from(Pod.class, KafkaConnect.class)
                .withNamespacesInheritedFromController()
                .withLabelSelector(Labels.CONNECT)
                .withSecondaryToPrimaryMapper(
                    pod ->
                        Set.of(
                            new ResourceID(
                                pod.getMetadata().getLabels().get(Labels.CONNECT),
                                pod.getMetadata().getNamespace())))
                .build(),
            context),
        new ClusterChanges(clusters, context.getPrimaryCache()));
  }

  private void report(KafkaConnect connect, ConnectStatusBuilder builder, ReadyCondition outcome) {
    KafkaConnectStatus status = builder.build(outcome, clock.instant());
    statusWriter.write(
        connect,
        StatusConditions.priority(
            builder.before().conditions(), Objects.requireNonNull(status.conditions())),
        status);
    gauges.show(connect, outcome.reason());
  }
}
