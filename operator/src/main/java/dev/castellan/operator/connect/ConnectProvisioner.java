package dev.castellan.operator.connect;

import dev.castellan.core.cluster.Digest;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.connect.ConnectPlan;
import dev.castellan.core.connect.DeletedTopicList;
import dev.castellan.core.connect.WorkerRollPlanner;
import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.connect.KafkaConnectStatus.ConnectorPlugin;
import dev.castellan.operator.kafka.connect.ConnectApiException;
import dev.castellan.operator.kafka.connect.ConnectClients;
import dev.castellan.operator.kafka.guard.DeletedTopicNames;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.MissingCluster;
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.workload.DeferredRestartAnnotator;
import dev.castellan.operator.workload.MergePatches;
import dev.castellan.operator.workload.NamespaceRules;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One reconcile of a KafkaConnect: its topics and login, its objects, and a step of its roll. */
record ConnectProvisioner(
    KubernetesClient client,
    OperatorSettings settings,
    Clock clock,
    ClusterCache clusters,
    NamespaceCache namespaces,
    EventRecorder events,
    WorkerRoller roller,
    ConnectClients rest,
    DeletedTopicNames deletedTopics) {
  private static final int MAX_PLUGINS = 500;

  /**
   * On a pod: changing it makes the kubelet refresh the pod's files now, and not within a minute.
   */
  private static final String FILES = "castellan.dev/files";

  /** The StatefulSet and its pods, as they are once it is written. */
  private record Applied(StatefulSet set, List<Pod> pods) {}

  /**
   * @throws SpecRefusedException when it cannot go on
   */
  ReadyCondition reconcile(KafkaConnect connect, ConnectStatusBuilder status) {
    var objects = objectsOf(connect);
    List<Pod> pods = new ArrayList<>(objects.list(Pod.class));
    status.pods(pods);
    ClusterRef bound = status.before().cluster();
    KafkaCluster cluster = cluster(connect, bound);
    Map<String, String> labels = namespaces.labels(connect.getMetadata().getNamespace());
    // First, since workers run on while their spec is paused or refused.
    deletedTopics
        .of(cluster)
        .ifPresent(
            all ->
                shareDeletedTopics(
                    connect, DeletedTopicList.of(connect, cluster, labels, all), pods));
    if (Annotations.isTrue(connect, Annotations.PAUSED)) {
      return new ReadyCondition(
          Reason.PAUSED,
          "Nothing is changed while it has the annotation "
              + Annotations.PAUSED
              + ". The workers keep running.");
    }
    checkStillBound(connect, bound);
    var plan = ConnectPlan.of(connect, cluster, labels);
    var kafka = new ConnectKafkaResources(objects, plan);
    WorkerLogin login = WorkerLogin.ensure(kafka, settings.oauthTokenUrls());
    List<ReadyCondition> findings = new ArrayList<>(kafka.ensureTopics());
    // A worker that starts without its topics would make empty ones, where it may.
    boolean topicsIntact = findings.stream().noneMatch(ConnectProvisioner::isStalled);
    login.notReady().ifPresent(findings::add);
    status.bound(plan);
    status.user(login.user());

    StatefulSet current = objects.get(StatefulSet.class, ConnectNames.of(connect).workers());
    Map<String, String> clientSettings = login.settings();
    if (clientSettings == null || (current == null && !findings.isEmpty())) {
      findings.add(
          new ReadyCondition(Reason.UPDATING, "Waiting for the Secret of the workers' KafkaUser."));
      return mostUrgent(findings);
    }
    var deferred = new DeferredRestarts(cluster.spec(), clock.instant());
    Applied applied = applyObjects(objects, plan, clientSettings, current, pods, deferred);
    StatefulSet set = applied.set();
    ReadyCondition workers = roller.advance(connect, set, applied.pods(), topicsIntact, deferred);
    if (pods.stream()
        .noneMatch(pod -> WorkerRollPlanner.isOutdated(pod, WorkerRoller.revision(set)))) {
      if (login.user() == null) {
        kafka.removeUser();
      }
      if (pods.stream().anyMatch(pod -> new PodDiagnosis(pod).ready())) {
        readPlugins(connect, status).ifPresent(findings::add);
      }
    }
    // Trouble in Kafka explains workers that wait, but must not hide a failed plugin.
    findings.add(isStalled(workers) ? 0 : findings.size(), workers);
    return mostUrgent(findings);
  }

  /**
   * Stops the workers while they still have their login, so that they commit their offsets.
   *
   * @return whether they are gone
   */
  boolean stopWorkers(KafkaConnect connect) {
    var objects = objectsOf(connect);
    objects
        .findOwn(StatefulSet.class, ConnectNames.of(connect).workers())
        .ifPresent(set -> client.resource(set).delete());
    return objects.list(Pod.class).isEmpty();
  }

  private OwnedResourceWriter objectsOf(KafkaConnect connect) {
    return new OwnedResourceWriter(client, events, new ConnectResourceBuilder(connect).owner());
  }

  private static void checkStillBound(KafkaConnect connect, @Nullable ClusterRef bound) {
    String namespace = connect.getMetadata().getNamespace();
    ClusterRef named = connect.spec().cluster();
    if (named != null
        && bound != null
        && !ClusterKey.of(named, namespace).equals(ClusterKey.of(bound, namespace))) {
      throw new SpecRefusedException(
          "spec.cluster changed, but the connectors and their offsets are in %s. Change it back, and create another KafkaConnect for the other cluster."
              .formatted(ClusterKey.of(bound, namespace)));
    }
  }

  private KafkaCluster cluster(KafkaConnect connect, @Nullable ClusterRef bound) {
    String namespace = connect.getMetadata().getNamespace();
    List<String> local =
        clusters.inNamespace(namespace).stream()
            .map(one -> one.getMetadata().getName())
            .sorted()
            .toList();
    ClusterKey key =
        Optional.ofNullable(bound != null ? bound : connect.spec().cluster())
            .map(reference -> ClusterKey.of(reference, namespace))
            .orElse(local.size() == 1 ? new ClusterKey(namespace, local.get(0)) : null);
    return Optional.ofNullable(key)
        .flatMap(clusters::get)
        .orElseThrow(
            () -> {
              ReadyCondition why = MissingCluster.explain(settings, namespace, key, local);
              return new SpecRefusedException(why.reason(), why.message());
            });
  }

  private Applied applyObjects(
      OwnedResourceWriter objects,
      ConnectPlan plan,
      Map<String, String> clientSettings,
      @Nullable StatefulSet current,
      List<Pod> pods,
      DeferredRestarts deferred) {
    KafkaConnect connect = plan.connect();
    ConnectNames names = ConnectNames.of(connect);
    var builder = new ConnectResourceBuilder(connect);
    String credentials =
        new WorkerSecrets(objects, names, clock.instant(), deferred).ensure(clientSettings);
    String restart = Annotations.get(connect, Annotations.RESTART);
    if (restart == null && current != null) {
      // Taking the annotation off restarts nothing.
      restart =
          current.getSpec().getTemplate().getMetadata().getAnnotations().get(Annotations.RESTART);
    }
    NamespaceRules rules = NamespaceRules.read(client, names.namespace());
    PodTemplateSpec template =
        new WorkerPodTemplate(plan, settings, rules).build(credentials, restart);
    Stream.<HasMetadata>of(
            builder.networkPolicy(settings.namespace()),
            builder.headlessService(),
            builder.apiService(),
            builder.disruptionBudget())
        .forEach(object -> objects.apply(object, null));
    var annotator =
        DeferredRestartAnnotator.of(
            client,
            settings,
            List.of(rules),
            List.of(connect.getMetadata().getGeneration(), credentials, String.valueOf(restart)));
    StatefulSet wanted = annotator.annotated(builder.statefulSet(template));
    List<Pod> marked = annotator.mark(wanted, current, pods);
    return new Applied(
        objects.apply(wanted, current, "spec.podTemplate or spec.resources"), marked);
  }

  /** Each pod is annotated twice, since its kubelet may see the first before the ConfigMap. */
  private void shareDeletedTopics(KafkaConnect connect, List<String> deleted, List<Pod> pods) {
    objectsOf(connect).apply(new ConnectResourceBuilder(connect).deletedTopics(deleted), null);
    String digest = Digest.of(deleted.toString());
    String first = digest + "-first";
    // The roll deletes a pod only at the version that it knows, so the list gets the new one.
    pods.replaceAll(
        pod -> {
          String told = Annotations.get(pod, FILES);
          boolean knows = told == null ? deleted.isEmpty() : told.equals(digest);
          return knows || pod.isMarkedForDeletion()
              ? pod
              : MergePatches.annotate(
                  client, pod, Map.of(FILES, first.equals(told) ? digest : first));
        });
  }

  /** Returns what went wrong, if anything. */
  private Optional<ReadyCondition> readPlugins(KafkaConnect connect, ConnectStatusBuilder status) {
    try {
      status.plugins(
          rest.anyWorker(connect)
              .get("/connector-plugins")
              .valueStream()
              .limit(MAX_PLUGINS)
              .map(
                  plugin ->
                      new ConnectorPlugin(
                          plugin.path("class").asText(),
                          plugin.path("type").textValue(),
                          plugin.path("version").textValue()))
              .sorted(Comparator.comparing(ConnectorPlugin::className))
              .toList());
      return Optional.empty();
    } catch (ConnectApiException failure) {
      return Optional.of(
          new ReadyCondition(
              Reason.WAITING_FOR_WORKERS,
              "The operator cannot use the workers' REST API: %s If this lasts, check that no NetworkPolicy keeps it from port %d."
                  .formatted(PodDiagnosis.quote(failure.getMessage()), ConnectNames.REST_PORT)));
    }
  }

  private static ReadyCondition mostUrgent(List<ReadyCondition> findings) {
    return findings.stream()
        .filter(ConnectProvisioner::isStalled)
        .findFirst()
        .orElse(findings.get(0));
  }

  private static boolean isStalled(ReadyCondition finding) {
    return finding.reason().kind() == Reason.Kind.STALLED;
  }
}
