package dev.castellan.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Those who apply KafkaTopics in one namespace and wait for the outcome. Each method returns the
 * seconds that it took.
 */
final class Team {
  static final String FIRST_RETENTION = "86400000";
  static final String SECOND_RETENTION = "172800000";
  private static final int IN_FLIGHT = 16;

  /** Is told of each write as soon as the API server has answered it. */
  interface Follower {
    /** For the operator, which has to find out by itself. */
    Follower NONE = new Follower() {};

    default void created(String name) {}

    default void changed(String name) {}

    default void deleted(String name) {}
  }

  /** The cluster that the topics are for, and their replication factor. */
  record Target(String cluster, int factor) {
    static final Target MAIN = new Target("main", 1);
  }

  private final ApiServerClient api;
  private final String namespace;
  private final Target target;
  private final Follower follower;
  private final CompletableFuture<Void> failure;
  private final TopicWatch watch;
  private final ExecutorService senders = Executors.newFixedThreadPool(IN_FLIGHT);
  private final AtomicInteger unsent = new AtomicInteger();
  private int named;

  /** A team that the operator serves. */
  Team(ApiServerClient api, String namespace, Target target) {
    this(api, namespace, target, Follower.NONE, new CompletableFuture<>());
  }

  /**
   * @param failure ends every wait, should the follower fail
   */
  Team(
      ApiServerClient api,
      String namespace,
      Target target,
      Follower follower,
      CompletableFuture<Void> failure) {
    this.api = api;
    this.namespace = namespace;
    this.target = target;
    this.follower = follower;
    this.failure = failure;
    watch = new TopicWatch(api, namespace);
  }

  /** Names that no topic has had. */
  synchronized List<String> names(int count) {
    named += count;
    return IntStream.range(named - count, named)
        .mapToObj(number -> namespace + "-" + number)
        .toList();
  }

  double create(List<String> names) {
    return time(names, name -> watch.ready(name, 1), this::post);
  }

  /** Applies one topic past any burst of ours. Completes when it is Ready. */
  CompletableFuture<Void> startOne() {
    String name = names(1).get(0);
    CompletableFuture<Void> ready = watch.ready(name, 1);
    post(name);
    return ready;
  }

  double createOne() {
    long start = System.nanoTime();
    await(startOne(), 1);
    return Figures.secondsSince(start);
  }

  double change(List<String> names) {
    return time(
        names,
        name -> watch.ready(name, 2),
        name -> {
          api.merge(
              path(name),
              "{\"spec\":{\"config\":{\"retention.ms\":\"" + SECOND_RETENTION + "\"}}}");
          follower.changed(name);
        });
  }

  double delete(List<String> names) {
    return time(
        names,
        watch::gone,
        name -> {
          api.delete(path(name));
          follower.deleted(name);
        });
  }

  /** Each completes when its status shows a replica out of sync. Ask before that happens. */
  CompletableFuture<?>[] underReplicated(List<String> names) {
    return names.stream().map(watch::underReplicated).toArray(CompletableFuture[]::new);
  }

  /** Whether a burst is still being applied. */
  boolean isSending() {
    return unsent.get() > 0;
  }

  void await(CompletableFuture<Void> outcome, int topics) {
    CompletableFuture.anyOf(outcome, failure).orTimeout(120 + topics / 10, TimeUnit.SECONDS).join();
  }

  private void post(String name) {
    api.post(ApiServerClient.topics(namespace), manifest(name));
    follower.created(name);
  }

  String manifest(String name) {
    return """
        {"apiVersion":"castellan.dev/v1","kind":"KafkaTopic","metadata":{"name":"%s"},\
        "spec":{"cluster":{"name":"%s","namespace":"%s"},"partitions":1,"replicationFactor":%d,\
        "config":{"retention.ms":"%s"}}}"""
        .formatted(name, target.cluster(), Rig.NAMESPACE, target.factor(), FIRST_RETENTION);
  }

  private double time(
      List<String> names,
      Function<String, CompletableFuture<Void>> outcome,
      Consumer<String> write) {
    List<CompletableFuture<Void>> outcomes = new ArrayList<>();
    long start = System.nanoTime();
    unsent.addAndGet(names.size());
    for (String name : names) {
      CompletableFuture<Void> reached = outcome.apply(name);
      outcomes.add(
          CompletableFuture.runAsync(() -> write.accept(name), senders)
              .thenRun(unsent::decrementAndGet)
              .thenCompose(written -> reached));
    }
    await(CompletableFuture.allOf(outcomes.toArray(CompletableFuture[]::new)), names.size());
    return Figures.secondsSince(start);
  }

  private String path(String name) {
    return ApiServerClient.topics(namespace) + "/" + name;
  }
}
