package dev.castellan.core.cluster;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.approval.InheritedSettings;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a cluster must remember for life. It is kept as JSON in an annotation on the KafkaCluster
 * and on every claim, because backups drop status and the claims outlive the resource.
 *
 * @param serial rises with every change, so that the newest copy can be told
 * @param name the KafkaCluster's, so that a copied manifest starts a cluster of its own
 * @param founder the node that may found the quorum; null once a quorum has existed
 * @param replaces the id of the cluster whose loss was accepted to make this one
 * @param version the Kafka version last asked for
 * @param metadataVersion the highest that has been in force
 * @param defaults the broker defaults that differ from Kafka's
 * @param pools every pool that there has been, by name
 * @param liveKeys the keys of {@code spec.config} that were set in Kafka, and so must be removed
 *     from it
 * @param accepted null in the facts of release 0.1
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record PersistedClusterState(
    long serial,
    String name,
    String clusterId,
    @Nullable Integer founder,
    @Nullable String replaces,
    String version,
    String metadataVersion,
    SortedMap<String, String> defaults,
    SortedMap<String, PoolFacts> pools,
    SortedSet<String> liveKeys,
    @Nullable Accepted accepted) {
  public static final String ANNOTATION = "castellan.dev/facts";

  private static final ObjectMapper JSON =
      new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  /**
   * What a pool must remember.
   *
   * @param replicas how many nodes it has now, which trails the spec while it drains
   */
  public record PoolFacts(int firstNodeId, List<Pool.Role> roles, boolean ephemeral, int replicas) {
    public PoolFacts {
      roles = roles.stream().distinct().sorted().toList();
    }

    public PoolFacts withReplicas(int count) {
      return new PoolFacts(firstNodeId, roles, ephemeral, count);
    }

    /** The pool's first nodes. */
    public List<ClusterNode> nodes(ClusterNames names, String pool, int count) {
      return IntStream.range(0, count)
          .mapToObj(
              ordinal ->
                  new ClusterNode(firstNodeId + ordinal, pool, names.pod(pool, ordinal), roles))
          .toList();
    }
  }

  /**
   * What the last spec that was accepted lets topics keep, and clients do.
   *
   * @param inherited the values of its {@link InheritedSettings}; null for a cluster of release 0.1
   *     until a broker has answered
   * @param approvedChange the id of the last change that a person approved
   * @param access who can use the cluster
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Accepted(
      @Nullable SortedMap<String, String> inherited,
      @Nullable String approvedChange,
      @Nullable ClientAccess access) {}

  public PersistedClusterState {
    Stream.of(name, clusterId, version, metadataVersion, defaults, pools, liveKeys)
        .forEach(Objects::requireNonNull);
  }

  /** The facts that an object carries. */
  public static Optional<PersistedClusterState> on(HasMetadata carrier) {
    String text = Annotations.get(carrier, ANNOTATION);
    try {
      return text == null
          ? Optional.empty()
          : Optional.ofNullable(JSON.readValue(text, PersistedClusterState.class));
    } catch (JsonProcessingException damaged) {
      throw new SpecRefusedException(
          "The annotation %s on %s %s cannot be read. If the KafkaCluster or another of its claims has a readable copy, remove the annotation from this object only, and that copy is used. Otherwise restore it from a backup."
              .formatted(ANNOTATION, carrier.getKind(), carrier.getMetadata().getName()));
    }
  }

  /**
   * The newest facts of a cluster; empty for a new one. The resource's own copy says which cluster
   * id is meant, unless the other objects all know another: then it came with a manifest from
   * elsewhere.
   */
  public static Optional<PersistedClusterState> recover(
      KafkaCluster cluster, List<? extends HasMetadata> others) {
    Predicate<PersistedClusterState> named =
        facts -> facts.name.equals(cluster.getMetadata().getName());
    List<PersistedClusterState> copies =
        others.stream().flatMap(other -> on(other).stream()).filter(named).toList();
    Optional<PersistedClusterState> own =
        on(cluster)
            .filter(named)
            .filter(
                facts ->
                    copies.isEmpty()
                        || copies.stream()
                            .anyMatch(
                                copy ->
                                    copy.clusterId.equals(facts.clusterId)
                                        || copy.clusterId.equals(facts.replaces)));
    return Stream.concat(own.stream(), copies.stream())
        .filter(facts -> own.isEmpty() || own.get().clusterId.equals(facts.clusterId))
        .max(Comparator.comparingLong(PersistedClusterState::serial));
  }

  /** Who can use the cluster; empty until this release has seen it. */
  public Optional<ClientAccess> clientAccess() {
    return Optional.ofNullable(accepted).map(Accepted::access);
  }

  public String toJson() {
    return JSON.valueToTree(this).toString();
  }

  /** The nodes that should be running now, by id. */
  public List<ClusterNode> nodes(ClusterNames names) {
    return pools.entrySet().stream()
        .flatMap(
            pool ->
                pool.getValue().nodes(names, pool.getKey(), pool.getValue().replicas()).stream())
        .sorted(Comparator.comparingInt(ClusterNode::id))
        .toList();
  }

  /** After Kafka has answered under this cluster id: no node may found a quorum again. */
  public PersistedClusterState running(String metadataVersionInForce) {
    String highest =
        KafkaVersions.compare(metadataVersionInForce, metadataVersion) > 0
            ? metadataVersionInForce
            : metadataVersion;
    return next(clusterId, null, replaces, version, highest, pools, liveKeys);
  }

  /**
   * Whether every pool that there has been is ephemeral, so that losing everything is what the user
   * chose.
   */
  public boolean keepsNoData() {
    return pools.values().stream().allMatch(PoolFacts::ephemeral);
  }

  /** An empty cluster in place of this one. */
  public PersistedClusterState startedOver(String newClusterId, int newFounder) {
    return next(newClusterId, newFounder, clusterId, version, metadataVersion, pools, liveKeys);
  }

  public PersistedClusterState withAccepted(Accepted next) {
    return next.equals(accepted)
        ? this
        : new PersistedClusterState(
            serial + 1,
            name,
            clusterId,
            founder,
            replaces,
            version,
            metadataVersion,
            defaults,
            pools,
            liveKeys,
            next);
  }

  public PersistedClusterState withLiveKeys(Set<String> keys) {
    return next(clusterId, founder, replaces, version, metadataVersion, pools, new TreeSet<>(keys));
  }

  public PersistedClusterState withDefaults(ReplicationDefaults replication) {
    SortedMap<String, String> changed = replication.over(defaults);
    return changed.equals(defaults)
        ? this
        : new PersistedClusterState(
            serial + 1,
            name,
            clusterId,
            founder,
            replaces,
            version,
            metadataVersion,
            changed,
            pools,
            liveKeys,
            accepted);
  }

  /** With these counts of nodes by pool; a pool that is not named has none. */
  public PersistedClusterState withReplicas(Map<String, Integer> replicas) {
    SortedMap<String, PoolFacts> scaled = new TreeMap<>(pools);
    scaled.replaceAll((pool, facts) -> facts.withReplicas(replicas.getOrDefault(pool, 0)));
    return with(version, scaled);
  }

  PersistedClusterState with(String newVersion, SortedMap<String, PoolFacts> newPools) {
    return next(clusterId, founder, replaces, newVersion, metadataVersion, newPools, liveKeys);
  }

  private PersistedClusterState next(
      String id,
      @Nullable Integer founding,
      @Nullable String replaced,
      String kafka,
      String metadata,
      SortedMap<String, PoolFacts> allPools,
      SortedSet<String> keys) {
    LongFunction<PersistedClusterState> numbered =
        number ->
            new PersistedClusterState(
                number, name, id, founding, replaced, kafka, metadata, defaults, allPools, keys,
                accepted);
    return numbered.apply(serial).equals(this) ? this : numbered.apply(serial + 1);
  }
}
