package dev.castellan.operator.cluster.operations;

import dev.castellan.core.access.ListenerSettings;
import dev.castellan.core.operations.Quorum;
import dev.castellan.operator.kafka.KafkaAdmin;
import dev.castellan.operator.kafka.client.KafkaFutures;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.AddRaftVoterOptions;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterResult;
import org.apache.kafka.clients.admin.QuorumInfo;
import org.apache.kafka.clients.admin.RaftVoterEndpoint;
import org.apache.kafka.clients.admin.RemoveRaftVoterOptions;
import org.apache.kafka.clients.admin.UnregisterControllerOptions;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Reads and changes one cluster's quorum, through its controllers, so that it needs no broker. */
final class QuorumClient {
  private static final int READ_TIMEOUT_MS = 4_000;
  private static final int WRITE_TIMEOUT_MS = 10_000;

  /** A follower fetches twice a second, so one that is this far behind has a problem. */
  private static final long CAUGHT_UP_MS = 4_000;

  private Map<Integer, Node> registered = Map.of();

  /** Registrations that this cluster's metadata version has no way to remove. */
  private final Set<Integer> permanent = new HashSet<>();

  /**
   * @param present the ids that have a place in a pool
   */
  Quorum read(Admin controllers, Set<Integer> present) {
    KafkaAdmin kafka = new KafkaAdmin(controllers, READ_TIMEOUT_MS);
    DescribeClusterResult cluster = kafka.describeCluster();
    QuorumInfo info = KafkaFutures.await(kafka.describeQuorum());
    registered =
        KafkaFutures.await(cluster.nodes()).stream()
            .collect(Collectors.toMap(Node::id, node -> node));
    permanent.removeAll(present);
    // The leader stamps itself with the present time, so no other clock is involved.
    long now =
        info.voters().stream()
            .mapToLong(voter -> voter.lastCaughtUpTimestamp().orElse(0))
            .max()
            .orElse(0);
    Function<QuorumInfo.ReplicaState, Quorum.Replica> replica =
        state ->
            new Quorum.Replica(
                state.replicaId(),
                state.replicaDirectoryId(),
                now - state.lastCaughtUpTimestamp().orElse(0) <= CAUGHT_UP_MS);
    return new Quorum(
        KafkaFutures.await(cluster.clusterId()),
        info.leaderId(),
        info.voters().stream().map(replica).toList(),
        info.observers().stream()
            .sorted(Comparator.comparingLong(state -> -state.lastFetchTimestamp().orElse(0)))
            .map(replica)
            .toList(),
        registered.keySet().stream()
            .filter(id -> !permanent.contains(id))
            .collect(Collectors.toSet()));
  }

  void add(Admin controllers, Quorum.Replica replica) {
    Node address = Objects.requireNonNull(registered.get(replica.id()));
    KafkaFutures.await(
        controllers
            .addRaftVoter(
                replica.id(),
                replica.directory(),
                Set.of(
                    new RaftVoterEndpoint(
                        ListenerSettings.CONTROLLER, address.host(), address.port())),
                new AddRaftVoterOptions().timeoutMs(WRITE_TIMEOUT_MS))
            .all());
  }

  void remove(Admin controllers, Quorum.Replica replica) {
    KafkaFutures.await(
        controllers
            .removeRaftVoter(
                replica.id(),
                replica.directory(),
                new RemoveRaftVoterOptions().timeoutMs(WRITE_TIMEOUT_MS))
            .all());
  }

  void unregister(Admin controllers, int id) {
    try {
      KafkaFutures.await(
          controllers
              .unregisterController(
                  id, new UnregisterControllerOptions().timeoutMs(WRITE_TIMEOUT_MS))
              .all());
    } catch (UnsupportedVersionException olderKafka) {
      permanent.add(id);
    }
  }
}
