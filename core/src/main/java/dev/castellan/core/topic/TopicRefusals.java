package dev.castellan.core.topic;

import dev.castellan.core.marker.Marker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.topic.TopicDecision.Refuse;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.Reason;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The reasons to leave Kafka alone, each with its way out. A method returns null when it has none.
 */
final class TopicRefusals {
  private TopicRefusals() {}

  static @Nullable Refuse notAdmitted(DesiredTopic desired, @Nullable Tenancy tenancy) {
    if (tenancy == null) {
      return new Refuse(
          Reason.NOT_ALLOWED,
          "The cluster's spec.tenants does not admit namespace %s. Ask the cluster's owner for a rule that selects it."
              .formatted(desired.namespace()));
    }
    if (!tenancy.covers(desired.name())) {
      return new Refuse(
          Reason.NOT_ALLOWED,
          "The cluster's spec.tenants admits from namespace %s only topics that start with \"%s\". Create a KafkaTopic whose spec.topicName is %s."
              .formatted(desired.namespace(), tenancy.prefix(), tenancy.prefix() + desired.name()));
    }
    return null;
  }

  static @Nullable Refuse nameTaken(DesiredTopic desired, TopicPlanningInput observed) {
    TopicPlanningInput.NameConflict conflict = observed.nameConflict();
    if (conflict != null
        && conflict.resource() != null
        && isHidden(conflict.resource(), desired, observed)) {
      return new Refuse(
          Reason.NAME_CONFLICT,
          "Another namespace has the topic %s, or one that differs only by '.' and '_'. Ask the cluster's owner, or choose another name. Deleting this resource deletes nothing."
              .formatted(desired.name()));
    }
    if (conflict != null && conflict.topic().equals(desired.name())) {
      return new Refuse(
          Reason.NAME_CONFLICT,
          "Topic %s belongs to KafkaTopic %s%s. To manage it here instead, set deletionPolicy: Retain on that resource and then delete it. Otherwise delete this one, which deletes nothing."
              .formatted(
                  desired.name(),
                  conflict.resource(),
                  conflict.otherCluster() ? ", whose KafkaCluster reaches the same Kafka" : ""));
    }
    if (conflict != null) {
      return new Refuse(
          Reason.NAME_CONFLICT,
          "Topic %s collides with %s%s, because Kafka does not tell '.' from '_'. Delete this resource and choose another name."
              .formatted(
                  desired.name(),
                  conflict.topic(),
                  conflict.resource() == null ? "" : " of KafkaTopic " + conflict.resource()));
    }
    Marker.Closed closed = observed.closed();
    if (closed != null && !closed.namespace().equals(desired.namespace())) {
      boolean hidden = isHidden(closed.namespace() + "/" + closed.name(), desired, observed);
      return new Refuse(
          Reason.NAME_CONFLICT,
          "Topic %s was deleted from %s, which alone can restore it until %s. Wait until then, or choose another name."
              .formatted(
                  desired.name(),
                  hidden ? "another namespace" : "namespace " + closed.namespace(),
                  closed.purgeAt()));
    }
    return null;
  }

  static Refuse restoring(
      Marker.Restoring restore, DesiredTopic desired, TopicPlanningInput observed) {
    String resource = restore.namespace() + "/" + restore.name();
    return new Refuse(
        Reason.RESTORING,
        "%s writes to the topic. The spec is applied once that has completed, or is deleted."
            .formatted(
                isHidden(resource, desired, observed)
                    ? "Another namespace's KafkaRestore"
                    : "KafkaRestore " + resource));
  }

  /**
   * Only the cluster's own namespace is told of other namespaces' resources.
   *
   * @param resource as namespace/name
   */
  private static boolean isHidden(
      String resource, DesiredTopic desired, TopicPlanningInput observed) {
    return !Tenancy.HOME.equals(observed.tenancy())
        && !resource.startsWith(desired.namespace() + "/");
  }

  static Refuse lost(String name, String oldId, @Nullable TopicState successor) {
    return new Refuse(
        Reason.TOPIC_LOST,
        "Topic %s with id %s was deleted outside Castellan, and its records are gone%s. To %s, annotate this resource with %s=%s."
            .formatted(
                name,
                oldId,
                successor == null ? "" : "; the name now stands for id " + successor.id(),
                successor == null ? "create it again, empty" : "adopt the new topic",
                Annotations.ACKNOWLEDGE_LOSS,
                oldId));
  }

