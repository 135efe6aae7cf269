package dev.castellan.core.operations;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.Uuid;

/**
 * The metadata quorum, as its leader sees it.
 *
 * @param registered the controllers that have registered an address, voters or not
 */
public record Quorum(
    String clusterId,
    int leader,
    List<Replica> voters,
    List<Replica> observers,
    Set<Integer> registered) {
  /** A copy of the metadata log. A node that loses its volume comes back as another directory. */
  public record Replica(int id, Uuid directory, boolean caughtUp) {}

  public static int majorityOf(int voters) {
    return voters / 2 + 1;
  }

  public boolean isVoter(int id) {
    return voters.stream().anyMatch(voter -> voter.id() == id);
  }

  /** The node's directory that follows the log without a vote, if it is caught up. */
  public Optional<Replica> observer(int id) {
    return observers.stream().filter(o -> o.id() == id && o.caughtUp()).findFirst();
  }
}
