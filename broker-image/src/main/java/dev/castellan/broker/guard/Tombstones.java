package dev.castellan.broker.guard;

import dev.castellan.core.marker.Marker.Policy;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.settings.Globs;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * On the controller: says which names may not be auto-created, and writes the tombstone when anyone
 * but the operator deletes a topic.
 */
final class Tombstones {
  private static final Logger LOG = LoggerFactory.getLogger(Tombstones.class);

  /** A broker may see a topic go before this node has applied the tombstone that precedes it. */
  private static final Duration APPLY_LAG = Duration.ofSeconds(30);

  private final MarkerAcls markers;
  private final ClusterMetadataAuthorizer standard;
  private final Runnable onWritten;
  private final Map<String, Instant> beingWritten = new ConcurrentHashMap<>();

  Tombstones(MarkerAcls markers, ClusterMetadataAuthorizer standard, Runnable onWritten) {
    this.onWritten = onWritten;
    this.markers = markers;
    this.standard = standard;
  }

  boolean covers(String topic) {
    MarkerSet current = markers.current();
    Policy policy = current.policy();
    if (Globs.anyMatches(policy.ignore(), topic)) {
      return false;
    }
    Tombstone tombstone = current.tombstone(topic);
    Instant pending = beingWritten.get(topic);
    return (tombstone != null && isWithin(tombstone.deletedAt(), policy.tombstoneTtl()))
        || (pending != null
            && isWithin(pending, APPLY_LAG)
            && isWithin(pending, policy.tombstoneTtl()));
  }

  /** Takes note of the tombstones among ACLs that are about to be written. */
  void expect(List<AclBinding> bindings) {
    beingWritten.values().removeIf(at -> !isWithin(at, APPLY_LAG));
    for (AclBinding binding : bindings) {
      MarkerAcls.parse(StandardAcl.fromAclBinding(binding))
          .filter(stored -> stored.marker() instanceof Tombstone)
          .ifPresent(stored -> beingWritten.put(stored.marker().subject(), Instant.now()));
    }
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
    ids.forEach(
        (topic, id) -> {
          if (!id.isError()) {
            Tombstone tombstone =
                new Tombstone(
                    topic,
                    id.result().toString(),
                    Instant.now(),
                    false,
                    current.owner(topic) != null,
                    List.of());
            current
                .versions(tombstone)
                .forEach(old -> replaced.add(MarkerAcls.binding(old).toFilter()));
            added.add(MarkerAcls.binding(current.successor(tombstone)));
          }
        });
    expect(added);
    return controller.createAcls(context, added).thenCompose(created -> remove(request, replaced));
  }

  private CompletableFuture<?> remove(
      AuthorizableRequestContext request, List<AclBindingFilter> replaced) {
    return CompletableFuture.allOf(
        MarkerRemoval.remove(replaced, merged -> standard.deleteAcls(request, merged)).stream()
            .map(removal -> removal.thenAccept(Tombstones::require).toCompletableFuture())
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
