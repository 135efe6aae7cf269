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
import dev.castellan.operator.kubernetes.NamespaceCache;
import dev.castellan.operator.kubernetes.PodFinder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks a cluster's guards which clients they have served within inUseWindow. */
public record RecentClientReader(
    KafkaConnections connections, PodFinder pods, NamespaceCache namespaces) {
  private static final Logger LOG = LoggerFactory.getLogger(RecentClientReader.class);

  /**
   * A broker that is down leaves no gap while another is ready, since its clients have moved there.
   * Controllers are asked too: only they see who creates and deletes topics.
   */
  public SeenClients read(KafkaCluster cluster, List<ClusterNode> readyNodes) {
    Duration window = DeletionRules.of(cluster.spec()).inUseWindow();
    ClusterNames names = ClusterNames.of(cluster);
    GuardClient guards = new GuardClient(connections);
    Map<Integer, CompletableFuture<Optional<ClientReport>>> asked = new LinkedHashMap<>();
    try {
      readyNodes.forEach(
          node ->
              asked.put(
                  node.id(),
                  guards.clients(cluster, names.podHost(node.pod()), node.id(), window)));
    } catch (ClusterUnavailableException unavailable) {
      LOG.debug("Cannot ask the guards", unavailable);
    }
    List<SeenClient> clients = new ArrayList<>();
    Set<Gap> gaps = EnumSet.noneOf(Gap.class);
    Collection<Optional<ClientReport>> reports = GuardClient.answers(asked).values();
    if (reports.size() < readyNodes.size() || readyNodes.stream().noneMatch(ClusterNode::broker)) {
      gaps.add(Gap.NO_ANSWER);
    }
    for (Optional<ClientReport> report : reports) {
      report.ifPresent(known -> clients.addAll(known.clients()));
      gap(report).ifPresent(gaps::add);
    }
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
                    namespaces.labels(pod.getNamespace())));
  }
}
