package dev.castellan.broker.guard;

import dev.castellan.core.marker.AclNames;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;

/** Tells what the ALLOW ACLs would let through if they were enforced. */
final class AllowAcls {
  private static final String EVERYONE = "User:*";

  /** A grant of one of these on the cluster stands for that grant on every topic. */
  private static final Set<AclOperation> CLUSTER_WIDE =
      Set.of(AclOperation.CREATE, AclOperation.DELETE);

  private final Map<String, List<AclBinding>> byPrincipal;
  private final MarkerSet markers;

  AllowAcls(List<AclBinding> acls, MarkerSet markers) {
    this.markers = markers;
    byPrincipal =
        acls.stream()
            .filter(acl -> acl.entry().permissionType() == AclPermissionType.ALLOW)
            .collect(Collectors.groupingBy(acl -> acl.entry().principal()));
  }

  boolean allow(String principal, String address, AclPermission permission) {
    Marker.User user = markers.user(principal.substring(principal.indexOf(':') + 1));
    if (user != null && UserRules.isInOtherNamespace(permission.toAction(), user, markers)) {
      return false;
    }
    AclOperation operation = permission.operation();
    ResourcePatternFilter resource =
        new ResourcePatternFilter(permission.type(), permission.name(), PatternType.MATCH);
    boolean clusterWide =
        permission.type() == ResourceType.TOPIC && CLUSTER_WIDE.contains(operation);
    return Stream.of(principal, EVERYONE)
        .flatMap(holder -> byPrincipal.getOrDefault(holder, List.of()).stream())
        .filter(acl -> acl.entry().host().equals("*") || acl.entry().host().equals(address))
        .filter(acl -> AclNames.covers(acl.entry().operation().name(), operation.name()))
        .anyMatch(
            acl ->
                resource.matches(acl.pattern())
                    || (clusterWide && acl.pattern().resourceType() == ResourceType.CLUSTER));
  }
}
