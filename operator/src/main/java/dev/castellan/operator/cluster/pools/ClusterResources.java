package dev.castellan.operator.cluster.pools;

import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.NodeState;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.launch.LauncherConfig;
import dev.castellan.core.launch.NodeReport;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.core.launch.PropertiesText;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster's objects, each kind by name, read from the API server and not from a cache: a stale
 * copy could give back a right to found the quorum that was revoked.
 *
 * @param headless null when the Service is missing
 */
public record ClusterResources(
    Map<String, StatefulSet> statefulSets,
    Map<String, ConfigMap> configMaps,
    Map<String, Pod> pods,
    Map<String, PersistentVolumeClaim> claims,
    @Nullable Service headless) {

  public static ClusterResources read(KubernetesClient client, KafkaCluster cluster) {
    ClusterNames names = ClusterNames.of(cluster);
    Map<String, Pod> pods = list(client, Pod.class, names);
    Map<String, PersistentVolumeClaim> claims = list(client, PersistentVolumeClaim.class, names);
    // A claim that a user made beforehand, or restored by hand, has no labels yet. It must be found
    // before there is a pod, or the cluster would be given a new id.
    Stream<String> mounted =
        pods.values().stream()
            .flatMap(pod -> pod.getSpec().getVolumes().stream())
            .filter(
                volume ->
                    ClusterNames.DATA_VOLUME.equals(volume.getName())
                        && volume.getPersistentVolumeClaim() != null)
            .map(volume -> volume.getPersistentVolumeClaim().getClaimName());
    Stream.concat(mounted, pods.isEmpty() ? claimsWanted(cluster) : Stream.empty())
        .forEach(
            claim -> claims.computeIfAbsent(claim, name -> unlabelledClaim(client, names, name)));
    return new ClusterResources(
        list(client, StatefulSet.class, names),
        list(client, ConfigMap.class, names),
        pods,
        claims,
        client.services().inNamespace(names.namespace()).withName(names.headlessService()).get());
  }

  private static Stream<String> claimsWanted(KafkaCluster cluster) {
    ClusterNames names = ClusterNames.of(cluster);
    return Objects.requireNonNullElse(cluster.spec().pools(), List.<Pool>of()).stream()
        .flatMap(
            pool ->
                IntStream.range(0, pool.replicas())
                    .mapToObj(ordinal -> names.pod(pool.name(), ordinal)))
        .map(ClusterNames::claim);
  }

  /**
   * Two clusters' names can join to the same claim name; one labelled for the other is not ours.
   */
  private static @Nullable PersistentVolumeClaim unlabelledClaim(
      KubernetesClient client, ClusterNames names, String name) {
    PersistentVolumeClaim claim =
        client.persistentVolumeClaims().inNamespace(names.namespace()).withName(name).get();
    return claim != null
            && claim
                .getMetadata()
                .getLabels()
                .getOrDefault(Labels.CLUSTER, names.cluster())
                .equals(names.cluster())
        ? claim
        : null;
  }

  /**
   * The objects that hold a copy of the persisted state. A Service left from an earlier resource of
   * this name does not count, since its pods' data goes with it.
   */
  public List<HasMetadata> annotatedObjects(KafkaCluster cluster) {
    List<HasMetadata> carriers = new ArrayList<>(claims.values());
    if (headless != null && headless.hasOwnerReferenceFor(cluster)) {
      carriers.add(headless);
    }
    return carriers;
  }

  /** The volume size that each pool's StatefulSet asks for; zero for an ephemeral one. */
  public Map<String, Quantity> sizes() {
    Map<String, Quantity> sizes = new HashMap<>();
    statefulSets
        .values()
        .forEach(
            set ->
                sizes.put(
                    poolOf(set),
                    set.getSpec().getVolumeClaimTemplates().stream()
                        .map(VolumeClaimReconciler::requested)
                        .findFirst()
                        .orElse(new Quantity("0"))));
    return sizes;
  }

  /** Whether a pool has ever come to exist. */
  public boolean poolEverExisted(String pool) {
    return Stream.of(statefulSets, pods, claims)
        .flatMap(kind -> kind.values().stream())
        .anyMatch(object -> pool.equals(poolOf(object)));
  }

  /** The pools that have a StatefulSet, or a pod that is not being deleted. */
  Set<String> runningPools() {
    return Stream.<HasMetadata>concat(
            statefulSets.values().stream(),
            pods.values().stream().filter(pod -> !pod.isMarkedForDeletion()))
        .map(ClusterResources::poolOf)
        .collect(Collectors.toSet());
  }

  /** The claims of the nodes that are ready as members of this cluster. */
  Set<String> servingClaims(PersistedClusterState persisted, ClusterNames names) {
    return states(persisted.nodes(names), Map.of()).stream()
        .filter(state -> VolumeClaimReconciler.isServing(state, persisted))
        .map(state -> ClusterNames.claim(state.node().pod()))
        .collect(Collectors.toSet());
  }

  /** Whether some node's files still give it the right to found the quorum. */
  public boolean allowsBootstrap() {
    return configMaps.values().stream()
        .anyMatch(
            map ->
                LauncherConfig.parse(map.getData().getOrDefault(PodLayout.LAUNCHER_CONFIG, ""))
                        .founder()
                    != null);
  }

  /** The settings that the ConfigMaps hold for the first of these nodes that is a broker. */
  public Optional<Map<String, String>> brokerSettings(List<ClusterNode> nodes) {
    return nodes.stream()
        .filter(ClusterNode::broker)
        .map(node -> PodLayout.nodeSettings(node.pod()))
        .flatMap(
            file ->
                configMaps.values().stream()
                    .map(ConfigMap::getData)
                    .filter(files -> files.containsKey(file))
                    .map(files -> files.get(PodLayout.SHARED_SETTINGS) + "\n" + files.get(file)))
        .findFirst()
        .map(PropertiesText::read);
  }

  public List<NodeState> states(List<ClusterNode> nodes, Map<String, NodeReport> reports) {
    return nodes.stream()
        .map(
            node ->
                new NodeState(
                    node,
                    pods.get(node.pod()),
                    claims.get(ClusterNames.claim(node.pod())),
                    reports.get(node.pod())))
        .toList();
  }

  public static String poolOf(HasMetadata object) {
    return object.getMetadata().getLabels().getOrDefault(Labels.POOL, "");
  }

  private static <T extends HasMetadata> Map<String, T> list(
      KubernetesClient client, Class<T> kind, ClusterNames names) {
    Map<String, T> byName = new TreeMap<>();
    client
        .resources(kind)
        .inNamespace(names.namespace())
        .withLabel(Labels.CLUSTER, names.cluster())
        .withLabel(Labels.POOL)
        .list()
        .getItems()
        .forEach(object -> byName.put(object.getMetadata().getName(), object));
    return byName;
  }
}
