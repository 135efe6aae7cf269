package dev.castellan.broker.guard;

import dev.castellan.broker.guard.DiscardingSettings.Current;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The alterations that the controller has authorized and not yet validated. The authorizer sees the
 * caller but no keys, and the policy sees the keys but no caller; this tells the policy who asked.
 */
final class PendingAlterations {
  /**
   * @param client null for the operator
   * @param current the settings before the alteration
   */
  record Alteration(@Nullable ClientIdentity client, CompletableFuture<Current> current) {}

  /**
   * Kafka hands the authorizer and the policy the very String that it read from the request, so the
   * identity of a topic's name stands for one request, however many alter that topic at once.
   */
  private final IdentityHashMap<String, Alteration> ofTopics = new IdentityHashMap<>();

  /** For brokers the authorizer is asked about the whole cluster, so these can only be counted. */
  private final Map<Object, Alteration> ofBrokers = new IdentityHashMap<>();

  private int validationsToCome;

  synchronized void addTopic(String name, Alteration alteration) {
    ofTopics.put(name, alteration);
  }

  /** Null for the operator's alteration, for a topic that is not protected, and for a creation. */
  synchronized @Nullable Alteration takeTopic(String name) {
    return ofTopics.remove(name);
  }

  /** Call it once for each resource of the request. */
  synchronized void addBrokers(Object request, Alteration alteration) {
    ofBrokers.putIfAbsent(request, alteration);
    validationsToCome++;
  }

  /** The alterations of which one is being validated now. Nearly always there is just one. */
  synchronized List<Alteration> takeBrokers() {
    List<Alteration> candidates = List.copyOf(ofBrokers.values());
    if (--validationsToCome <= 0) {
      ofBrokers.clear();
      validationsToCome = 0;
    }
    return candidates;
  }

  /** The request has left the controller's queue. If it was invalid, the policy never saw it. */
  synchronized void removeBrokers(Object request) {
    ofBrokers.remove(request);
    if (ofBrokers.isEmpty()) {
      validationsToCome = 0;
    }
  }
}
