package dev.castellan.core.access;

import dev.castellan.core.marker.AclNames;
import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.ClientUse;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.model.GroupMember;
import dev.castellan.core.settings.Durations;
import dev.castellan.core.text.PrintableText;
import dev.castellan.crds.cluster.KafkaCluster;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;

/** Names the clients that a change to one KafkaUser would stop from doing what they have done. */
public final class UserLockouts {
  private static final int MOST_NAMED = 10;

  private record Loss(ClientUse client, String did, Instant at) {}

  private final UserChange change;
  private final boolean endsLogin;
  private final boolean boundByAcls;
  private final Set<AclBinding> before;
  private final Set<AclBinding> after;
  private final MarkerSet markers;

  public UserLockouts(KafkaCluster cluster, UserDryRun run, UserChange change, boolean endsLogin) {
    this.change = change;
    this.endsLogin = endsLogin;
    markers = run.markers();
    boundByAcls =
        run.external() != null
            || (ClientAccess.enforcesAcls(cluster)
                && !ClientAccess.superUsersInForce(cluster).contains(change.principal()));
    before = new HashSet<>(run.held("*").acls());
    after = new HashSet<>(before);
    before.addAll(change.held().acls());
    after.addAll(change.wanted().acls());
  }

  /** Whether any client could be affected, which takes no call to find out. */
  public boolean arePossible() {
    return endsLogin || (boundByAcls && change.removedAcls().stream().anyMatch(UserAcls::allows));
  }

  /** Whether transactional producers could be locked out, which no recorded use would show. */
  public boolean losesTransactionalIds() {
    return boundByAcls
        && !endsLogin
        && change.removedAcls().stream()
            .filter(UserAcls::allows)
            .anyMatch(acl -> acl.pattern().resourceType() == ResourceType.TRANSACTIONAL_ID);
  }

  /**
   * The latest first.
   *
   * @param uses the reads and writes of the user's principal
   * @param members those of every group; asked for only if the user loses a group
   */
  public List<String> among(
      List<ClientUse> uses,
      Supplier<List<GroupMember>> members,
      Function<String, Optional<String>> podAt,
      Instant now) {
    List<Loss> losses = new ArrayList<>();
    for (ClientUse use : uses) {
      if (use.lastWrite() != null && loses(use, AclOperation.WRITE)) {
        losses.add(new Loss(use, "wrote " + use.topic(), use.lastWrite()));
      }
      if (use.lastRead() != null && loses(use, AclOperation.READ)) {
        losses.add(new Loss(use, "read " + use.topic(), use.lastRead()));
      }
    }
    if (!endsLogin
        && !uses.isEmpty()
        && change.removedAcls().stream()
            .anyMatch(acl -> acl.pattern().resourceType() == ResourceType.GROUP)) {
      members.get().stream()
          .filter(member -> mayJoin(before, member.group()) && !mayJoin(after, member.group()))
          .flatMap(member -> lossOf(member, uses).stream())
          .forEach(losses::add);
    }
    losses.sort(Comparator.comparing(Loss::at).reversed());
    // Each broker that has served a client reports it.
    Set<List<String>> seen = new HashSet<>();
    losses.removeIf(
        loss -> !seen.add(List.of(loss.client().clientId(), loss.client().address(), loss.did())));
    Stream<String> named = losses.stream().limit(MOST_NAMED).map(loss -> words(loss, podAt, now));
    return Stream.concat(
            named,
            losses.size() > MOST_NAMED
                ? Stream.of((losses.size() - MOST_NAMED) + " earlier uses")
                : Stream.empty())
        .toList();
  }

  private boolean loses(ClientUse use, AclOperation operation) {
    return (!boundByAcls || allows(before, use, operation))
        && (endsLogin || (boundByAcls && !allows(after, use, operation)));
  }

  private boolean allows(Set<AclBinding> acls, ClientUse use, AclOperation operation) {
    return new TopicPermissions(use.topic(), acls, false, Set.of(), markers)
        .operations("User:" + change.principal(), use.address())
        .contains(operation);
  }

  private static boolean mayJoin(Set<AclBinding> acls, String group) {
    var covering = new ResourcePatternFilter(ResourceType.GROUP, group, PatternType.MATCH);
    return acls.stream()
        .filter(acl -> covering.matches(acl.pattern()))
        .anyMatch(acl -> AclNames.covers(acl.entry().operation().name(), AclOperation.READ.name()));
  }

  /** A member has no principal, so its client id and address tell whose it is. */
  private static Optional<Loss> lossOf(GroupMember member, List<ClientUse> uses) {
    return uses.stream()
        .filter(use -> use.lastRead() != null && use.address().equals(member.address()))
        .filter(use -> use.clientId().equals(ClientText.truncate(member.clientId())))
        .findFirst()
        .map(
            use ->
                new Loss(
                    use,
                    "read in the group " + PrintableText.quote(member.group()),
                    Objects.requireNonNull(use.lastRead())));
  }

  private static String words(Loss loss, Function<String, Optional<String>> podAt, Instant now) {
    String address = loss.client().address();
    return "client %s (%s), which %s %s ago"
        .formatted(
            ClientText.quote(loss.client().clientId()),
            podAt.apply(address).map(pod -> "pod " + pod).orElse(address),
            loss.did(),
            Durations.roughly(Duration.between(loss.at(), now).abs()));
  }
}
