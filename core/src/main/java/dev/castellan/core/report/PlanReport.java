package dev.castellan.core.report;

import dev.castellan.core.topic.TopicDecision;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.PendingChange;
import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What applying manifests would do. A list is null from an operator that does not plan it.
 *
 * @param deletions of the resources that the manifests no longer have
 */
public record PlanReport(
    List<Step> topics,
    @Nullable List<Step> clusters,
    @Nullable List<Step> users,
    @Nullable List<Step> deletions) {
  /**
   * The plan for one resource.
   *
   * @param resource as namespace/name
   * @param topic null unless it is a KafkaTopic
   * @param action create, update, adopt (and change nothing), keep, delete or refuse
   * @param losses the ways in which the changes can discard records
   * @param lockouts the clients that the changes would refuse
   * @param refusal the reason and its message, when the action is refuse
   * @param approval the change that would wait for a person
   */
  public record Step(
      String kind,
      String resource,
      @Nullable String topic,
      String action,
      List<String> changes,
      List<String> losses,
      List<String> lockouts,
      List<String> warnings,
      @Nullable String refusal,
      @Nullable PendingChange approval) {
    public static final String CREATE = "create";
    public static final String UPDATE = "update";
    public static final String ADOPT = "adopt";
    public static final String KEEP = "keep";
    public static final String DELETE = "delete";
    public static final String REFUSE = "refuse";

    /** An operator of release 0.1.0 plans only KafkaTopics, and names no clients. */
    public Step {
      kind = Objects.requireNonNullElse(kind, "KafkaTopic");
      lockouts = Objects.requireNonNullElse(lockouts, List.of());
    }

    public static Step of(KafkaTopic resource, TopicDecision decision) {
      if (decision instanceof TopicDecision.Refuse refuse) {
        return refused(resource, refuse.reason().text() + ": " + refuse.message())
            .withApproval(refuse.pendingChange(), List.of());
      }
      if (decision instanceof TopicDecision.Create create) {
        return of(resource, CREATE, create.changes()).withWarnings(create.warnings());
      }
      if (decision instanceof TopicDecision.Update update) {
        boolean onlyAdopts =
            update.takeover() == TopicDecision.Takeover.ADOPT && update.changes().size() == 1;
        String action = onlyAdopts ? ADOPT : UPDATE;
        return of(resource, action, update.changes())
            .withApproval(null, update.losses())
            .withWarnings(update.warnings());
      }
      if (decision instanceof TopicDecision.Keep) {
        return of(resource, KEEP, List.of());
      }
      throw new IllegalStateException("Unknown decision: " + decision);
    }

    public static Step of(HasMetadata resource, String action, List<String> changes) {
      return new Step(
          resource.getKind(),
          resource.getMetadata().getNamespace() + "/" + resource.getMetadata().getName(),
          resource instanceof KafkaTopic topic ? topic.topicName() : null,
          action,
          changes,
          List.of(),
          List.of(),
          List.of(),
          null,
          null);
    }

    public static Step refused(HasMetadata resource, String refusal) {
      return of(resource, REFUSE, List.of()).withRefusal(refusal);
    }

    /** Its changes are those that are made all the same. */
    public Step withRefusal(String cause) {
      return new Step(
          kind, resource, topic, REFUSE, changes, losses, lockouts, warnings, cause, approval);
    }

    /** With the losses in words that count the records. */
    public Step withApproval(@Nullable PendingChange pending, List<String> countedLosses) {
      return new Step(
          kind,
          resource,
          topic,
          action,
          changes,
          countedLosses,
          lockouts,
          warnings,
          refusal,
          pending);
    }

    /** With changes that the planner does not know of. */
    public Step withChanges(List<String> more) {
      String next = more.isEmpty() || action.equals(CREATE) ? action : UPDATE;
      List<String> all = Stream.concat(changes.stream(), more.stream()).toList();
      return new Step(
          kind, resource, topic, next, all, losses, lockouts, warnings, refusal, approval);
    }

    public Step withLockouts(List<String> clients) {
      return new Step(
          kind, resource, topic, action, changes, losses, clients, warnings, refusal, approval);
    }

    public Step withWarning(String warning) {
      return withWarnings(List.of(warning));
    }

    public Step withWarnings(List<String> more) {
      List<String> all = Stream.concat(warnings.stream(), more.stream()).toList();
      return new Step(
          kind, resource, topic, action, changes, losses, lockouts, all, refusal, approval);
    }

    public Step pausedIf(boolean paused) {
      return paused && !changes.isEmpty()
          ? withWarning("Nothing happens until " + Annotations.PAUSED + " is removed.")
          : this;
    }
  }

  /** The clusters, topics and users, and then the deletions. */
  public List<Step> steps() {
    return Stream.of(clusters, topics, users, deletions)
        .filter(Objects::nonNull)
        .flatMap(List::stream)
        .toList();
  }

  public long count(String action) {
    return steps().stream().filter(step -> step.action().equals(action)).count();
  }
}
