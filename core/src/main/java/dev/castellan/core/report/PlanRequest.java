package dev.castellan.core.report;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.Grant;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.crds.user.KafkaUserSpec;
import io.fabric8.kubernetes.api.model.LabelSelector;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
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

  /** How many ACLs its users ask for. */
  public long aclCount() {
    return users.stream()
        .flatMap(User::grants)
        .mapToLong(grant -> Objects.requireNonNullElse(grant.allow(), List.of()).size())
        .sum();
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
      TopicProposal.Metadata.checkLength(user.spec().principalName());
      grants()
          .flatMap(grant -> Stream.of(grant.topic(), grant.group(), grant.transactionalId()))
          .forEach(TopicProposal.Metadata::checkLength);
      return user;
    }

    private Stream<Grant> grants() {
      return spec == null || spec.access() == null
          ? Stream.empty()
          : spec.access().stream().filter(Objects::nonNull);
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
