package dev.castellan.operator.topic.deletion;

import dev.castellan.core.marker.Marker;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.topic.DeletionPolicy;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.Answer;
import dev.castellan.operator.kafka.Batches;
import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kube.Kube;
import io.fabric8.kubernetes.api.model.Namespace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TopicDeletionDisabledException;
import org.apache.kafka.common.errors.UnknownTopicIdException;
import org.jspecify.annotations.Nullable;

/** Everything about deletion for one cluster. Its loop calls it, on the loop's thread. */
public final class Deletions {
  private static final int TOPICS_PER_REQUEST = 500;

  /** What deletion adds to the cluster's status. */
  public record Summary(
      KafkaClusterStatus.@Nullable Hold hold,
      @Nullable List<KafkaClusterStatus.Tombstone> tombstones,
      @Nullable List<String> limitations) {}

  private final Kube kube;

  public Deletions(Kube kube, KafkaConnections kafka) {
    this.kube = kube;
  }

  /**
   * Takes the next step for every resource that is being deleted, and returns a verdict for each.
   */
  public Map<Leaving, Verdict> decide(List<Leaving> all, ClusterView view) {
    Map<Leaving, Verdict> verdicts = new HashMap<>();
    Map<Uuid, Leaving> doomed = new HashMap<>();
    for (Leaving leaving : all) {
      KafkaTopic resource = leaving.resource();
      if (leaving.topic() == null) {
        verdicts.put(leaving, new Verdict.Release());
      } else if (isKept(resource, view.cluster())) {
        kube.events()
            .normal(
                view.cluster(),
                "Retained",
                "Topic %s stays, and is no longer managed.".formatted(resource.topicName()));
        verdicts.put(leaving, new Verdict.Release());
      } else if (Annotations.isTrue(resource, Annotations.PAUSED)) {
        verdicts.put(
            leaving,
            new Verdict.Wait(
                Reason.PAUSED,
                "Paused by %s. Removing it would delete the topic.".formatted(Annotations.PAUSED),
                null));
      } else if (resource.spec().deletionPolicy() == DeletionPolicy.PROTECT) {
        verdicts.put(
            leaving,
            new Verdict.Wait(
                Reason.PROTECTED,
                "spec.deletionPolicy is Protect. Set it to Delete to delete the topic, or to Retain to keep it.",
                null));
      } else {
        doomed.put(Uuid.fromString(leaving.topic().id()), leaving);
      }
    }
    for (List<Uuid> batch : Batches.of(doomed.keySet(), TOPICS_PER_REQUEST)) {
      view.admin()
          .deleteTopics(TopicCollection.ofTopicIds(batch))
          .topicIdValues()
          .forEach(
              (id, done) -> {
                Leaving leaving = Objects.requireNonNull(doomed.get(id));
                verdicts.put(
                    leaving,
                    deleted(leaving.resource().topicName(), id, Answer.to(done).failure(), view));
              });
    }
    unmark(
        all.stream().filter(leaving -> verdicts.get(leaving) instanceof Verdict.Release).toList(),
        view);
    return verdicts;
  }

  /**
   * The verdict while nothing can be found out about a resource's topic. It is asked for again
   * every few seconds.
   */
  public Verdict withoutKafka(KafkaTopic resource, KafkaCluster cluster, String cause) {
    return isKept(resource, cluster) || resource.status().topicId() == null
        ? new Verdict.Release()
        : new Verdict.Wait(
            Reason.CLUSTER_UNAVAILABLE,
            cause
                + " To release the resource and keep the topic, set spec.deletionPolicy to Retain.",
            null);
  }

  /** Why a name cannot be created again yet, if there is a reason. */
  public Optional<String> blocksCreation(String topic, ClusterView view) {
    return Optional.empty();
  }

  /**
   * Opens closed topics to clients again, or throws. Their new owner markers are already written.
   */
  public void restore(List<Marker.Closed> topics, ClusterView view) {
    view.markers().remove(topics).values().stream()
        .findFirst()
        .ifPresent(
            cause -> {
              throw new KafkaException(cause);
            });
  }

  /** Does what outlives a resource. Called after each reading of the cluster, every few seconds. */
  public Summary sweep(ClusterView view) {
    view.markers()
        .remove(
            view.markers().current().all(Marker.Owner.class).stream()
                .filter(owner -> !view.hasResource(owner.namespace(), owner.name()))
                .toList());
    return new Summary(null, null, null);
  }

  private boolean isKept(KafkaTopic resource, KafkaCluster cluster) {
    return resource.spec().deletionPolicy() == DeletionPolicy.RETAIN
        || cluster.isMarkedForDeletion()
        || kube.namespaces()
            .fresh(resource.getMetadata().getNamespace())
            .map(Namespace::isMarkedForDeletion)
            .orElse(true);
  }

  private Verdict deleted(
      String name, Uuid id, @Nullable KafkaException failure, ClusterView view) {
    if (failure instanceof TopicDeletionDisabledException) {
      return new Verdict.Wait(
          Reason.DELETION_DISABLED,
          "The cluster has delete.topic.enable=false. Turn it on, or set spec.deletionPolicy to Retain.",
          null);
    }
    if (failure != null && !(failure instanceof UnknownTopicIdException)) {
      return new Verdict.Wait(
          Reason.CLUSTER_UNAVAILABLE,
          "Kafka did not delete the topic: " + Answer.explain(failure),
          null);
    }
    view.deleted(name, id.toString());
    kube.events()
        .normal(view.cluster(), "Deleted", "Deleted topic %s with id %s.".formatted(name, id));
    return new Verdict.Release();
  }

  private static void unmark(List<Leaving> released, ClusterView view) {
    List<Marker.Owner> owners = new ArrayList<>();
    for (Leaving leaving : released) {
      Marker.Owner owner = view.markers().current().owner(leaving.resource().topicName());
      if (owner != null
          && owner.isResource(
              leaving.resource().getMetadata().getNamespace(),
              leaving.resource().getMetadata().getName())) {
        owners.add(owner);
      }
    }
    view.markers().remove(owners);
  }
}
