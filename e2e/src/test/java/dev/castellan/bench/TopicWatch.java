package dev.castellan.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The stopwatch's eye: one watch on a namespace's KafkaTopics, the same for the operator and for
 * the floor.
 */
final class TopicWatch {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final long GONE = -1;
  private static final long UNDER_REPLICATED = -2;

  private record Outcome(String name, long generation) {}

  private final Map<Outcome, CompletableFuture<Void>> awaited = new ConcurrentHashMap<>();
  private volatile Exception broken;

  TopicWatch(ApiServerClient api, String namespace) {
    Thread thread =
        new Thread(() -> follow(api, ApiServerClient.topics(namespace)), "watch-" + namespace);
    thread.setDaemon(true);
    thread.start();
  }

  /** Completes when this generation is Ready. Ask before making the change. */
  CompletableFuture<Void> ready(String name, long generation) {
    CompletableFuture<Void> outcome =
        awaited.computeIfAbsent(new Outcome(name, generation), any -> new CompletableFuture<>());
    return broken == null ? outcome : CompletableFuture.failedFuture(broken);
  }

  CompletableFuture<Void> gone(String name) {
    return ready(name, GONE);
  }

  CompletableFuture<Void> underReplicated(String name) {
    return ready(name, UNDER_REPLICATED);
  }

  private void follow(ApiServerClient api, String path) {
    String version = "0";
    try {
      while (true) {
        try (MappingIterator<JsonNode> events =
            JSON.readerFor(JsonNode.class)
                .readValues(api.stream(path + "?watch=true&resourceVersion=" + version))) {
          while (events.hasNextValue()) {
            JsonNode event = events.nextValue();
            version = event.at("/object/metadata/resourceVersion").asText();
            note(event.path("type").asText(), event.path("object"));
          }
        }
      }
    } catch (IOException | RuntimeException failure) {
      broken = failure;
      awaited.values().forEach(outcome -> outcome.completeExceptionally(failure));
    }
  }

  private void note(String type, JsonNode topic) {
    String name = topic.at("/metadata/name").asText();
    if (type.equals("ERROR")) {
      throw new IllegalStateException("The watch broke: " + topic);
    }
    if (type.equals("DELETED")) {
      reached(new Outcome(name, GONE));
    }
    if (topic.at("/status/underReplicatedPartitions").asInt() > 0) {
      reached(new Outcome(name, UNDER_REPLICATED));
    }
    for (JsonNode condition : topic.at("/status/conditions")) {
      if (condition.path("type").asText().equals("Ready")
          && condition.path("status").asText().equals("True")) {
        reached(new Outcome(name, condition.path("observedGeneration").asLong()));
      }
    }
  }

  private void reached(Outcome outcome) {
    CompletableFuture<Void> waiting = awaited.remove(outcome);
    if (waiting != null) {
      waiting.complete(null);
    }
  }
}
