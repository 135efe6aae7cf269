package dev.castellan.broker.guard;

import dev.castellan.core.marker.AclNames;
import java.util.Comparator;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.server.authorizer.Action;

/** One operation on one resource. */
record AclPermission(AclOperation operation, ResourceType type, String name) {
  /** Reading and writing come before describing, which they imply. */
  static final Comparator<AclPermission> WEIGHTIEST_FIRST =
      Comparator.comparing(AclPermission::operation).thenComparing(AclPermission::describe);

  static AclPermission of(Action action) {
    ResourcePattern resource = action.resourcePattern();
    return new AclPermission(action.operation(), resource.resourceType(), resource.name());
  }

  /** In the words of a KafkaUser's access, such as {@code read topic orders}. */
  String describe() {
    return AclNames.camel(operation)
        + " "
        + AclNames.camel(type)
        + (type == ResourceType.CLUSTER ? "" : " " + name);
  }
}
