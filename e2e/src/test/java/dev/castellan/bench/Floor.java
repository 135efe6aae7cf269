package dev.castellan.bench;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The least that any operator with Castellan's guarantees must do. It has no watch, cache,
 * validation, retry or Event: it is told of each write, and knows what each topic needs.
 */
final class Floor implements Team.Follower {
  static final String NAMESPACE = "floor";

  /**
   * The fields that the operator writes, so that the API server has the same to check and store.
   */
  private static final String STATUS =
      """
      {"status":{"conditions":[{"type":"Ready","status":"True","reason":"InSync","message":"Kafka matches the spec.",\
      "observedGeneration":%2$d,"lastTransitionTime":"%3$s"}],"observedGeneration":%2$d,\
      "cluster":{"name":"main","namespace":"bench"},"topicName":"%1$s","topicId":"%4$s","partitions":1,\
      "replicationFactor":1,"config":{"retention.ms":"%5$s"},"declaredKeys":["retention.ms"],\
      "underReplicatedPartitions":0,"offlinePartitions":0,\
      "partitionStates":[{"partition":0,"leader":0,"replicas":[0],"isr":[0],"elr":[]}]}}""";

  private final Executor readers = Executors.newCachedThreadPool();
  private final ApiServerClient api;
  private final FloorKafka kafka;
  private final Consumer<String> creation;
  private final Consumer<String> change;
  private final Consumer<String> deletion;

  Floor(ApiServerClient api, FloorKafka kafka, Pipeline stages) {
    this.api = api;
    this.kafka = kafka;
    Consumer<String> end = name -> {};

    Consumer<String> reportCreated =
        stages.each(name -> report(name, 1, Team.FIRST_RETENTION), end);
    Consumer<String> create =
        stages.batched(kafka::create, stages.batched(kafka::awaitLeaders, reportCreated));
    creation =
        stages.each(
            name -> setFinalizers(name, "[\"castellan.dev/topic\"]"),
            stages.gathering(kafka::markOwned, create));

    change =
        stages.gathering(
            kafka::alter, stages.each(name -> report(name, 2, Team.SECOND_RETENTION), end));

    Consumer<String> delete =
        stages.batched(kafka::delete, stages.each(name -> setFinalizers(name, "null"), end));
    Consumer<String> bury = stages.batched(this::confirmAndBury, delete);
    deletion =
        stages.gathering(
            kafka::checkUnusedAndEmpty, stages.each(name -> api.metadata(path(name)), bury));
  }

  @Override
  public void created(String name) {
    creation.accept(name);
  }

  @Override
  public void changed(String name) {
    change.accept(name);
  }

  @Override
  public void deleted(String name) {
    deletion.accept(name);
  }

  private void confirmAndBury(List<String> names) {
    Stream.of(
            "api/v1/namespaces/" + NAMESPACE,
            "apis/apiextensions.k8s.io/v1/customresourcedefinitions/kafkatopics.castellan.dev",
            "apis/castellan.dev/v1/namespaces/" + Rig.NAMESPACE + "/kafkaclusters/main",
            "apis/coordination.k8s.io/v1/namespaces/castellan/leases/castellan")
        .map(path -> CompletableFuture.runAsync(() -> api.metadata(path), readers))
        .toList()
        .forEach(CompletableFuture::join);
    kafka.markDeleted(names);
  }

  private void setFinalizers(String name, String json) {
    api.merge(path(name), "{\"metadata\":{\"finalizers\":" + json + "}}");
  }

  private void report(String name, int generation, String retention) {
    api.merge(
        path(name) + "/status",
        STATUS.formatted(
            name,
            generation,
            Instant.now().truncatedTo(ChronoUnit.SECONDS),
            kafka.id(name),
            retention));
  }

  private static String path(String name) {
    return ApiServerClient.topics(NAMESPACE) + "/" + name;
  }
}
