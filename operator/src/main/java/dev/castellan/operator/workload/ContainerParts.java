package dev.castellan.operator.workload;

import dev.castellan.crds.cluster.ClusterNames;
import io.fabric8.kubernetes.api.model.ContainerPort;
import io.fabric8.kubernetes.api.model.ContainerPortBuilder;
import io.fabric8.kubernetes.api.model.ProbeBuilder;

/** The ports and probes that Castellan's images have in common. */
public final class ContainerParts {
  private ContainerParts() {}

  /** Asks the health port. */
  public static ProbeBuilder probe(String path) {
    return new ProbeBuilder()
        .withNewHttpGet()
        .withPath(path)
        .withNewPort(ClusterNames.HEALTH_PORT)
        .endHttpGet()
        .withTimeoutSeconds(5);
  }

  public static ContainerPort port(String name, int number) {
    return new ContainerPortBuilder().withName(name).withContainerPort(number).build();
  }
}
