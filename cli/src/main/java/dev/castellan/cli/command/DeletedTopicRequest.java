package dev.castellan.cli.command;

import dev.castellan.cli.kube.ClusterTarget;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Condition;
import dev.castellan.crds.topic.DeletionPolicy;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.topic.KafkaTopicSpec;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Asks the operator to act on a deleted topic. A query may not change Kafka, so this creates a
 * KafkaTopic of that name and deletes it again. It is paused, and so neither creates nor opens the
 * topic.
 *
 * @param namespace where the KafkaTopic is made
 */
record DeletedTopicRequest(
    RootCommand plugin, ClusterTarget target, String namespace, String topic) {
  /** Returns once the operator has taken the request that these annotations make. */
  void send(Map<String, String> annotations) {
    KafkaTopic request = new KafkaTopic();
    request.setMetadata(
        new ObjectMetaBuilder()
            .withNamespace(namespace)
            .withName("plugin-" + UUID.randomUUID())
            .addToAnnotations(Annotations.PAUSED, "true")
            .addToAnnotations(
                annotations.keySet().stream().collect(Collectors.toMap(key -> key, key -> "")))
            .build());
    request.setSpec(
        new KafkaTopicSpec(
            target.cluster(),
            topic,
            null,
            null,
            null,
            null,
            null,
            DeletionPolicy.RETAIN,
            null,
            null));
    var resource = plugin.client().resource(request);
    resource.create();
    try {
      if (!plugin.await("Waiting for the operator", () -> ready(resource.get()).isPresent())) {
        throw new CommandException(
            "The operator did not answer. Check that it runs, or raise --timeout.");
      }
      // Only now, so that a resource left by an interrupted command asks for nothing.
      plugin.annotate(request, annotations);
    } finally {
      resource.delete();
    }
    if (!plugin.await("Waiting for the operator", () -> resource.get() == null)) {
      throw new CommandException(
          "The request still waits, as the deletion of KafkaTopic %s/%s. %s"
              .formatted(
                  namespace,
                  request.getMetadata().getName(),
                  ready(resource.get()).map(Condition::message).orElse("")));
    }
  }

  private static Optional<Condition> ready(@Nullable KafkaTopic resource) {
    return resource == null
        ? Optional.empty()
        : Condition.find(resource.status().conditions(), Condition.READY);
  }
}
