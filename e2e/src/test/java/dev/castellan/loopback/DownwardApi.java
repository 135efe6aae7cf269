package dev.castellan.loopback;

import io.fabric8.kubernetes.api.model.ObjectFieldSelector;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceFieldSelector;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** What a pod may learn about itself, through its environment or a volume. */
final class DownwardApi {
  private DownwardApi() {}

  /** One of the two selectors is null. */
  static String value(Pod pod, ObjectFieldSelector field, ResourceFieldSelector resource) {
    if (field != null) {
      return field(pod, field.getFieldPath());
    }
    BigDecimal divisor =
        resource.getDivisor() == null ? BigDecimal.ONE : resource.getDivisor().getNumericalAmount();
    return resource(pod, resource.getResource())
        .divide(divisor.signum() == 0 ? BigDecimal.ONE : divisor, 0, RoundingMode.CEILING)
        .toPlainString();
  }

  /** Such as "limits.memory". A container without a limit has the Node's capacity. */
  private static BigDecimal resource(Pod pod, String path) {
    ResourceRequirements resources = pod.getSpec().getContainers().get(0).getResources();
    String name = path.split("\\.")[1];
    Quantity quantity =
        path.startsWith("limits.")
            ? resources.getLimits().getOrDefault(name, NodeHeartbeat.CAPACITY.get(name))
            : resources.getRequests().getOrDefault(name, new Quantity("0"));
    return quantity.getNumericalAmount();
  }

  private static String field(Pod pod, String path) {
    return switch (path) {
      case "metadata.name" -> pod.getMetadata().getName();
      case "metadata.namespace" -> pod.getMetadata().getNamespace();
      case "metadata.uid" -> pod.getMetadata().getUid();
      case "spec.nodeName" -> pod.getSpec().getNodeName();
      case "status.podIP" -> pod.getStatus().getPodIP();
      case "status.hostIP" -> pod.getStatus().getHostIP();
      default -> pod.getMetadata().getAnnotations().getOrDefault(path.split("'")[1], "");
    };
  }
}
