package dev.castellan.core.access;

import dev.castellan.core.approval.RiskyChange;
import dev.castellan.core.marker.SeenClient;
import dev.castellan.core.text.NameList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;

/**
 * One part of a change that can lock clients out.
 *
 * @param change what changes, to start a sentence with
 * @param detail whatever else tells this change from another, for the approval's id
 * @param remedy how to keep the clients working
 * @param explain what to add to the name of a client that it locks out
 */
record AccessRestriction(
    String change,
    String detail,
    String remedy,
    BiPredicate<SeenClient, SeenClients> locksOut,
    Function<SeenClient, String> explain) {
  static final String LOCKS_OUT = " can lock out ";
  private static final int NAMED = 10;

  AccessRestriction(
      String change, String detail, String remedy, BiPredicate<SeenClient, SeenClients> locksOut) {
    this(change, detail, remedy, locksOut, client -> "");
  }

  /** Names the clients that it locks out; empty when there is none. */
  Optional<String> effect(SeenClients seen) {
    Map<List<String>, SeenClient> affected =
        new TreeMap<>(Comparator.comparing(List<String>::toString));
    for (SeenClient client : seen.clients()) {
      if (locksOut.test(client, seen)) {
        affected.putIfAbsent(
            List.of(client.principal(), client.clientId(), client.address()), client);
      }
    }
    if (affected.isEmpty()) {
      return Optional.empty();
    }
    String named =
        NameList.some(affected.values(), NAMED, one -> seen.describe(one) + explain.apply(one));
    return Optional.of(change + ", which" + LOCKS_OUT + named + ". " + remedy);
  }

  String effect(SeenClients.Gap gap) {
    return change
        + ", which"
        + LOCKS_OUT
        + "clients that cannot be named, since "
        + gap.words()
        + ".";
  }

  RiskyChange asRisk() {
    return new RiskyChange(change, null, detail);
  }
}
