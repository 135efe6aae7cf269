package dev.castellan.core.report;

import dev.castellan.core.topic.TopicDecision;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What applying KafkaTopics and KafkaClusters would do, in the order in which they were given.
 *
 * @param clusters null from an operator that does not plan them
 */
public record PlanReport(List<Step> topics, @Nullable List<Step> clusters) {
  /**
   * The plan for one resource.
   *
   * @param resource as namespace/name
   * @param topic null for a KafkaCluster
   * @param action create, update, adopt (and change nothing), keep or refuse
   * @param losses the ways in which the changes can discard records
   * @param refusal the reason and its message, when the action is refuse
   * @param approval the change that would wait for a person
   */
  public record Step(
      String resource,
      @Nullable String topic,
      String action,
      List<String> changes,
      List<String> losses,
      List<String> warnings,
      @Nullable String refusal,
      @Nullable PendingChange approval) {
    public static final String CREATE = "create";
    public static final String UPDATE = "update";
    public static final String ADOPT = "adopt";
    public static final String KEEP = "keep";
    public static final String REFUSE = "refuse";

    public static Step of(KafkaTopic resource, TopicDecision decision) {
      if (decision instanceof TopicDecision.Refuse refuse) {
        return refused(resource, refuse.reason().text() + ": " + refuse.message())
            .withApproval(refuse.pendingChange(), List.of());
      }
      if (decision instanceof TopicDecision.Create create) {
        return of(resource, CREATE, create.changes(), List.of(), create.warnings());
      }
      if (decision instanceof TopicDecision.Update update) {
        boolean onlyAdopts =
            update.takeover() == TopicDecision.Takeover.ADOPT && update.changes().size() == 1;
        String action = onlyAdopts ? ADOPT : UPDATE;
        return of(resource, action, update.changes(), update.losses(), update.warnings());
      }
      if (decision instanceof TopicDecision.Keep) {
        return of(resource, KEEP, List.of(), List.of(), List.of());
      }
      throw new IllegalStateException("Unknown decision: " + decision);
    }

    private static Step of(
        KafkaTopic topic,
        String action,
        List<String> changes,
        List<String> losses,
        List<String> warnings) {
      return new Step(
          name(topic), topic.topicName(), action, changes, losses, warnings, null, null);
    }

    public static Step refused(KafkaTopic resource, String refusal) {
      return new Step(
          name(resource),
          resource.topicName(),
          REFUSE,
          List.of(),
          List.of(),
          List.of(),
          refusal,
          null);
    }

    public static Step refused(KafkaCluster resource, String refusal) {
      return new Step(name(resource), null, REFUSE, List.of(), List.of(), List.of(), refusal, null);
    }

    public static Step of(KafkaCluster resource, String action, List<String> changes) {
      return new Step(name(resource), null, action, changes, List.of(), List.of(), null, null);
    }

    /** With the losses in words that count the records. */
    public Step withApproval(@Nullable PendingChange pending, List<String> countedLosses) {
      return new Step(resource, topic, action, changes, countedLosses, warnings, refusal, pending);
    }

    public Step withWarning(String warning) {
      List<String> all = Stream.concat(warnings.stream(), Stream.of(warning)).toList();
      return new Step(resource, topic, action, changes, losses, all, refusal, approval);
    }

    private static String name(HasMetadata resource) {
      return resource.getMetadata().getNamespace() + "/" + resource.getMetadata().getName();
    }
  }

  /** The clusters, then the topics. */
  public List<Step> steps() {
    return clusters == null ? topics : Stream.concat(clusters.stream(), topics.stream()).toList();
  }

  public long count(String action) {
    return steps().stream().filter(step -> step.action().equals(action)).count();
  }
}
