package dev.castellan.core.placement;

import dev.castellan.core.placement.LayoutBuilder.Entry;

/** A further condition on moving a replica, or a leadership, from one broker to another. */
@FunctionalInterface
interface MoveRule {
  MoveRule ANY = (entry, from, to) -> true;

  /** Chooses again only among the copies that are planned anyway. */
  MoveRule NO_MORE_COPIES = (entry, from, to) -> entry.copiesFor(to) <= entry.copiesFor(from);

  boolean allows(Entry entry, int from, int to);
}
