package dev.castellan.broker.guard;

import static org.apache.kafka.server.authorizer.AuthorizationResult.ALLOWED;
import static org.apache.kafka.server.authorizer.AuthorizationResult.DENIED;

import dev.castellan.broker.guard.GuardPrincipal.Role;
import dev.castellan.core.marker.BackupClients;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.MarkerSet;
import java.util.List;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizationResult;

/**
 * What the backup's workers and the restores may do. No ACL applies to them, and nothing that they
 * do is recorded as use. Both read every topic, also a closed one. A restore writes only to the
 * topics that the operator has marked for it.
 */
final class BackupRules {
  private BackupRules() {}

  static boolean applyTo(Role role) {
    return role == Role.BACKUP || role == Role.RESTORE;
  }

  static List<AuthorizationResult> decide(Role role, List<Action> actions, MarkerSet markers) {
    return actions.stream()
        .map(action -> allows(role, action, markers) ? ALLOWED : DENIED)
        .toList();
  }

  private static boolean allows(Role role, Action action, MarkerSet markers) {
    ResourcePattern resource = action.resourcePattern();
    boolean isTopic = resource.resourceType() == ResourceType.TOPIC;
    Closed closed = isTopic ? markers.closed(resource.name()) : null;
    if (closed != null && closed.isPlaceholder()) {
      // It drops out of lists, so that the workers do not archive it.
      return action.operation() == AclOperation.DESCRIBE && action.logIfDenied();
    }
    return switch (action.operation()) {
      case DESCRIBE, DESCRIBE_CONFIGS -> true;
      // Reading a group means joining it, or committing its offsets.
      case READ -> isTopic || (role == Role.BACKUP) == isWorkersGroup(resource);
      case DELETE -> role == Role.BACKUP && isWorkersGroup(resource);
      case IDEMPOTENT_WRITE -> role == Role.RESTORE;
      case WRITE -> role == Role.RESTORE && isTopic && markers.restoring(resource.name()) != null;
      default -> false;
    };
  }

  static boolean isWorkersGroup(ResourcePattern resource) {
    return resource.resourceType() == ResourceType.GROUP
        && BackupClients.isManagedGroup(resource.name());
  }
}
