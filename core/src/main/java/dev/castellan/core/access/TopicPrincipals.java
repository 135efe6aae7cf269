package dev.castellan.core.access;

import static dev.castellan.core.access.TopicPermissions.ANY_HOST;
import static dev.castellan.core.access.TopicPermissions.EVERYONE;

import dev.castellan.core.marker.AclNames;
import dev.castellan.core.marker.ClientAddress;
import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.ClientUse;
import dev.castellan.core.report.TopicAccessReport.Principal;
import dev.castellan.core.report.TopicAccessReport.Rule;
import dev.castellan.core.text.PrintableText;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.user.Grant;
import dev.castellan.crds.user.KafkaUser;
import io.fabric8.kubernetes.api.model.OwnerReference;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.jspecify.annotations.Nullable;

/** Lists who may use a topic, with what allows it and when each last did. */
public final class TopicPrincipals {
  private final KafkaCluster cluster;
  private final TopicPermissions permissions;
  private final Map<String, KafkaUser> users = new HashMap<>();
  private final Map<String, UserOwnership> owned;
  private final Map<String, List<ClientUse>> uses;

  /**
   * @param users the cluster's
   * @param owned on an external cluster, what Castellan has made there, by principal
   * @param uses the reads and writes of the topic that brokers have served
   */
  public TopicPrincipals(
      KafkaCluster cluster,
      TopicPermissions permissions,
      Collection<KafkaUser> users,
      Map<String, UserOwnership> owned,
      Collection<ClientUse> uses) {
    this.cluster = cluster;
    this.permissions = permissions;
    this.owned = owned;
    users.stream()
        .filter(user -> user.status().principal() != null)
        .forEach(user -> this.users.put("User:" + user.status().principal(), user));
    this.uses =
        uses.stream()
            .filter(ClientUse::identified)
            .collect(Collectors.groupingBy(ClientUse::principal));
  }

  /**
   * Those that have used the topic come first. A tenant is not told of other namespaces' principals
   * that have nothing to do with its topic.
   */
  public List<Principal> visibleTo(String namespace) {
    boolean home = namespace.equals(cluster.getMetadata().getNamespace());
    SortedSet<String> principals = permissions.principals();
    boolean listsExceptions = principals.contains(EVERYONE);
    Set<String> asRecorded =
        principals.stream().map(ClientText::truncate).collect(Collectors.toSet());
    uses.keySet().stream().filter(seen -> !asRecorded.contains(seen)).forEach(principals::add);

    List<Principal> entries = new ArrayList<>();
    for (String principal : principals) {
      List<Principal> own = entries(principal);
      KafkaUser user = users.get(principal);
      if (home
          || listsExceptions
          || (user != null && user.getMetadata().getNamespace().equals(namespace))
          || own.stream().anyMatch(entry -> !entry.operations().isEmpty() || wasSeen(entry))) {
        entries.addAll(own);
      }
    }
    entries.sort(Comparator.comparing(entry -> !wasSeen(entry)));
    return entries;
  }

  private static boolean wasSeen(Principal entry) {
    return entry.lastRead() != null || entry.lastWrite() != null;
  }

  /** A host gets an entry only if the principal may do something else from there. */
  private List<Principal> entries(String principal) {
    List<AclOperation> elsewhere = permissions.operations(principal, ANY_HOST);
    List<String> hosts =
        permissions.hosts(principal).stream()
            .filter(host -> !permissions.operations(principal, host).equals(elsewhere))
            .toList();
    List<ClientUse> remaining =
        new ArrayList<>(uses.getOrDefault(ClientText.truncate(principal), List.of()));
    List<Principal> entries = new ArrayList<>();
    for (String host : hosts) {
      List<ClientUse> fromHost =
          remaining.stream()
              .filter(use -> use.address().equals(ClientAddress.canonical(host)))
              .toList();
      remaining.removeAll(fromHost);
      entries.add(entry(principal, host, fromHost));
    }
    Principal other = entry(principal, ANY_HOST, remaining);
    if (hosts.isEmpty()
        || wasSeen(other)
        || !other.allowedBy().isEmpty()
        || !other.deniedBy().isEmpty()) {
      entries.add(0, other);
    }
    return entries;
  }

