package dev.castellan.core.access;

import static org.apache.kafka.common.acl.AclOperation.ALL;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import dev.castellan.core.marker.AclNames;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.TopicNamespace;
import dev.castellan.core.topic.TopicNames;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/** Works out what Kafka's authorizer and the guard let a client do with one topic. */
public final class TopicPermissions {
  public static final String EVERYONE = "User:*";
  public static final String ANY_HOST = "*";

  private static final List<AclOperation> OPERATIONS =
      List.of(READ, WRITE, DESCRIBE, ALTER, DELETE, DESCRIBE_CONFIGS, ALTER_CONFIGS);

  private final String topic;
  private final Map<String, List<AclBinding>> byPrincipal;
  private final boolean open;
  private final Set<String> superUsers;
  private final boolean guarded;
  private final MarkerSet markers;

  /**
   * @param acls those that do not bear on the topic are passed over
   * @param open whether clients may do what no ACL denies
   * @param superUsers as principals, such as {@code User:admin}
   * @param markers null on an external cluster, which has no guard to enforce them
   */
  public TopicPermissions(
      String topic,
      Collection<AclBinding> acls,
      boolean open,
      Set<String> superUsers,
      @Nullable MarkerSet markers) {
    this.topic = topic;
    this.open = open;
    this.superUsers = superUsers;
    guarded = markers != null;
    this.markers = Objects.requireNonNullElseGet(markers, MarkerSet::new);
    ResourcePatternFilter covering = covering(topic);
    byPrincipal =
        acls.stream()
            .filter(acl -> covering.matches(acl.pattern()) || deletesAnyTopic(acl))
            .collect(Collectors.groupingBy(acl -> acl.entry().principal()));
  }

  /** Matches the literal, prefixed and wildcard patterns that cover a topic. */
  public static ResourcePatternFilter covering(String topic) {
    return new ResourcePatternFilter(ResourceType.TOPIC, topic, PatternType.MATCH);
  }

  private static boolean deletesAnyTopic(AclBinding acl) {
    return acl.pattern().resourceType() == ResourceType.CLUSTER
        && AclNames.covers(acl.entry().operation().name(), DELETE.name());
  }

  boolean isOpen() {
    return open;
  }

  /** A tenant's user gains nothing by its name. */
  boolean isSuperUser(String principal) {
    return superUsers.contains(principal)
        && user(principal).filter(user -> user.prefix() != null && !user.isRevoked()).isEmpty();
  }

  /** Those that a rule names. Any other has what {@link #EVERYONE} has. */
  SortedSet<String> principals() {
    SortedSet<String> named = new TreeSet<>(byPrincipal.keySet());
    named.addAll(superUsers);
    if (open) {
      named.add(EVERYONE);
    } else if (named.contains(EVERYONE)) {
      markers.all(Marker.User.class).stream()
          .map(user -> "User:" + user.principal())
          .filter(principal -> withheldBy(principal).isPresent())
          .forEach(named::add);
    }
    return named;
  }

  /** {@link #ANY_HOST}, then those that the principal's ACLs name. */
  List<String> hosts(String principal) {
    return Stream.concat(
            Stream.of(ANY_HOST), aclsOf(principal).map(acl -> acl.entry().host()).sorted())
        .distinct()
        .toList();
  }

  /**
   * @param host as Kafka writes a client's address; {@link #ANY_HOST} for one that no ACL names
   */
  public List<AclOperation> operations(String principal, String host) {
    return OPERATIONS.stream()
        .filter(
            operation ->
                aclsAllow(principal, host, ResourceType.TOPIC, operation)
                    || (operation == DELETE
                        && aclsAllow(principal, host, ResourceType.CLUSTER, DELETE)))
        .filter(operation -> guardAllows(principal, operation))
        .toList();
  }

  List<AclBinding> acls(String principal, String host, AclPermissionType permission) {
    return aclsOf(principal)
        .filter(acl -> acl.entry().permissionType() == permission)
        .filter(acl -> acl.entry().host().equals(ANY_HOST) || acl.entry().host().equals(host))
        .toList();
  }

  /** The topic's namespace, if it is another than this tenant's and lies within its prefix. */
  Optional<TopicNamespace> withheldBy(String principal) {
    return user(principal)
        .filter(user -> !open && !user.isRevoked())
        .filter(user -> user.prefix() != null && topic.startsWith(user.prefix()))
        .flatMap(
            user ->
                Optional.ofNullable(TopicNamespace.of(topic, markers))
                    .filter(owner -> !owner.namespace().equals(user.namespace())));
  }

  /** Whether the guard refuses to delete both the topic and its records. */
  public boolean isProtected() {
    Marker.Owner owner = markers.owner(topic);
    return owner == null
        ? guarded && TopicNames.isInternal(topic)
        : !owner.allowDeleteRecords() && (owner.protect() || markers.policy().protectManaged());
  }

  private Optional<Marker.User> user(String principal) {
    return Optional.ofNullable(markers.user(principal.substring(principal.indexOf(':') + 1)));
  }

  private Stream<AclBinding> aclsOf(String principal) {
    return Stream.of(principal, EVERYONE)
        .distinct()
        .flatMap(holder -> byPrincipal.getOrDefault(holder, List.of()).stream());
  }

  /** A DENY holds only for its own operation, while an ALLOW brings others with it. */
  private boolean aclsAllow(
      String principal, String host, ResourceType type, AclOperation operation) {
    if (isSuperUser(principal)) {
      return true;
    }
    return operationsOf(principal, host, type, AclPermissionType.DENY)
            .noneMatch(denied -> denied == ALL || denied == operation)
        && (open
            || operationsOf(principal, host, type, AclPermissionType.ALLOW)
                .anyMatch(allowed -> AclNames.covers(allowed.name(), operation.name())));
  }

  private Stream<AclOperation> operationsOf(
      String principal, String host, ResourceType type, AclPermissionType permission) {
    return acls(principal, host, permission).stream()
        .filter(acl -> acl.pattern().resourceType() == type)
        .map(acl -> acl.entry().operation());
  }

  private boolean guardAllows(String principal, AclOperation operation) {
    if (markers.isClosedToClients(topic)
        && operation != DESCRIBE
        && operation != DESCRIBE_CONFIGS) {
      return false;
    }
    if (operation == DELETE && isProtected()) {
      return false;
    }
    return withheldBy(principal)
        .map(owner -> owner.allows(user(principal).orElseThrow().namespace(), operation.name()))
        .orElse(true);
  }
}
