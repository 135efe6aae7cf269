package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.api.model.apps.DeploymentStatusBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSetStatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives StatefulSets (parallel, updated on delete) and Deployments their pods and status. */
final class Workloads {
  private static final String REVISION = "controller-revision-hash";

  private final KubernetesClient client;
  private final Cache cache;
  private final Map<String, Object> written = new HashMap<>();

  Workloads(KubernetesClient client, Cache cache) {
    this.client = client;
    this.cache = cache;
  }

  void run() {
    cache.each(StatefulSet.class, this::keep);
    cache.each(Deployment.class, this::keep);
  }

  private void keep(StatefulSet set) {
    if (set.isMarkedForDeletion()) {
      return;
    }
    String prefix = set.getMetadata().getName() + "-";
    String revision = revision(set, set.getSpec().getTemplate());
    List<Pod> pods = cache.pods(set, set.getSpec().getSelector().getMatchLabels());
    for (Pod pod : pods) {
      int ordinal = Integer.parseInt(pod.getMetadata().getName().substring(prefix.length()));
      if (pod.getMetadata().getOwnerReferences().isEmpty() && isCurrent(set)) {
        client.resource(pod).accept(orphan -> orphan.addOwnerReference(set).setController(true));
      }
      if (ordinal >= set.getSpec().getReplicas() && !pod.isMarkedForDeletion()) {
        client.resource(pod).delete();
      }
    }
    for (int ordinal = 0; ordinal < set.getSpec().getReplicas(); ordinal++) {
      String name = prefix + ordinal;
      Pod pod = cache.get(Pod.class, set.getMetadata().getNamespace(), name).orElse(null);
      if (pod == null && isCurrent(set)) {
        createClaims(set, name);
        client.resource(member(set, name)).create();
      } else if (pod != null && pod.getSpec().getNodeName() == null && isCurrent(set)) {
        createClaims(set, name);
      }
    }
    var status =
        new StatefulSetStatusBuilder()
            .withObservedGeneration(set.getMetadata().getGeneration())
            .withReplicas(pods.size())
            .withReadyReplicas(ready(pods))
            .withAvailableReplicas(ready(pods))
            .withUpdatedReplicas(at(revision, pods).size())
            .withUpdateRevision(revision)
            .build();
    report(new StatefulSetBuilder(set).withStatus(status).build(), status);
  }

  private Pod member(StatefulSet set, String name) {
    PodBuilder pod = from(set, set.getSpec().getTemplate());
    pod.editMetadata()
        .withName(name)
        .addToLabels("statefulset.kubernetes.io/pod-name", name)
        .endMetadata();
    var spec = pod.editSpec().withHostname(name).withSubdomain(set.getSpec().getServiceName());
    for (PersistentVolumeClaim template : set.getSpec().getVolumeClaimTemplates()) {
      spec.addNewVolume()
          .withName(template.getMetadata().getName())
          .withNewPersistentVolumeClaim(template.getMetadata().getName() + "-" + name, false)
          .endVolume();
    }
    return spec.endSpec().build();
  }

  private void createClaims(StatefulSet set, String pod) {
    String namespace = set.getMetadata().getNamespace();
    for (PersistentVolumeClaim template : set.getSpec().getVolumeClaimTemplates()) {
      String name = template.getMetadata().getName() + "-" + pod;
      if (cache.get(PersistentVolumeClaim.class, namespace, name).isEmpty()) {
        client
            .resource(
                new PersistentVolumeClaimBuilder(template)
                    .editMetadata()
                    .withNamespace(namespace)
                    .withName(name)
                    .addToLabels(set.getSpec().getSelector().getMatchLabels())
                    .endMetadata()
                    .build())
            .create();
      }
    }
  }

  private void keep(Deployment deployment) {
    if (deployment.isMarkedForDeletion()) {
      return;
    }
    int wanted = deployment.getSpec().getReplicas();
    Map<String, String> selector = deployment.getSpec().getSelector().getMatchLabels();
    String revision = revision(deployment, deployment.getSpec().getTemplate());
    List<Pod> pods = staying(cache.pods(deployment, selector));
    if (at(revision, pods).size() != wanted && isCurrent(deployment)) {
      // Names are generated, so a stale count would make one pod too many.
      var inNamespace = client.pods().inNamespace(deployment.getMetadata().getNamespace());
      List<Pod> live = at(revision, staying(inNamespace.withLabels(selector).list().getItems()));
      live.stream().skip(wanted).forEach(pod -> client.resource(pod).delete());
      for (int count = live.size(); count < wanted; count++) {
        PodBuilder pod = from(deployment, deployment.getSpec().getTemplate());
        client
            .resource(pod.editMetadata().withGenerateName(revision + "-").endMetadata().build())
            .create();
      }
    }
    List<Pod> current = at(revision, pods);
    boolean rolled = ready(current) >= wanted;
    if (rolled) {
      pods.stream().filter(pod -> !current.contains(pod)).forEach(p -> client.resource(p).delete());
    }
    var status =
        new DeploymentStatusBuilder()
            .withObservedGeneration(deployment.getMetadata().getGeneration())
            .withReplicas(pods.size())
            .withReadyReplicas(ready(pods))
            .withAvailableReplicas(ready(pods))
            .withUpdatedReplicas(current.size())
            .addNewCondition()
            .withType("Available")
            .withStatus(rolled ? "True" : "False")
            .endCondition()
            .addNewCondition()
            .withType("Progressing")
            .withStatus("True")
            .withReason(rolled ? "NewReplicaSetAvailable" : "ReplicaSetUpdated")
            .endCondition()
            .build();
    report(new DeploymentBuilder(deployment).withStatus(status).build(), status);
  }

  /** The API server leaves zeros out, so the status that it holds cannot be compared. */
  private void report(HasMetadata workload, Object status) {
    if (!status.equals(written.get(workload.getMetadata().getUid()))) {
      client.resource(workload).updateStatus();
      written.put(workload.getMetadata().getUid(), status);
    }
  }

  private boolean isCurrent(HasMetadata workload) {
    HasMetadata now = client.resource(workload).get();
    return now != null
        && now.getMetadata()
            .getResourceVersion()
            .equals(workload.getMetadata().getResourceVersion());
  }

  private PodBuilder from(HasMetadata owner, PodTemplateSpec template) {
    Pod pod =
        new PodBuilder()
            .withNewMetadataLike(template.getMetadata())
            .withNamespace(owner.getMetadata().getNamespace())
            .addToLabels(REVISION, revision(owner, template))
            .endMetadata()
            .withSpec(template.getSpec())
            .build();
    pod.addOwnerReference(owner).setController(true);
    return new PodBuilder(pod);
  }

  private String revision(HasMetadata owner, PodTemplateSpec template) {
    int hash = client.getKubernetesSerialization().asJson(template).hashCode();
    return owner.getMetadata().getName() + "-" + Integer.toHexString(hash);
  }

  private static List<Pod> at(String revision, List<Pod> pods) {
    return pods.stream()
        .filter(pod -> revision.equals(pod.getMetadata().getLabels().get(REVISION)))
        .toList();
  }

  private static List<Pod> staying(List<Pod> pods) {
    return pods.stream().filter(pod -> !pod.isMarkedForDeletion()).toList();
  }

  static int ready(List<Pod> pods) {
    return (int) staying(pods).stream().filter(Readiness::isPodReady).count();
  }
}