  private Principal entry(String principal, String host, List<ClientUse> seen) {
    List<Rule> allowing = new ArrayList<>();
    List<Rule> denying = new ArrayList<>();
    if (permissions.isSuperUser(principal)) {
      allowing.add(clusterRule("spec.superUsers"));
    } else {
      if (permissions.isOpen()) {
        allowing.add(clusterRule("no authorization"));
      }
      allowing.addAll(rules(principal, host, AclPermissionType.ALLOW));
      denying.addAll(rules(principal, host, AclPermissionType.DENY));
    }
    permissions
        .withheldBy(principal)
        .map(owner -> owner.namespace() + "/" + owner.resource())
        .ifPresent(
            owner -> denying.add(new Rule("KafkaTopic", owner, "all that spec.sharedWith omits")));
    return new Principal(
        PrintableText.name(principal),
        PrintableText.of(host),
        permissions.operations(principal, host).stream().map(AclNames::camel).toList(),
        allowing,
        denying,
        latest(seen, ClientUse::lastRead),
        latest(seen, ClientUse::lastWrite));
  }

  private Rule clusterRule(String text) {
    return new Rule(
        cluster.getKind(),
        cluster.getMetadata().getNamespace() + "/" + cluster.getMetadata().getName(),
        text);
  }

  private List<Rule> rules(String principal, String host, AclPermissionType permission) {
    return permissions.acls(principal, host, permission).stream()
        .map(acl -> rule(acl, principal))
        .sorted(Comparator.comparing(Rule::kind).thenComparing(Rule::text))
        .toList();
  }

  private Rule rule(AclBinding acl, String principal) {
    String holder = acl.entry().principal();
    String text = UserAcls.describe(acl) + (holder.equals(principal) ? "" : " for " + EVERYONE);
    KafkaUser user = users.get(holder);
    if (user == null || !declares(user, acl)) {
      return new Rule(Rule.HAND_MADE, null, text);
    }
    String namespace = user.getMetadata().getNamespace();
    return user.getMetadata().getOwnerReferences().stream()
        .filter(owner -> "KafkaConnect".equals(owner.getKind()))
        .map(OwnerReference::getName)
        .findFirst()
        .map(connect -> new Rule("KafkaConnect", namespace + "/" + connect, text))
        .orElseGet(
            () -> new Rule(user.getKind(), namespace + "/" + user.getMetadata().getName(), text));
  }

  private boolean declares(KafkaUser user, AclBinding acl) {
    String principal = Objects.requireNonNull(user.status().principal());
    if (cluster.spec().external() != null) {
      UserOwnership ownership = owned.get(principal);
      return ownership != null
          && !ownership.partOf(UserState.NONE.withAcls(Set.of(acl))).acls().isEmpty();
    }
    return Stream.ofNullable(user.spec().access())
        .flatMap(List::stream)
        .anyMatch(grant -> aclsOf(grant, principal).contains(acl));
  }

  private static List<AclBinding> aclsOf(Grant grant, String principal) {
    try {
      return UserAcls.of("spec.access", grant, principal);
    } catch (InvalidAccessException reportedInItsStatus) {
      return List.of();
    }
  }

  private static @Nullable String latest(
      List<ClientUse> uses, Function<ClientUse, @Nullable Instant> time) {
    return uses.stream()
        .flatMap(use -> Stream.ofNullable(time.apply(use)))
        .max(Comparator.naturalOrder())
        .map(last -> last.truncatedTo(ChronoUnit.SECONDS).toString())
        .orElse(null);
  }
}
