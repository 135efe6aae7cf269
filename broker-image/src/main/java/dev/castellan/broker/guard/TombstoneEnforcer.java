package dev.castellan.broker.guard;

import dev.castellan.core.marker.Marker.Owner;
import dev.castellan.core.marker.Marker.Policy;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.StoredMarker;
import dev.castellan.core.settings.Globs;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.controller.Controller;
import org.apache.kafka.controller.ControllerRequestContext;
import org.apache.kafka.controller.ResultOrError;
import org.apache.kafka.metadata.authorizer.ClusterMetadataAuthorizer;
import org.apache.kafka.metadata.authorizer.StandardAcl;
import org.apache.kafka.server.authorizer.AclDeleteResult;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * On the controller: says which names may not be created, and writes the tombstone when anyone but
 * the operator deletes a topic.
 */
final class TombstoneEnforcer {
  private static final Logger LOG = LoggerFactory.getLogger(TombstoneEnforcer.class);

  /**
   * This node applies a marker after the write is acknowledged. Meanwhile a broker may see the
   * topic go, or a client may create the name that was just released.
   */
  private static final Duration APPLY_LAG = Duration.ofSeconds(30);

  private final MarkerAcls markers;
  private final ClusterMetadataAuthorizer standard;
  private final Runnable onWritten;
  private final Map<String, Write> beingWritten = new ConcurrentHashMap<>();
  private final Map<StoredMarker, Instant> beingRemoved = new ConcurrentHashMap<>();

  private record Write(StoredMarker stored, Instant at) {}

  TombstoneEnforcer(MarkerAcls markers, ClusterMetadataAuthorizer standard, Runnable onWritten) {
    this.onWritten = onWritten;
    this.markers = markers;
    this.standard = standard;
  }

  /** Every tombstone stops auto-creation. That of a managed topic also stops CreateTopics. */
  boolean forbids(String topic, boolean automatic) {
    MarkerSet current = markers.current();
    Policy policy = current.policy();
    Tombstone tombstone = latest(topic, current);
    if (tombstone == null
        || policy.hasExpired(tombstone, Instant.now())
        || Globs.anyMatches(policy.ignore(), topic)) {
      return false;
    }
    // Once a KafkaTopic has made the topic again, a client expects to hear that it exists.
    Owner owner = current.owner(topic);
    boolean exists =
        owner != null && owner.topicId() != null && !tombstone.topicId().equals(owner.topicId());
    return automatic || (tombstone.managed() && !exists);
  }

  /** Takes note of the tombstones among ACLs that are about to be written. */
  void expect(List<AclBinding> bindings) {
    beingWritten.values().removeIf(write -> !isWithin(write.at(), APPLY_LAG));
    for (StoredMarker stored : among(bindings)) {
      beingWritten.put(stored.marker().subject(), new Write(stored, Instant.now()));
      beingRemoved.remove(stored);
    }
  }

  /** Takes note of the tombstones among ACLs that were removed, before that is acknowledged. */
  AclDeleteResult noteRemoved(AclDeleteResult removal) {
    List<AclBinding> removed =
        removal.aclBindingDeleteResults().stream()
            .filter(result -> result.exception().isEmpty())
            .map(AclDeleteResult.AclBindingDeleteResult::aclBinding)
            .toList();
    among(removed).forEach(stored -> beingRemoved.put(stored, Instant.now()));
    return removal;
  }

  /** Call it before a batch of removals. */
  void forgetOldRemovals() {
    beingRemoved.values().removeIf(at -> !isWithin(at, APPLY_LAG));
  }

  private @Nullable Tombstone latest(String topic, MarkerSet current) {
    List<StoredMarker> versions = new ArrayList<>();
    Tombstone applied = current.tombstone(topic);
    if (applied != null) {
      versions.addAll(current.versions(applied));
    }
    Write write = beingWritten.get(topic);
    if (write != null && isWithin(write.at(), APPLY_LAG)) {
      versions.add(write.stored());
    }
    return versions.stream()
        .filter(stored -> !isWithin(beingRemoved.getOrDefault(stored, Instant.EPOCH), APPLY_LAG))
        .max(Comparator.comparingLong(StoredMarker::serial))
        .map(stored -> (Tombstone) stored.marker())
        .orElse(null);
  }

  private static List<StoredMarker> among(List<AclBinding> bindings) {
    return bindings.stream()
        .flatMap(binding -> MarkerAcls.parse(StandardAcl.fromAclBinding(binding)).stream())
        .filter(stored -> stored.marker() instanceof Tombstone)
        .toList();
  }

  /**
   * Called while a deletion is being authorized. The controller works through one queue, and Kafka
   * has yet to queue a lookup and then the deletion, so the tombstones enter the log first.
   */
  void write(AuthorizableRequestContext request, List<String> topics) {
    Policy policy = markers.current().policy();
    List<String> names =
        topics.stream().filter(topic -> !Globs.anyMatches(policy.ignore(), topic)).toList();
    if (names.isEmpty() || !(standard.aclMutatorOrException() instanceof Controller controller)) {
      return;
    }
    ControllerRequestContext context = new ControllerRequestContext(request, OptionalLong.empty());
    controller
        .findTopicIds(context, names)
        .thenCompose(ids -> writeForExisting(controller, request, context, ids))
        .whenComplete(
            (done, failure) -> {
              onWritten.run();
              if (failure != null) {
                LOG.warn("Could not write the tombstones of {} topics", names.size(), failure);
              }
            });
  }

  private CompletableFuture<?> writeForExisting(
      Controller controller,
      AuthorizableRequestContext request,
      ControllerRequestContext context,
      Map<String, ResultOrError<Uuid>> ids) {
    MarkerSet current = markers.current();
    List<AclBinding> added = new ArrayList<>();
    List<AclBindingFilter> replaced = new ArrayList<>();
    for (var found : ids.entrySet()) {
      if (!found.getValue().isError()) {
        String topic = found.getKey();
        String id = found.getValue().result().toString();
        boolean managed = current.owner(topic) != null;
        Tombstone tombstone = new Tombstone(topic, id, Instant.now(), false, managed, List.of());
        current
            .versions(tombstone)
            .forEach(old -> replaced.add(MarkerAcls.binding(old).toFilter()));
        added.add(MarkerAcls.binding(current.successor(tombstone)));
      }
    }
    expect(added);
    return controller.createAcls(context, added).thenCompose(created -> remove(request, replaced));
  }

  private CompletableFuture<?> remove(
      AuthorizableRequestContext request, List<AclBindingFilter> replaced) {
    return CompletableFuture.allOf(
        MarkerRemoval.remove(replaced, merged -> standard.deleteAcls(request, merged)).stream()
            .map(removal -> removal.thenAccept(TombstoneEnforcer::require).toCompletableFuture())
            .toArray(CompletableFuture<?>[]::new));
  }

  private static void require(AclDeleteResult removal) {
    if (removal.exception().isPresent()) {
      throw removal.exception().get();
    }
  }

  private static boolean isWithin(Instant start, Duration length) {
    return Duration.between(start, Instant.now()).compareTo(length) < 0;
  }
}
