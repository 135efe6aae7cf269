package dev.castellan.operator.topic.deletion;

import dev.castellan.core.deletion.DeletionPlanner;
import dev.castellan.core.deletion.Ground;
import dev.castellan.core.deletion.Step;
import dev.castellan.core.deletion.Wish;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Owner;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.Answer;
import dev.castellan.operator.kafka.GroupReading;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.guard.Markers;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.topic.deletion.Evidence.Screened;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Carries out one round's steps, in batches, and turns each into a verdict. */
final class Execution {
  /** How soon to look again when a cache turned out to lag. */
  private static final Duration CACHE_LAG = Duration.ofMillis(500);

  private final Kube kube;
  private final Eraser eraser;
  private final TemporaryOverrides overrides;
  private final ClusterView view;
  private final Map<Leaving, Verdict> verdicts = new HashMap<>();
  private final Map<Leaving, Ground> grounds = new HashMap<>();
  private final Set<Leaving> closesInDoubt = new HashSet<>();
  private final Map<Screened, Step> going = new LinkedHashMap<>();

  Execution(Kube kube, Eraser eraser, TemporaryOverrides overrides, ClusterView view) {
    this.overrides = overrides;
    this.kube = kube;
    this.eraser = eraser;
    this.view = view;
  }

  static Verdict retained(Kube kube, KafkaCluster cluster, KafkaTopic resource, String cause) {
    kube.events()
        .normal(
            cluster,
            "Retained",
            "Kept topic %s and released %s, because %s."
                .formatted(resource.topicName(), nameOf(resource), cause));
    return new Verdict.Release();
  }

  static Verdict unavailable(String cause) {
    return new Verdict.Wait(
        Reason.CLUSTER_UNAVAILABLE,
        "The deletion waits, and is tried again by itself: %s To keep the topic and release this"
                .formatted(cause)
            + " resource, set spec.deletionPolicy: Retain.",
        null);
  }

  void release(Leaving leaving) {
    verdicts.put(leaving, new Verdict.Release());
  }

  void settle(Leaving leaving, Verdict verdict) {
    verdicts.put(leaving, verdict);
  }

  /** The owner marker changes hands in one write, so the topic is never without its protection. */
  void handOver(Leaving leaving, TopicState topic, KafkaTopic successor) {
    Owner owner = view.markers().current().owner(topic.name());
    if (owner != null) {
      Markers.require(
          view.markers()
              .put(
                  List.of(
                      new Owner(
                          topic.name(),
                          owner.namespace(),
                          successor.getMetadata().getName(),
                          topic.id(),
                          owner.keys(),
                          owner.protect(),
                          owner.allowDeleteRecords()))));
    }
    settle(
        leaving,
        retained(kube, view.cluster(), leaving.resource(), nameOf(successor) + " takes it over"));
  }

  void failedUnlessDecided(Leaving leaving, String cause) {
    verdicts.computeIfAbsent(
        leaving,
        undecided ->
            failed(
                kube,
                view.cluster(),
                leaving.resource(),
                grounds.getOrDefault(leaving, Ground.FIRM),
                cause));
  }

  void knows(Screened one) {
    grounds.put(one.leaving(), one.ground());
  }

  /** The resources for which a marker may have been written, though Kafka did not say so. */
  Set<Leaving> closesInDoubt() {
    return closesInDoubt;
  }

  /** The verdict on a failure. An ephemeral namespace does not wait for ever. */
  static Verdict failed(
      Kube kube, KafkaCluster cluster, KafkaTopic resource, Ground ground, String cause) {
    Instant deadline = Wish.of(resource).requestedAt().plus(DeletionPlanner.EPHEMERAL_PATIENCE);
    return ground == Ground.EPHEMERAL_NAMESPACE_GOING && kube.clock().instant().isAfter(deadline)
        ? retained(kube, cluster, resource, ground.cause() + ", and Kafka did not delete the topic")
        : unavailable(cause);
  }

  /** Settles a step that destroys nothing, and keeps any other for {@link #destroy}. */
  void take(Screened one, Step step) {
    Leaving leaving = one.leaving();
    if (step instanceof Step.Keep && awaitsMinIsr(one)) {
      verdicts.put(
          leaving,
          new Verdict.Wait(
              Reason.REASSIGNING,
              "The topic stays. This resource goes once its replicas have moved, and min.insync.replicas has been put back.",
              null));
    } else if (step instanceof Step.Keep keep) {
      verdicts.put(leaving, retained(kube, view.cluster(), leaving.resource(), keep.cause()));
    } else if (step instanceof Step.Wait wait) {
      verdicts.put(leaving, new Verdict.Wait(wait.reason(), wait.message(), wait.notBefore()));
    } else if (step instanceof Step.Linger linger) {
      verdicts.put(leaving, new Verdict.Linger(linger.until()));
    } else {
      going.put(one, step);
    }
  }

  /** An external cluster keeps no markers, so only the resource remembers the setting. */
  private boolean awaitsMinIsr(Screened one) {
    return view.cluster().spec().external() != null
        && one.ground() != Ground.CLUSTER_GOING
        && view.markers().current().find(Marker.LoweredMinIsr.class, one.topic().name()) != null;
  }

