package dev.castellan.broker.guard;

import dev.castellan.broker.guard.DiscardingSettings.Current;
import dev.castellan.broker.guard.GuardPrincipal.Role;
import dev.castellan.broker.guard.PendingAlterations.Alteration;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Owner;
import dev.castellan.core.marker.MarkerSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.controller.Controller;
import org.apache.kafka.controller.ControllerRequestContext;
import org.apache.kafka.controller.ResultOrError;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.jspecify.annotations.Nullable;

/**
 * On the controller: refuses the alterations of settings that can discard records, unless the
 * operator asks. The authorizer announces each on a request thread, and {@link GuardAlterPolicy}
 * has it validated on the controller's event thread. Neither blocks.
 */
final class AlterationRules {
  private static final ConfigResource ALL_BROKERS =
      new ConfigResource(ConfigResource.Type.BROKER, "");
  private static final Executor SOON =
      CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS, Runnable::run);
  private static final String INHERITED =
      "that can discard records of the topics that inherit it. Change spec.config of the"
          + " KafkaCluster instead.";

  private final Controller controller;
  private final MarkerAcls markers;
  private final DiscardingSettings discarding;
  private final RefusedChangeLog refusals;
  private final PendingAlterations pending = new PendingAlterations();

  AlterationRules(
      Controller controller,
      MarkerAcls markers,
      Map<String, ?> settings,
      RefusedChangeLog refusals) {
    this.controller = controller;
    this.markers = markers;
    this.discarding = new DiscardingSettings(settings);
    this.refusals = refusals;
  }

  /** A client may alter a protected topic. The name must be the String that Kafka passed. */
  void expectTopic(AuthorizableRequestContext request, String topic) {
    pending.addTopic(topic, new Alteration(ClientIdentity.of(request), read(request, topic)));
    whenProcessed(request, Thread.currentThread(), () -> pending.takeTopic(topic));
  }

  /** Anyone, the operator included, may alter one resource that counts as the cluster's. */
  void expectBrokers(AuthorizableRequestContext request) {
    boolean operator = GuardPrincipal.roleOf(request.principal()) == Role.OPERATOR;
    pending.addBrokers(
        request, new Alteration(operator ? null : ClientIdentity.of(request), read(request, null)));
    whenProcessed(request, Thread.currentThread(), () -> pending.removeBrokers(request));
  }

  /** Throws what the caller is to be told. */
  void validate(ConfigResource resource, Map<String, String> changes) {
    switch (resource.type()) {
      case TOPIC -> validateTopic(resource.name(), changes);
      case BROKER -> validateBrokers(resource, changes, pending.takeBrokers());
      case CLIENT_METRICS -> pending.takeBrokers();
      default -> {}
    }
  }

  private void validateTopic(String topic, Map<String, String> changes) {
    Alteration alteration = pending.takeTopic(topic);
    if (alteration == null) {
      return;
    }
    List<String> keys = discarding.ofTopic(changes, known(alteration));
    String refusal = DestructiveRequest.ALTER_SETTINGS.refusal(topic, markers.current());
    if (!keys.isEmpty() && refusal != null) {
      throw refuse(alteration.client(), keys, "topic " + topic, refusal);
    }
  }

  private void validateBrokers(
      ConfigResource resource, Map<String, String> changes, List<Alteration> candidates) {
    List<ClientIdentity> clients =
        candidates.stream().map(Alteration::client).filter(Objects::nonNull).distinct().toList();
    boolean operator = candidates.stream().anyMatch(one -> one.client() == null);
    if (operator && clients.isEmpty()) {
      return;
    }
    // One broker's value would hide the default, against which later alterations are compared.
    Current current =
        resource.isDefault() && !candidates.isEmpty() ? known(candidates.get(0)) : null;
    List<String> keys =
        discarding.ofBrokers(changes, current).stream()
            .filter(this::affectsProtectedTopic)
            .toList();
    if (keys.isEmpty()) {
      return;
    }
    if (operator) {
      throw new TimeoutException(
          "Another client is altering the brokers' settings at this moment. Try again.");
    }
    throw refuse(
        clients.size() == 1 ? clients.get(0) : null,
        keys,
        resource.isDefault() ? "all brokers" : "broker " + resource.name(),
        INHERITED);
  }

  /** Internal topics are compacted by a setting of their own, so only elections can hurt them. */
  private boolean affectsProtectedTopic(String brokerKey) {
    MarkerSet current = markers.current();
    return brokerKey.equals(DiscardingSettings.UNCLEAN_ELECTION)
        || current.policy().protectManaged()
        || !current.all(Closed.class).isEmpty()
        || current.all(Owner.class).stream().anyMatch(Owner::protect);
  }

  private PolicyViolationException refuse(
      @Nullable ClientIdentity client, List<String> keys, String resource, String reason) {
    String change = "alter " + String.join(", ", keys) + " of " + resource;
    if (client != null) {
      refusals.note(client.refused(change, reason));
    }
    return new PolicyViolationException("Castellan refuses to " + change + ": " + reason);
  }

  /** The controller has one queue, so this is answered before the alteration is validated. */
  private CompletableFuture<Current> read(
      AuthorizableRequestContext request, @Nullable String topic) {
    ConfigResource own =
        topic == null ? null : new ConfigResource(ConfigResource.Type.TOPIC, topic);
    Map<ConfigResource, Collection<String>> resources = new HashMap<>();
    resources.put(ALL_BROKERS, List.of());
    if (own != null) {
      resources.put(own, List.of());
    }
    return controller
        .describeConfigs(new ControllerRequestContext(request, OptionalLong.empty()), resources)
        .thenApply(
            found ->
                new Current(
                    own == null ? Map.of() : require(found.get(own)),
                    require(found.get(ALL_BROKERS))));
  }

  /**
   * Runs once the request has left the controller's queue, which no length of time would prove. A
   * request thread waits with a timeout only for its next request, so by then it has queued this
   * one, and a read that is queued later is answered later.
   */
  private void whenProcessed(AuthorizableRequestContext request, Thread handler, Runnable action) {
    SOON.execute(
        () -> {
          if (handler.getState() == Thread.State.TIMED_WAITING || !handler.isAlive()) {
            read(request, null).whenComplete((current, failure) -> action.run());
          } else {
            whenProcessed(request, handler, action);
          }
        });
  }

  private static @Nullable Current known(Alteration alteration) {
    CompletableFuture<Current> current = alteration.current();
    return current.isDone() && !current.isCompletedExceptionally() ? current.join() : null;
  }

  private static Map<String, String> require(@Nullable ResultOrError<Map<String, String>> found) {
    if (found == null || found.isError()) {
      throw new IllegalStateException("The controller does not describe these settings.");
    }
    return found.result();
  }
}
