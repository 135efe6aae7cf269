package dev.castellan.operator.workload;

import dev.castellan.crds.Annotations;
import io.fabric8.kubernetes.api.model.LimitRangeItem;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;

/**
 * What admission adds to the pods of a namespace, and demands of them.
 *
 * @param assignsIds whether OpenShift gives them a user and an fsGroup from the namespace's range
 */
public record NamespaceRules(boolean assignsIds, List<LimitRangeItem> limitRanges) {
  private static final String UID_RANGE = "openshift.io/sa.scc.uid-range";

  public static NamespaceRules read(KubernetesClient client, String name) {
    Namespace namespace = client.namespaces().withName(name).get();
    return new NamespaceRules(
        namespace != null && Annotations.get(namespace, UID_RANGE) != null,
        client.limitRanges().inNamespace(name).list().getItems().stream()
            .flatMap(range -> range.getSpec().getLimits().stream())
            .toList());
  }
}
