package dev.castellan.core.report;

import dev.castellan.core.topic.TopicDecision;
import dev.castellan.crds.topic.KafkaTopic;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What applying KafkaTopics would do, in the order in which they were given. */
public record PlanReport(List<Step> topics) {
  /**
   * The plan for one KafkaTopic.
   *
   * @param resource as namespace/name
   * @param action create, update, adopt (and change nothing), keep or refuse
   * @param losses the ways in which the changes can discard records
   * @param refusal the reason and its message, when the action is refuse
   */
  public record Step(
      String resource,
      String topic,
      String action,
      List<String> changes,
      List<String> losses,
      List<String> warnings,
      @Nullable String refusal) {
    public static final String CREATE = "create";
    public static final String UPDATE = "update";
    public static final String ADOPT = "adopt";
    public static final String KEEP = "keep";
    public static final String REFUSE = "refuse";

    public static Step of(KafkaTopic resource, TopicDecision decision) {
      if (decision instanceof TopicDecision.Refuse refuse) {
        return refused(resource, refuse.reason().text() + ": " + refuse.message());
      }
      if (decision instanceof TopicDecision.Create create) {
        return new Step(
            name(resource),
            resource.topicName(),
            CREATE,
            create.changes(),
            List.of(),
            create.warnings(),
            null);
      }
      if (decision instanceof TopicDecision.Update update) {
        boolean onlyAdopts =
            update.takeover() == TopicDecision.Takeover.ADOPT && update.changes().size() == 1;
        return new Step(
            name(resource),
            resource.topicName(),
            onlyAdopts ? ADOPT : UPDATE,
            update.changes(),
            update.losses(),
            update.warnings(),
            null);
      }
      return new Step(
          name(resource), resource.topicName(), KEEP, List.of(), List.of(), List.of(), null);
    }

    public static Step refused(KafkaTopic resource, String refusal) {
      return new Step(
          name(resource), resource.topicName(), REFUSE, List.of(), List.of(), List.of(), refusal);
    }

    public Step withWarning(String warning) {
      return new Step(
          resource,
          topic,
          action,
          changes,
          losses,
          Stream.concat(warnings.stream(), Stream.of(warning)).toList(),
          refusal);
    }

    private static String name(KafkaTopic resource) {
      return resource.getMetadata().getNamespace() + "/" + resource.getMetadata().getName();
    }
  }

  public long count(String action) {
    return topics.stream().filter(step -> step.action().equals(action)).count();
  }
}