  static @Nullable Refuse invalidLayout(DesiredTopic desired, TopicPlanningInput observed) {
    TopicState topic = observed.topic();
    int existing = topic == null ? 0 : topic.partitions().size();
    Integer wanted = desired.partitions();
    if (wanted != null && wanted < existing) {
      return new Refuse(
          Reason.PARTITIONS_CANNOT_SHRINK,
          "%s %d but the topic has %d; Kafka cannot remove partitions. Set it to %d, or create a new topic."
              .formatted(
                  desired.assignment() == null
                      ? "spec.partitions is"
                      : "The number of partitions in spec.assignment is",
                  wanted,
                  existing,
                  existing));
    }
    Optional<String> invalid =
        TopicValidation.minIsrProblem(desired.config(), TopicPlanner.factor(desired, observed))
            .or(() -> unknownNode(desired, observed));
    if (invalid.isPresent()) {
      return new Refuse(Reason.INVALID_SPEC, invalid.get());
    }
    Integer factor = desired.replicationFactor();
    if (factor != null
        && factor > observed.brokers().size()
        && (topic == null || factor > topic.replicationFactor())) {
      return new Refuse(
          Reason.NOT_ENOUGH_BROKERS,
          "spec.replicationFactor is %d but the cluster has %d brokers. Add brokers, and this goes ahead by itself, or lower it."
              .formatted(factor, observed.brokers().size()));
    }
    return null;
  }

  /** A limit that was lowered stops only growth: topics that a tenant has stay managed. */
  static @Nullable Refuse overLimit(DesiredTopic desired, TopicPlanningInput observed, int held) {
    Integer limit = observed.tenancy() == null ? null : observed.tenancy().maxPartitions();
    int wanted = TopicPlanner.partitions(desired, observed);
    if (limit == null || wanted <= held || observed.partitionsElsewhere() + wanted <= limit) {
      return null;
    }
    return new Refuse(
        Reason.NOT_ALLOWED,
        "%d partitions here and %d in other topics would take namespace %s past its limit of %d. Lower spec.partitions, delete a topic, or ask the cluster's owner to raise maxPartitions in spec.tenants."
            .formatted(wanted, observed.partitionsElsewhere(), desired.namespace(), limit));
  }

  static Refuse mayBelongToAnotherTenant(TopicState topic, Tenancy tenancy) {
    return new Refuse(
        Reason.NOT_ALLOWED,
        "Topic %s exists and may be another tenant's, since the prefix \"%s\" can also begin another namespace's names. Choose another name, or ask the cluster's owner to put '.' or '_' after {namespace} in spec.tenants."
            .formatted(topic.name(), tenancy.prefix()));
  }

  static Refuse deletedByItsOwner(String name, String id, boolean closed) {
    return new Refuse(
        Reason.NAME_CONFLICT,
        "Topic %s was deleted while another KafkaTopic had it, and this resource does not bring it back unasked. Delete this resource, which deletes nothing. Or, to %s, annotate it with %s=%s."
            .formatted(
                name,
                closed ? "restore the topic" : "create the topic again, empty",
                Annotations.ACKNOWLEDGE_LOSS,
                id));
  }

  static Refuse needsApproval(TopicState topic, PendingChange pending) {
    return new Refuse(
        Reason.ADOPTION_NEEDS_APPROVAL,
        "Topic %s exists, and nothing was changed: %s Make the spec match the topic, or annotate this resource with %s=%s."
            .formatted(
                topic.name(),
                String.join(" ", pending.effects()),
                Annotations.APPROVE_ADOPTION,
                topic.id()),
        pending);
  }

  /**
   * A node that holds a replica counts as known, since some clusters do not list a stopped broker.
   */
  private static Optional<String> unknownNode(DesiredTopic desired, TopicPlanningInput observed) {
    if (desired.assignment() == null) {
      return Optional.empty();
    }
    Set<Integer> known = new TreeSet<>();
    observed.brokers().forEach(broker -> known.add(broker.id()));
    if (observed.topic() != null) {
      observed.topic().partitions().forEach(partition -> known.addAll(partition.replicas()));
    }
    return desired.assignment().stream()
        .flatMap(List::stream)
        .filter(node -> !known.contains(node))
        .findFirst()
        .map(
            node ->
                "spec.assignment names node %d, which is not a broker of this cluster. Choose among %s."
                    .formatted(node, known));
  }
}
