package dev.castellan.core.access;

import dev.castellan.core.approval.RiskyChange;
import dev.castellan.crds.cluster.KafkaCluster;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a spec changes in who can use a cluster, and how much of that may go ahead. */
public record AccessChange(KafkaCluster cluster, ClientAccess before, ClientAccess after) {

  /**
   * What to do about the change, as long as nobody has approved it.
   *
   * @param access what may be in force; null when an edit waits, and with it the whole spec
   * @param effects the clients that would be locked out, for which a person is needed
   * @param unchecked the stricter defaults that wait only until the nodes can name their clients
   */
  public record Decision(
      @Nullable ClientAccess access, List<String> effects, List<String> unchecked) {}

  /** Of a spec whose listeners have passed {@link ListenerValidation}. */
  public static AccessChange of(KafkaCluster cluster, @Nullable ClientAccess inForce) {
    ClientAccess wanted = ClientAccess.of(cluster.spec());
    return new AccessChange(cluster, Objects.requireNonNullElse(inForce, wanted), wanted);
  }

  /** Whether a sentence among a pending change's effects is one of this class's. */
  public static boolean isEffect(String effect) {
    return effect.contains(AccessRestriction.LOCKS_OUT);
  }

  /** The parts that can lock out a client, whether or not there is one. */
  public List<RiskyChange> risks() {
    return restrictions(after).stream().map(AccessRestriction::asRisk).toList();
  }

  /**
   * An edit waits whole. A default that got stricter waits alone, so that the upgrade which brought
   * it can go on, and the nodes get the image that records their clients.
   *
   * @param nodes asked only when something gets stricter
   */
  public Decision decide(Supplier<SeenClients> nodes) {
    List<AccessRestriction> all = restrictions(after);
    if (all.isEmpty()) {
      return new Decision(after, List.of(), List.of());
    }
    SeenClients seen = nodes.get();
    SeenClients.Gap gap = seen.gap();
    ClientAccess edited = after.withoutStricterDefaults(before, cluster.spec());
    if (!effects(restrictions(edited), seen, gap).isEmpty()) {
      return new Decision(null, effects(all, seen, gap), List.of());
    }
    List<String> effects = effects(all, seen, gap == null || closesByItself(gap) ? null : gap);
    if (!effects.isEmpty()) {
      return new Decision(edited, effects, List.of());
    }
    return new Decision(gap == null ? after : edited, List.of(), effects(all, seen, gap));
  }

  /**
   * What may be in force of a decision's access while the maintenance window is closed. ACLs bind
   * only after a restart, so as a default they wait: until then they would count as enforced though
   * they are not, and then lock out, unasked, the clients that came meanwhile.
   */
  public ClientAccess outsideWindow(ClientAccess decided) {
    ClientAccess edited = after.withoutStricterDefaults(before, cluster.spec());
    return decided.acl() && !edited.acl() ? edited : decided;
  }

  private boolean closesByItself(SeenClients.Gap gap) {
    return switch (gap) {
      case NO_ANSWER, STARTED_RECENTLY -> true;
      case OLD_IMAGE -> cluster.spec().image() == null;
      case OVERFLOWED -> false;
    };
  }

  private List<AccessRestriction> restrictions(ClientAccess next) {
    return AccessRestrictionFinder.between(before, next, cluster);
  }

  private static List<String> effects(
      List<AccessRestriction> restrictions, SeenClients seen, SeenClients.@Nullable Gap gap) {
    return restrictions.stream()
        .map(one -> one.effect(seen).or(() -> Optional.ofNullable(gap).map(one::effect)))
        .flatMap(Optional::stream)
        .toList();
  }
}
