package dev.castellan.core.connect;

import static dev.castellan.crds.user.Grant.Operation.DELETE;
import static dev.castellan.crds.user.Grant.Operation.DESCRIBE_CONFIGS;
import static dev.castellan.crds.user.Grant.Operation.READ;
import static dev.castellan.crds.user.Grant.Operation.WRITE;

import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.cluster.ReplicationDefaults;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.crds.topic.DeletionPolicy;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicSpec;
import dev.castellan.crds.user.Grant;
import dev.castellan.crds.user.KafkaUserSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/**
 * What a KafkaConnect is called in its Kafka, and what it needs there.
 *
 * @param prefix what the names of its groups and topics start with
 */
public record ConnectPlan(
    KafkaConnect connect,
    KafkaCluster cluster,
    Tenancy tenancy,
    String prefix,
    WorkerSettings settings) {
  /**
   * @param namespaceLabels of the KafkaConnect's namespace
   * @throws SpecRefusedException if the spec is wrong, or the cluster does not admit it
   */
  public static ConnectPlan of(
      KafkaConnect connect, KafkaCluster cluster, Map<String, String> namespaceLabels) {
    List<String> problems = ConnectValidation.problems(connect);
    if (!problems.isEmpty()) {
      throw new SpecRefusedException(String.join(" ", problems));
    }
    String namespace = connect.getMetadata().getNamespace();
    Tenancy tenancy =
        Tenancy.of(cluster, namespace, namespaceLabels)
            .orElseThrow(
                () ->
                    new SpecRefusedException(
                        Reason.NOT_ALLOWED,
                        "spec.tenants of the KafkaCluster %s does not admit the namespace %s. Ask the cluster's owner for a rule that selects it."
                            .formatted(cluster.getMetadata().getName(), namespace)));
    // Tenants may share a prefix, but workers of two namespaces must never share a group.
    boolean shared =
        !tenancy.home()
            && Tenancy.of(cluster, "?", namespaceLabels)
                .filter(other -> other.prefix().equals(tenancy.prefix()))
                .isPresent();
    String prefix = shared ? tenancy.prefix() + namespace + "." : tenancy.prefix();
    var plan =
        new ConnectPlan(
            connect, cluster, tenancy, prefix, WorkerSettings.of(connect.spec().config()));
    plan.checkAgainstCluster();
    return plan;
  }

  public boolean isExternal() {
    return cluster.spec().external() != null;
  }

  public ClusterRef clusterRef() {
    return new ClusterRef(cluster.getMetadata().getName(), cluster.getMetadata().getNamespace());
  }

  public String groupId() {
    return prefix + ConnectNames.of(connect).workers();
  }

  /** In the cluster's own namespace, this gives a sink the group that Connect would. */
  public String sinkGroupPrefix() {
    return prefix + "connect-";
  }

  public String topicName(ConnectTopic topic) {
    String named = topic == ConnectTopic.OFFSETS ? connect.spec().offsetStorageTopic() : null;
    return named != null ? named : topic.after(groupId());
  }

  /**
   * Only the configs have a number of partitions. Adding some to another of the topics would move
   * its keys, and an old offset could then win over a newer one.
   *
   * @param current its KafkaTopic, if there is one
   * @throws SpecRefusedException while the cluster's brokers are not known
   */
  public KafkaTopicSpec topic(ConnectTopic topic, @Nullable KafkaTopic current) {
    return new KafkaTopicSpec(
        clusterRef(),
        topicName(topic),
        topic == ConnectTopic.CONFIGS ? Integer.valueOf(1) : null,
        settings.replicationFactor(topic).orElseGet(() -> replicationFactor(current)),
        null,
        null,
        Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT),
        DeletionPolicy.RETAIN,
        null,
        null);
  }

  /** The user's entries come first, so that a KafkaUser's messages number them as the user did. */
  public KafkaUserSpec user(KafkaUserSpec.Authentication login, String listener) {
    List<Grant> access =
        new ArrayList<>(Objects.requireNonNullElse(connect.spec().access(), List.of()));
    for (ConnectTopic topic : ConnectTopic.values()) {
      access.add(
          new Grant(topicName(topic), null, null, null, List.of(READ, WRITE, DESCRIBE_CONFIGS)));
    }
    access.add(new Grant(null, groupId(), null, null, List.of(READ)));
    if (!Boolean.FALSE.equals(connect.spec().grantSinkGroups())) {
      // Connect resets a sink's offsets by deleting its group.
      access.add(new Grant(null, sinkGroupPrefix() + "*", null, null, List.of(READ, DELETE)));
    }
    if (settings.usesTransactions() && tenancy.home()) {
      for (String id : List.of(leaderTransactionalId(), groupId() + "-*")) {
        access.add(new Grant(null, null, id, null, List.of(WRITE)));
      }
    }
    return new KafkaUserSpec(clusterRef(), login, null, null, listener, access, null, null);
  }

  /** All but those that the image sets. The replication factors are the KafkaTopics' matter. */
  public Map<String, String> workerSettings() {
    Map<String, String> all = new TreeMap<>(settings.values());
    all.put("group.id", groupId());
    for (ConnectTopic topic : ConnectTopic.values()) {
      all.put(topic.nameKey(), topicName(topic));
      all.put(topic.factorKey(), "-1");
    }
    return all;
  }

  /** It follows the brokers upwards only, since an external cluster lists just those that run. */
  private int replicationFactor(@Nullable KafkaTopic current) {
    int brokers =
        (int)
            Stream.ofNullable(cluster.status().nodes())
                .flatMap(List::stream)
                .filter(node -> node.roles().contains(Pool.Role.BROKER))
                .count();
    Integer held = current == null ? null : current.spec().replicationFactor();
    int factor =
        Math.max(
            ReplicationDefaults.forBrokers(brokers).factor(), Objects.requireNonNullElse(held, 0));
    if (factor == 0) {
      throw new SpecRefusedException(
          Reason.CLUSTER_UNAVAILABLE,
          "The KafkaCluster %s has no brokers yet. Its status says why."
              .formatted(cluster.getMetadata().getName()));
    }
    return factor;
  }

  private String leaderTransactionalId() {
    return "connect-cluster-" + groupId();
  }

  private void checkAgainstCluster() {
    if (isExternal() && connect.spec().listener() != null) {
      throw new SpecRefusedException(
          "spec.listener is set, but the cluster is external. Remove it, and use spec.clientSecret.");
    }
    if (!isExternal() && connect.spec().clientSecret() != null) {
      throw new SpecRefusedException(
          "spec.clientSecret is only for an external cluster. Remove it; the operator makes the workers' login.");
    }
    if (!isExternal()
        && !tenancy.home()
        && settings.usesTransactions()
        && ClientAccess.enforcesAcls(cluster)) {
      throw new SpecRefusedException(
          Reason.NOT_ALLOWED,
          "spec.config[exactly.once.source.support] needs the transactional id %s, which Connect names outside this tenant's prefix. Remove it, or run this KafkaConnect in the cluster's namespace."
              .formatted(leaderTransactionalId()));
    }
  }
}