  /** Closes and deletes what a fresh look at Kafka and Kubernetes confirms. */
  void destroy(GroupReading groups) {
    if (going.isEmpty()) {
      return;
    }
    if (Eraser.isDisabled(view.admin())) {
      for (Screened one : going.keySet()) {
        take(
            one, DeletionPlanner.unlessEphemeral(one.ground(), DeletionPlanner.deletionDisabled()));
      }
      return;
    }
    Set<Leaving> confirmed = confirm();
    Instant now = kube.clock().instant();
    Map<Closed, Leaving> closing = new LinkedHashMap<>();
    Map<Tombstone, Leaving> deleting = new LinkedHashMap<>();
    going.forEach(
        (one, step) -> {
          String topic = one.topic().name();
          ObjectMeta resource = one.leaving().resource().getMetadata();
          if (!confirmed.contains(one.leaving())) {
            verdicts.put(one.leaving(), new Verdict.Linger(now.plus(CACHE_LAG)));
          } else if (step instanceof Step.Close close) {
            closing.put(
                new Closed(
                    topic,
                    one.topic().id(),
                    resource.getNamespace(),
                    resource.getName(),
                    now,
                    close.purgeAt()),
                one.leaving());
          } else if (step instanceof Step.Delete delete) {
            // Previews come and go without end, so their tombstones must expire as unmanaged ones
            // do.

            deleting.put(
                new Tombstone(
                    topic,
                    one.topic().id(),
                    now,
                    delete.counted(),
                    one.ground() == Ground.FIRM,
                    Eraser.readers(topic, groups)),
                one.leaving());
          }
        });
    close(closing);
    delete(deleting, groups);
  }

  /** Ends the ownership of what was released. A marker that stays is left to the sweeper. */
  Map<Leaving, Verdict> finish() {
    List<Owner> owners = new ArrayList<>();
    verdicts.forEach(
        (leaving, verdict) -> {
          ObjectMeta resource = leaving.resource().getMetadata();
          Owner owner = view.markers().current().owner(leaving.resource().topicName());
          if (verdict instanceof Verdict.Release
              && owner != null
              && owner.isResource(resource.getNamespace(), resource.getName())
              && view.markers().current().closed(owner.topic()) == null) {
            owners.add(owner);
          }
        });
    view.markers().remove(owners);
    return verdicts;
  }

  private Set<Leaving> confirm() {
    Set<String> names =
        going.keySet().stream().map(one -> one.topic().name()).collect(Collectors.toSet());
    Map<String, TopicState> live = new TopicReader(view.admin()).read(names, Set.of()).topics();
    Grounds fresh = new Grounds(kube, view.cluster());
    List<Leaving> standing =
        going.keySet().stream()
            .filter(one -> isAsJudged(one.topic(), live.get(one.topic().name())))
            .filter(one -> fresh.under(one.leaving().resource()) == one.ground())
            .map(Screened::leaving)
            .toList();
    return fresh.confirmsCluster() ? new HashSet<>(fresh.unchanged(standing)) : Set.of();
  }

  /** Records and use were looked for in the partitions and on the brokers that were known. */
  private static boolean isAsJudged(TopicState judged, @Nullable TopicState live) {
    return live != null && replicas(live).equals(replicas(judged));
  }

  private static List<Set<Integer>> replicas(TopicState topic) {
    return topic.partitions().stream().map(partition -> Set.copyOf(partition.replicas())).toList();
  }

  private void close(Map<Closed, Leaving> closing) {
    if (closing.isEmpty()) {
      return;
    }
    if (!kube.leadership().confirm()) {
      closing.values().forEach(leaving -> failedUnlessDecided(leaving, Eraser.LEASE_IN_DOUBT));
      return;
    }
    overrides
        .suspendRetention(closing.keySet(), view)
        .forEach(
            (closed, cause) ->
                failedUnlessDecided(Objects.requireNonNull(closing.remove(closed)), cause));
    Map<Marker, Throwable> failures = view.markers().put(closing.keySet());
    closing.forEach(
        (closed, leaving) -> {
          Throwable failure = failures.get(closed);
          if (failure != null) {
            closesInDoubt.add(leaving);
            failedUnlessDecided(leaving, Answer.explain(failure));
            return;
          }
          done(
              leaving,
              ("Topic %s is closed to clients, and will be purged at %s. Until then, applying %s"
                      + " again brings back its records and offsets.")
                  .formatted(
                      closed.topic(),
                      closed.purgeAt().truncatedTo(ChronoUnit.SECONDS),
                      nameOf(leaving.resource())));
        });
  }

  private void delete(Map<Tombstone, Leaving> deleting, GroupReading groups) {
    Map<String, Throwable> failures = eraser.erase(List.copyOf(deleting.keySet()), view);
    deleting.forEach(
        (tombstone, leaving) -> {
          Throwable failure = failures.get(tombstone.topic());
          if (failure != null) {
            failedUnlessDecided(leaving, Answer.explain(failure));
            return;
          }
          done(
              leaving,
              "Deleted topic %s (id %s) of %s.%s"
                  .formatted(
                      tombstone.topic(),
                      tombstone.topicId(),
                      nameOf(leaving.resource()),
                      Eraser.offsetsLost(tombstone.topic(), groups)));
        });
  }

  private void done(Leaving leaving, String message) {
    kube.events().normal(view.cluster(), "Deleted", message);
    release(leaving);
  }

  private static String nameOf(KafkaTopic resource) {
    return "KafkaTopic "
        + resource.getMetadata().getNamespace()
        + "/"
        + resource.getMetadata().getName();
  }
}
