package dev.castellan.operator.backup;

import dev.castellan.core.backup.BackupPod;
import dev.castellan.core.backup.DesiredBackup;
import dev.castellan.core.workload.DeferredRestarts;
import dev.castellan.crds.cluster.BackupAccess;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.workload.IngressRules;
import dev.castellan.operator.workload.NamespaceRules;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes what the workers' StatefulSet and a restore's Job both need beside them. */
record WorkloadWriter(
    KubernetesClient client,
    EventRecorder events,
    OperatorSettings settings,
    ClusterEndpoints endpoints,
    Clock clock) {

  OwnedResourceWriter objects(BackupWorkload workload, String field) {
    return new OwnedResourceWriter(client, events, workload.owner(field));
  }

  /** See {@link PodSecretReconciler#render}. */
  PodSecretReconciler.Rendered secret(
      BackupWorkload workload,
      BackupAccess access,
      String field,
      Map<String, String> more,
      DeferredRestarts deferred) {
    return new PodSecretReconciler(
            objects(workload, field),
            workload,
            endpoints,
            settings.oauthTokenUrls(),
            clock.instant(),
            deferred)
        .render(access, field, more);
  }

  BackupPodTemplate template(BackupWorkload workload, @Nullable BackupAccess given, String field) {
    return new BackupPodTemplate(
        workload, given, field, settings, NamespaceRules.read(client, workload.namespace()));
  }

  /** Closes the pods to all others but the operator. */
  void networkPolicy(BackupWorkload workload, String field) {
    OwnedResourceWriter objects = objects(workload, field);
    var pods = new LabelSelector(List.of(), new TreeMap<>(workload.selector()));
    objects.apply(
        new NetworkPolicyBuilder()
            .withMetadata(objects.owner().metadata(workload.name()).build())
            .withNewSpec()
            .withPodSelector(pods)
            .withPolicyTypes("Ingress")
            .withIngress(
                IngressRules.allow(
                    IngressRules.podsAndOperator(pods, settings.namespace()), BackupPod.API_PORT))
            .endSpec()
            .build(),
        objects.get(NetworkPolicy.class, workload.name()));
  }

  /** Deletes the StatefulSet or Job with its pods, and all else that was made for it. */
  void remove(BackupWorkload workload, Class<? extends HasMetadata> kind) {
    OwnedResourceWriter objects = objects(workload, DesiredBackup.FIELD);
    Stream.<Optional<? extends HasMetadata>>of(
            objects.findOwn(NetworkPolicy.class, workload.name()),
            objects.findOwn(Secret.class, workload.secret()),
            objects.findOwn(kind, workload.name()))
        .flatMap(Optional::stream)
        .forEach(this::delete);
  }

  void delete(HasMetadata object) {
    client.resource(object).withPropagationPolicy(DeletionPropagation.BACKGROUND).delete();
  }
}
