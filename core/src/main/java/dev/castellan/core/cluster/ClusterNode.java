package dev.castellan.core.cluster;

import dev.castellan.crds.cluster.Pool;
import java.util.List;

/** One Kafka node and its pod's name. */
public record ClusterNode(int id, String pool, String pod, List<Pool.Role> roles) {
  public boolean controller() {
    return roles.contains(Pool.Role.CONTROLLER);
  }

  public boolean broker() {
    return roles.contains(Pool.Role.BROKER);
  }
}
