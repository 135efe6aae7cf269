package dev.castellan.operator.kafka.guard;

import dev.castellan.core.access.ClientPod;
import dev.castellan.core.access.SeenClients;
import dev.castellan.core.access.SeenClients.Gap;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.deletion.DeletionRules;
import dev.castellan.core.marker.ClientReport;
import dev.castellan.core.marker.SeenClient;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.kubernetes.PodFinder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks a cluster's guards which clients they have served within inUseWindow. */
public final class ClientReader {
  private static final Logger LOG = LoggerFactory.getLogger(ClientReader.class);

  private final Kube kube;
  private final GuardClient guards;
  private final PodFinder pods;

  public ClientReader(Kube kube, KafkaConnections connections) {
    this.kube = kube;
    guards = new GuardClient(connections);
    pods = new PodFinder(kube);
  }

  /**
   * A broker that is down leaves no gap while another is ready, since its clients have moved there.
   * Controllers are asked too: only they see who creates and deletes topics.
   */
  public SeenClients read(KafkaCluster cluster, List<ClusterNode> readyNodes) {
    Duration window = DeletionRules.of(cluster.spec()).inUseWindow();
    ClusterNames names = ClusterNames.of(cluster);
    Map<ClusterNode, CompletableFuture<Optional<ClientReport>>> asked = new LinkedHashMap<>();
    try {
      readyNodes.forEach(
          node ->
              asked.put(
                  node, guards.clients(cluster, names.podHost(node.pod()), node.id(), window)));
    } catch (ClusterUnavailableException unavailable) {
      LOG.debug("Cannot ask the guards", unavailable);
    }
    List<SeenClient> clients = new ArrayList<>();
    Set<Gap> gaps = EnumSet.noneOf(Gap.class);
    if (asked.size() < readyNodes.size() || readyNodes.stream().noneMatch(ClusterNode::broker)) {
      gaps.add(Gap.NO_ANSWER);
    }
    asked.forEach(
        (node, answer) -> {
          try {
            Optional<ClientReport> report = answer.join();
            report.ifPresent(known -> clients.addAll(known.clients()));
            gap(report).ifPresent(gaps::add);
          } catch (CompletionException silent) {
            LOG.debug("The guard of node {} does not answer", node.id(), silent);
            gaps.add(Gap.NO_ANSWER);
          }
        });
    return new SeenClients(clients, gaps.stream().findFirst().orElse(null), this::podAt);
  }

  private static Optional<Gap> gap(Optional<ClientReport> report) {
    if (report.isEmpty()) {
      return Optional.of(Gap.OLD_IMAGE);
    }
    return switch (report.get().coverage()) {
      case COMPLETE -> Optional.empty();
      case STARTED_RECENTLY -> Optional.of(Gap.STARTED_RECENTLY);
      case OVERFLOWED -> Optional.of(Gap.OVERFLOWED);
    };
  }

  private Optional<ClientPod> podAt(String address) {
    return pods.metadataAt(address)
        .map(
            pod ->
                new ClientPod(
                    pod.getNamespace(),
                    pod.getName(),
                    pod.getLabels(),
                    kube.namespaces().labels(pod.getNamespace())));
  }
}
