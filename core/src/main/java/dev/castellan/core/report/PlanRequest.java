package dev.castellan.core.report;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.crds.user.KafkaUserSpec;
import io.fabric8.kubernetes.api.model.LabelSelector;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a namespace's plan is to cover besides its KafkaTopics and KafkaClusters.
 *
 * @param sharedTopics other namespaces' manifests for the topics that the users name
 * @param prune null unless the plan is to show deletions
 */
public record PlanRequest(List<User> users, List<SharedTopic> sharedTopics, @Nullable Prune prune) {
  public static final PlanRequest NONE = new PlanRequest(List.of(), List.of(), null);

  public PlanRequest {
    users = List.copyOf(Objects.requireNonNullElse(users, List.of()));
    sharedTopics = List.copyOf(Objects.requireNonNullElse(sharedTopics, List.of()));
  }

  /** The parts of a KafkaUser's manifest that a plan depends on. */
  public record User(TopicProposal.@Nullable Metadata metadata, @Nullable KafkaUserSpec spec) {
    public static User of(KafkaUser user) {
      return new User(TopicProposal.Metadata.of(user), user.getSpec());
    }

    /** The resource as it would be applied. Throws IllegalArgumentException if it has no name. */
    public KafkaUser in(String namespace) {
      KafkaUser user = new KafkaUser();
      user.setMetadata(TopicProposal.Metadata.in(namespace, metadata));
      user.setSpec(spec);
      return user;
    }
  }

  /** A KafkaTopic whose spec.sharedWith may change in the same plan. */
  public record SharedTopic(String namespace, TopicProposal topic) {
    public KafkaTopic resource() {
      return topic.in(namespace);
    }
  }

  /**
   * The resources that the selector matches go, unless a manifest has them.
   *
   * @param unplanned the manifests of the kinds that are not planned, as Kind/name
   */
  public record Prune(LabelSelector selector, Set<String> unplanned) {
    public Prune {
      Objects.requireNonNull(selector);
      unplanned = Set.copyOf(Objects.requireNonNullElse(unplanned, Set.of()));
    }
  }
}
