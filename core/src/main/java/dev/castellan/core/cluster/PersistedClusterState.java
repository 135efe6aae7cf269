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
import java.util.function.Consumer;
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
 * @param accepted null as release 0.1 wrote it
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
    SortedMap<String, PersistedPool> pools,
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
  public record PersistedPool(
      int firstNodeId, List<Pool.Role> roles, boolean ephemeral, int replicas) {
    public PersistedPool {
      roles = roles.stream().distinct().sorted().toList();
    }

    public PersistedPool withReplicas(int count) {
      return new PersistedPool(firstNodeId, roles, ephemeral, count);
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

  /** The state that an object carries. */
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
   * The newest state of a cluster; empty for a new one. The resource's own copy says which cluster
   * id is meant, unless the other objects all know another: then it came with a manifest from
   * elsewhere.
   */
  public static Optional<PersistedClusterState> recover(
      KafkaCluster cluster, List<? extends HasMetadata> others) {
    Predicate<PersistedClusterState> named =
        state -> state.name.equals(cluster.getMetadata().getName());
    List<PersistedClusterState> copies =
        others.stream().flatMap(other -> on(other).stream()).filter(named).toList();
    Optional<PersistedClusterState> own =
        on(cluster)
            .filter(named)
            .filter(
                state ->
                    copies.isEmpty()
                        || copies.stream()
                            .anyMatch(
                                copy ->
                                    copy.clusterId.equals(state.clusterId)
                                        || copy.clusterId.equals(state.replaces)));
    return Stream.concat(own.stream(), copies.stream())
        .filter(state -> own.isEmpty() || own.get().clusterId.equals(state.clusterId))
        .max(Comparator.comparingLong(PersistedClusterState::serial));
  }

  /** Who can use the cluster; empty until this release has seen it. */
  public Optional<ClientAccess> clientAccess() {
    return Optional.ofNullable(accepted).map(Accepted::access);
  }

  public String toJson() {
    return JSON.valueToTree(this).toString();
  }

  /** The number of nodes in each pool that has any. */
  public SortedMap<String, Integer> replicas() {
    SortedMap<String, Integer> replicas = new TreeMap<>();
    pools.forEach((name, pool) -> replicas.put(name, pool.replicas()));
    replicas.values().removeIf(count -> count == 0);
    return replicas;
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
    return change(
        next -> {
          next.founder = null;
          if (KafkaVersions.compare(metadataVersionInForce, metadataVersion) > 0) {
            next.metadataVersion = metadataVersionInForce;
          }
        });
  }

  /**
   * Whether every pool that there has been is ephemeral, so that losing everything is what the user
   * chose.
   */
  public boolean keepsNoData() {
    return pools.values().stream().allMatch(PersistedPool::ephemeral);
  }

  /** An empty cluster in place of this one. */
  public PersistedClusterState startedOver(String newClusterId, int newFounder) {
    return change(
        next -> {
          next.clusterId = newClusterId;
          next.founder = newFounder;
          next.replaces = clusterId;
        });
  }

  public PersistedClusterState withAccepted(Accepted spec) {
    return change(next -> next.accepted = spec);
  }

  public PersistedClusterState withLiveKeys(Set<String> keys) {
    return change(next -> next.liveKeys = new TreeSet<>(keys));
  }

  public PersistedClusterState withDefaults(ReplicationDefaults replication) {
    return change(next -> next.defaults = replication.over(defaults));
  }

  /** With these counts of nodes by pool; a pool that is not named has none. */
  public PersistedClusterState withReplicas(Map<String, Integer> replicas) {
    SortedMap<String, PersistedPool> scaled = new TreeMap<>(pools);
    scaled.replaceAll((name, pool) -> pool.withReplicas(replicas.getOrDefault(name, 0)));
    return with(version, scaled);
  }

  PersistedClusterState with(String newVersion, SortedMap<String, PersistedPool> newPools) {
    return change(
        next -> {
          next.version = newVersion;
          next.pools = newPools;
        });
  }

  /** The one way to a changed copy. The serial rises only if something else differs. */
  private PersistedClusterState change(Consumer<Builder> edit) {
    Builder next = new Builder();
    edit.accept(next);
    return next.build(serial).equals(this) ? this : next.build(serial + 1);
  }

  private final class Builder {
    String clusterId = clusterId();
    @Nullable Integer founder = founder();
    @Nullable String replaces = replaces();
    String version = version();
    String metadataVersion = metadataVersion();
    SortedMap<String, String> defaults = defaults();
    SortedMap<String, PersistedPool> pools = pools();
    SortedSet<String> liveKeys = liveKeys();
    @Nullable Accepted accepted = accepted();

    PersistedClusterState build(long number) {
      return new PersistedClusterState(
          number,
          name,
          clusterId,
          founder,
          replaces,
          version,
          metadataVersion,
          defaults,
          pools,
          liveKeys,
          accepted);
    }
  }
}
