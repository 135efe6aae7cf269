package dev.castellan.operator.user;

import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.batch.BatchController;
import dev.castellan.operator.batch.BatchRouter;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kafka.user.UserOwnershipStore;
import dev.castellan.operator.kubernetes.ApiWriteQueue;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.FinalizerWriter;
import dev.castellan.operator.kubernetes.InformerFactory;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.kubernetes.StatusWriter;
import dev.castellan.operator.pki.CertificateExpiryGauges;
import dev.castellan.operator.user.UserStatusReporter.Outcome;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Starts the KafkaUser feature, which watches the resources and their Secrets. */
public final class UserFeature {
  private static final String FINALIZER = "castellan.dev/user";

  private UserFeature() {}

  public static AutoCloseable start(
      KubernetesClient client,
      OperatorSettings settings,
      Clock clock,
      MeterRegistry meters,
      InformerFactory informers,
      ClusterCache clusters,
      ResourceCache<KafkaTopic> topics,
      NamespaceCache namespaces,
      ApiWriteQueue writes,
      StatusWriter status,
      EventRecorder events,
      KafkaConnections kafka,
      MarkerCaches markerCaches) {
    var users = new ResourceCache<>(client, settings, informers, KafkaUser.class);
    var secretCache =
        ResourceCache.labelled(client, settings, informers, Secret.class, UserSecrets.LABELS);
    var finalizer = new FinalizerWriter<>(FINALIZER, client, writes, users);
    var credentials = new UserCredentials(client, clock);
    var secrets = new UserSecrets(client, secretCache, clusters, credentials);
    var reporter = new UserStatusReporter(clock, status);
    var gauges = new CertificateExpiryGauges(meters);
    Function<KafkaCluster, BatchController<KafkaUser, ?>> newController =
        cluster -> {
          MarkerCache markers = markerCaches.of(cluster);
          var changes = new UserChangeQueue(clock, events, markers);
          BiFunction<KafkaCluster, List<KafkaUser>, UserBatch> newBatch =
              (latest, all) -> new UserBatch(client, clusters, namespaces, latest, all);
          var executor = new UserExecutor(events, finalizer, secrets, markers, changes, reporter);
          var orphans = new OrphanedUserRemover(client, settings, namespaces, events, changes);
          UserReconciler reconciler =
              cluster.spec().external() == null
                  ? new ManagedUserReconciler(
                      newBatch,
                      kafka,
                      markers,
                      new UserMarkerReconciler(topics, markers),
                      executor,
                      orphans,
                      changes,
                      reporter)
                  : new ExternalUserReconciler(
                      newBatch,
                      kafka,
                      topics,
                      new UserOwnershipStore(client, clock, ClusterKey.of(cluster)),
                      executor,
                      orphans,
                      new HashMap<>());
          return new UserController(cluster, clock, clusters, gauges, reconciler);
        };
    var kind = new UserKind(status, reporter, credentials);
    var router =
        new BatchRouter<>(settings, clusters, users, status, finalizer, kind, newController);
    // A Secret has the name of its user.
    secretCache.onChange(secret -> router.route(ResourceCache.idOf(secret)));
    topics.onChange(topic -> announceNewSpec(topic, clusters, router));
    router.start();
    return () -> {
      router.close();
      users.close();
      secretCache.close();
    };
  }

  /** Where there is no guard, only their own ACLs keep tenants from a new topic. */
  private static void announceNewSpec(
      KafkaTopic topic, ClusterCache clusters, BatchRouter<KafkaUser> router) {
    if (Objects.equals(topic.getMetadata().getGeneration(), topic.status().observedGeneration())) {
      return;
    }
    clusters.all().stream()
        .filter(cluster -> cluster.spec().external() != null)
        .flatMap(cluster -> router.controllerOf(cluster).stream())
        .forEach(controller -> ((UserController) controller).topicChanged(topic));
  }

  private record UserKind(
      StatusWriter status, UserStatusReporter reporter, UserCredentials credentials)
      implements BatchRouter.Kind<KafkaUser> {
    @Override
    public @Nullable ClusterRef clusterRef(KafkaUser user) {
      return UserBatch.clusterRef(user);
    }

    @Override
    public boolean accepts(KafkaCluster cluster) {
      return !cluster.isMarkedForDeletion();
    }

    @Override
    public void reportWithoutCluster(
        KafkaUser user, @Nullable ClusterKey cluster, Reason reason, String message) {
      reporter.report(new Outcome(user, reason, message));
    }

    @Override
    public void forget(KafkaUser user) {
      status.forget(user);
      credentials.forget(user);
    }
  }
}
