package dev.castellan.core.access;

import static org.apache.kafka.common.acl.AclOperation.ALL;
import static org.apache.kafka.common.acl.AclOperation.ALTER;
import static org.apache.kafka.common.acl.AclOperation.ALTER_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.IDEMPOTENT_WRITE;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.TWO_PHASE_COMMIT;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import dev.castellan.core.marker.AclNames;
import dev.castellan.core.marker.TopicNamespace;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.tenant.TopicSharing;
import dev.castellan.crds.user.Grant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/** Turns the entries of spec.access into Kafka's ACLs. */
public final class UserAcls {
  /** The cluster has no ALL: that would include acting as a node. */
  private static final Map<ResourceType, Set<AclOperation>> OPERATIONS =
      Map.of(
          ResourceType.TOPIC,
              EnumSet.of(
                  READ,
                  WRITE,
                  CREATE,
                  DELETE,
                  ALTER,
                  DESCRIBE,
                  DESCRIBE_CONFIGS,
                  ALTER_CONFIGS,
                  ALL),
          ResourceType.GROUP,
              EnumSet.of(READ, DELETE, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS, ALL),
          ResourceType.TRANSACTIONAL_ID, EnumSet.of(WRITE, DESCRIBE, TWO_PHASE_COMMIT, ALL),
          ResourceType.CLUSTER,
              EnumSet.of(
                  CREATE, ALTER, DESCRIBE, DESCRIBE_CONFIGS, ALTER_CONFIGS, IDEMPOTENT_WRITE));

  private static final String USER = "User:";
  private static final String WILDCARD = ResourcePattern.WILDCARD_RESOURCE;
  private static final Pattern TOPIC_NAME = Pattern.compile("[a-zA-Z0-9._-]{0,249}\\*?");

  private UserAcls() {}

  /**
   * The ACLs for one entry.
   *
   * @throws InvalidAccessException when Kafka has no such resource or operation
   */
  public static List<AclBinding> of(String field, Grant grant, String principal) {
    ResourcePattern resource = resource(field, grant);
    return operations(field, resource.resourceType(), grant.allow()).stream()
        .map(
            operation ->
                new AclBinding(
                    resource,
                    new AccessControlEntry(
                        USER + principal, WILDCARD, operation, AclPermissionType.ALLOW)))
        .toList();
  }

  /**
   * Kafka's operations for the field allow of an entry.
   *
   * @throws InvalidAccessException when this kind of resource has no such operation
   */
  public static Set<AclOperation> operations(
      String field, ResourceType type, @Nullable List<Grant.Operation> allow) {
    Set<AclOperation> possible = Objects.requireNonNull(OPERATIONS.get(type));
    Set<AclOperation> operations = EnumSet.noneOf(AclOperation.class);
    for (Grant.Operation named : Objects.requireNonNullElse(allow, List.<Grant.Operation>of())) {
      AclOperation operation = AclOperation.valueOf(named.name());
      if (possible.contains(operation)) {
        operations.add(operation);
      } else if (operation == ALL) {
        operations.addAll(possible);
      } else {
        throw new InvalidAccessException(
            field
                + ".allow has "
                + AclNames.camel(operation)
                + ", which Kafka does not know for a "
                + AclNames.camel(type)
                + ". Choose from "
                + possible.stream().map(AclNames::camel).collect(Collectors.joining(", "))
                + ".");
      }
    }
    return operations;
  }

  /** The user that an ACL is for. A marker has none. */
  public static Optional<String> user(AclBinding acl) {
    return OPERATIONS.containsKey(acl.pattern().resourceType())
            && acl.entry().principal().startsWith(USER)
        ? Optional.of(acl.entry().principal().substring(USER.length()))
        : Optional.empty();
  }

  public static boolean allows(AclBinding acl) {
    return acl.entry().permissionType() == AclPermissionType.ALLOW;
  }

  /** The DENY ACLs that keep a tenant's grants on prefixes from other namespaces' topics. */
  static Set<AclBinding> denials(Set<AclBinding> granted, TopicSharing sharing, String namespace) {
    Set<AclBinding> denials = new HashSet<>();
    for (AclBinding acl : granted) {
      sharing
          .withheld(acl, namespace)
          .forEach(
              (topic, owner) -> {
                for (AclOperation operation : unshared(owner, namespace)) {
                  denials.add(
                      new AclBinding(
                          new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
                          new AccessControlEntry(
                              acl.entry().principal(),
                              WILDCARD,
                              operation,
                              AclPermissionType.DENY)));
                }
              });
    }
    return denials;
  }

  private static List<AclOperation> unshared(TopicNamespace owner, String namespace) {
    return owner.sharedWith().containsKey(namespace)
        ? Objects.requireNonNull(OPERATIONS.get(ResourceType.TOPIC)).stream()
            .filter(operation -> operation != ALL && !owner.allows(namespace, operation.name()))
            .toList()
        : List.of(ALL);
  }

  /** Whether an ACL reaches nothing outside a tenant's prefix. */
  public static boolean within(AclBinding acl, Tenancy tenancy) {
    ResourcePattern resource = acl.pattern();
    boolean everything =
        resource.patternType() == PatternType.LITERAL && resource.name().equals(WILDCARD);
    return tenancy.home()
        || (resource.resourceType() != ResourceType.CLUSTER
            && tenancy.covers(everything ? "" : resource.name()));
  }

  /** In the words of spec.access: {@code read topic order.*}. */
  public static String describe(AclBinding acl) {
    ResourcePattern resource = acl.pattern();
    String name =
        resource.resourceType() == ResourceType.CLUSTER
            ? ""
            : " "
                + resource.name()
                + (resource.patternType() == PatternType.PREFIXED ? WILDCARD : "");
    String host = acl.entry().host().equals(WILDCARD) ? "" : " from " + acl.entry().host();
    return (AclNames.camel(acl.entry().operation())
            + " "
            + AclNames.camel(resource.resourceType())
            + name
            + host)
        .replaceAll("\\p{Cc}", "?");
  }

  private static ResourcePattern resource(String field, Grant grant) {
    List<ResourcePattern> named = new ArrayList<>();
    if (grant.topic() != null) {
      if (!TOPIC_NAME.matcher(grant.topic()).matches()) {
        throw new InvalidAccessException(
            field
                + ".topic can match no topic: a name has up to 249 ASCII letters, digits, '.', '_' and '-', and * may stand only at the end. Correct it.");
      }
      named.add(pattern(ResourceType.TOPIC, grant.topic()));
    }
    if (grant.group() != null) {
      named.add(pattern(ResourceType.GROUP, grant.group()));
    }
    if (grant.transactionalId() != null) {
      named.add(pattern(ResourceType.TRANSACTIONAL_ID, grant.transactionalId()));
    }
    if (Boolean.TRUE.equals(grant.cluster())) {
      named.add(pattern(ResourceType.CLUSTER, Resource.CLUSTER_NAME));
    }
    if (named.size() != 1 || named.get(0).name().isEmpty()) {
      throw new InvalidAccessException(
          field
              + " needs exactly one of topic, group, transactionalId and cluster: true. Give each its own entry.");
    }
    return named.get(0);
  }

  private static ResourcePattern pattern(ResourceType type, String name) {
    return name.length() > 1 && name.endsWith(WILDCARD)
        ? new ResourcePattern(type, name.substring(0, name.length() - 1), PatternType.PREFIXED)
        : new ResourcePattern(type, name, PatternType.LITERAL);
  }
}
