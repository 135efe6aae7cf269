package dev.castellan.operator.workload;

import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import java.util.List;

/**
 * Pods that pass the Pod Security level {@code restricted} and OpenShift's {@code restricted-v2},
 * and have no Kubernetes credentials.
 */
public final class RestrictedPods {
  /** The user and group of Castellan's images. */
  private static final long USER = 1000;

  private RestrictedPods() {}

  public static PodSpecBuilder pod(List<String> pullSecrets, NamespaceRules rules) {
    Long id = rules.assignsIds() ? null : USER;
    return new PodSpecBuilder()
        .withAutomountServiceAccountToken(false)
        .withEnableServiceLinks(false)
        .withImagePullSecrets(pullSecrets.stream().map(LocalObjectReference::new).toList())
        .withNewSecurityContext()
        .withRunAsNonRoot(true)
        .withRunAsUser(id)
        .withRunAsGroup(id)
        .withFsGroup(id)
        .withFsGroupChangePolicy("OnRootMismatch")
        .withNewSeccompProfile()
        .withType("RuntimeDefault")
        .endSeccompProfile()
        .endSecurityContext();
  }

  /** A mesh's proxy would hide the clients' addresses, and answer for a process that is down. */
  public static ObjectMetaBuilder outsideMeshes() {
    return new ObjectMetaBuilder()
        .addToLabels("sidecar.istio.io/inject", "false")
        .addToLabels("istio.io/dataplane-mode", "none")
        .addToAnnotations("linkerd.io/inject", "disabled");
  }

  public static ContainerBuilder container(String name, String image) {
    return new ContainerBuilder()
        .withName(name)
        .withImage(image)
        .withTerminationMessagePolicy("FallbackToLogsOnError")
        .withNewSecurityContext()
        .withAllowPrivilegeEscalation(false)
        .withReadOnlyRootFilesystem(true)
        .withNewCapabilities()
        .withDrop("ALL")
        .endCapabilities()
        .endSecurityContext();
  }
}
