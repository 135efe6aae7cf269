package dev.castellan.broker.guard;

import dev.castellan.core.marker.AclNames;
import java.util.Comparator;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.server.authorizer.Action;

/** One operation on one resource. */
record AclPermission(AclOperation operation, ResourceType type, String name) {
  private static final int MAX_NAME = 250;

  /** Reading and writing come before describing, which they imply. */
  static final Comparator<AclPermission> BY_OPERATION =
      Comparator.comparing(AclPermission::operation).thenComparing(AclPermission::describe);

  /** With a name that is short enough to keep. */
  static AclPermission of(Action action) {
    String name = action.resourcePattern().name();
    return new AclPermission(
        action.operation(),
        action.resourcePattern().resourceType(),
        name.substring(0, Math.min(name.length(), MAX_NAME)));
  }

  Action toAction() {
    return new Action(
        operation, new ResourcePattern(type, name, PatternType.LITERAL), 1, false, false);
  }

  /** In the words of a KafkaUser's access, such as {@code read topic orders}. */
  String describe() {
    return AclNames.camel(operation)
        + " "
        + AclNames.camel(type)
        + (type == ResourceType.CLUSTER ? "" : " " + name);
  }
}
