package dev.castellan.core.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One partition as Kafka holds it.
 *
 * @param leader null when it is offline
 * @param replicas the preferred leader first; during a move, both those that come and those that go
 * @param elr null where the cluster keeps no eligible leader replicas
 * @param adding the replicas that a move is filling
 * @param removing the replicas that go when the move ends
 */
public record Partition(
    int id,
    @Nullable Integer leader,
    List<Integer> replicas,
    List<Integer> isr,
    @Nullable List<Integer> elr,
    List<Integer> adding,
    List<Integer> removing) {

  public boolean moving() {
    return !adding.isEmpty() || !removing.isEmpty();
  }

  public boolean offline() {
    return leader == null;
  }

  /** Whether a replica is out of sync, other than one that a move is still filling. */
  public boolean underReplicated() {
    return !isr.containsAll(origin());
  }

  /** The replicas before the current move. */
  public List<Integer> origin() {
    return without(adding);
  }

  /** The replicas after the current move. */
  public List<Integer> target() {
    return without(removing);
  }

  /** Its replication factor before or after the current move, whichever is lower. */
  public int fewestReplicas() {
    return Math.min(origin().size(), target().size());
  }

  public boolean isLedBy(int broker) {
    return leader != null && leader == broker;
  }

  private List<Integer> without(List<Integer> others) {
    return others.isEmpty()
        ? replicas
        : replicas.stream().filter(replica -> !others.contains(replica)).toList();
  }
}
