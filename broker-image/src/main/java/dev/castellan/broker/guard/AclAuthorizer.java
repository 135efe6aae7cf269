package dev.castellan.broker.guard;

import dev.castellan.broker.guard.GuardPrincipal.Role;
import dev.castellan.core.marker.Marker.User;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.metadata.authorizer.StandardAcl;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;

/**
 * What the ordinary ACLs grant, as Kafka's StandardAuthorizer decides it, with one difference. On
 * an open cluster ({@code allow.everyone.if.no.acl.found}) an ALLOW for one user does not lock out
 * the others, so users can be set up before ACLs are enforced. A DENY holds either way.
 *
 * <p>It applies {@code super.users} itself, since a tenant's KafkaUser must not gain by its name.
 */
final class AclAuthorizer {
  private static final String USER = "User:";

  private final StandardAuthorizer standard;
  private final MarkerAcls markers;
  private final Map<Uuid, StandardAcl> allowEveryone = new HashMap<>();
  private final Set<Uuid> denials = ConcurrentHashMap.newKeySet();
  private volatile Set<String> superUsers = Set.of();
  private volatile boolean openAndLoaded;

  AclAuthorizer(StandardAuthorizer standard, MarkerAcls markers) {
    this.standard = standard;
    this.markers = markers;
  }

  void configure(Map<String, ?> settings) {
    Map<String, ?> others = new HashMap<>(settings);
    superUsers =
        Arrays.stream(
                Objects.toString(others.remove(StandardAuthorizer.SUPER_USERS_CONFIG), "")
                    .split(";"))
            .filter(principal -> principal.startsWith(USER))
            .map(principal -> principal.substring(USER.length()))
            .collect(Collectors.toSet());
    standard.configure(others);
    Object open = settings.get(StandardAuthorizer.ALLOW_EVERYONE_IF_NO_ACL_IS_FOUND_CONFIG);
    if (Boolean.parseBoolean(String.valueOf(open).trim())) {
      for (ResourceType type : ResourceType.values()) {
        if (type != ResourceType.ANY && !type.isUnknown()) {
          // Kafka stores no ACL with an empty name, so this collides with none.
          allowEveryone.put(
              Uuid.randomUuid(),
              new StandardAcl(
                  type,
                  "",
                  PatternType.PREFIXED,
                  "User:*",
                  "*",
                  AclOperation.ALL,
                  AclPermissionType.ALLOW));
        }
      }
      allowEveryone.forEach(standard::addAcl);
    }
  }

  List<AuthorizationResult> decide(
      AuthorizableRequestContext request, Role role, List<Action> actions) {
    return role != Role.CLIENT
            || (openAndLoaded && denials.isEmpty())
            || isSuperUser(request.principal().getName())
        ? Collections.nCopies(actions.size(), AuthorizationResult.ALLOWED)
        : standard.authorize(request, actions);
  }

  private boolean isSuperUser(String name) {
    if (!superUsers.contains(name)) {
      return false;
    }
    User user = markers.current().user(name);
    return user == null || user.prefix() == null || user.isRevoked();
  }

  /** Whether the settings deny what no ACL allows. */
  boolean deniesByDefault() {
    return allowEveryone.isEmpty();
  }

  /** Whether clients may do what no ACL allows. */
  boolean isOpen() {
    return openAndLoaded;
  }

  List<AclBinding> matching(AclBindingFilter filter) {
    List<AclBinding> found = new ArrayList<>();
    standard.acls(filter).forEach(found::add);
    found.removeIf(acl -> acl.pattern().name().isEmpty());
    return found;
  }

  int count() {
    return standard.aclCount() - allowEveryone.size();
  }

  void add(Uuid id, StandardAcl acl) {
    noteDenial(id, acl);
    standard.addAcl(id, acl);
  }

  void remove(Uuid id) {
    standard.removeAcl(id);
    denials.remove(id);
  }

  void load(Map<Uuid, StandardAcl> acls) {
    acls.forEach(this::noteDenial);
    Map<Uuid, StandardAcl> all = new HashMap<>(acls);
    all.putAll(allowEveryone);
    standard.loadSnapshot(all);
    denials.retainAll(acls.keySet());
  }

  void completeInitialLoad() {
    standard.completeInitialLoad();
    openAndLoaded = !allowEveryone.isEmpty();
  }

  private void noteDenial(Uuid id, StandardAcl acl) {
    if (acl.permissionType() == AclPermissionType.DENY) {
      denials.add(id);
    }
  }
}
