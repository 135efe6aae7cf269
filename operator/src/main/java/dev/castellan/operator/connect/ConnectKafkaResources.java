package dev.castellan.operator.connect;

import dev.castellan.core.connect.ConnectPlan;
import dev.castellan.core.connect.ConnectTopic;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Condition;
import dev.castellan.crds.Reason;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.crds.user.KafkaUserSpec;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the KafkaTopics and the KafkaUser of one KafkaConnect. Their own controllers do the rest.
 */
record ConnectKafkaResources(OwnedResourceWriter objects, ConnectPlan plan) {
  /** Returns why the workers cannot rely on their topics, if they cannot. */
  List<ReadyCondition> ensureTopics() {
    List<ReadyCondition> findings = new ArrayList<>();
    for (ConnectTopic topic : ConnectTopic.values()) {
      String name = topic.after(ConnectNames.of(plan.connect()).workers());
      KafkaTopic current = objects.get(KafkaTopic.class, name);
      KafkaTopic wanted = new KafkaTopic();
      wanted.setMetadata(objects.owner().metadata(name).build());
      wanted.setSpec(plan.topic(topic, current));
      KafkaTopic live = apply(wanted, current);
      notReady(live, live.status().conditions()).ifPresent(findings::add);
    }
    return findings;
  }

  KafkaUser ensureUser(KafkaUserSpec.Authentication login, String listener) {
    KafkaUser wanted = new KafkaUser();
    wanted.setMetadata(objects.owner().metadata(userName()).build());
    wanted.setSpec(plan.user(login, listener));
    return apply(wanted, objects.get(KafkaUser.class, userName()));
  }

  /** For when no worker logs in any more. */
  void removeUser() {
    objects
        .findOwn(KafkaUser.class, userName())
        .ifPresent(user -> objects.client().resource(user).delete());
  }

  /** What the KafkaConnect's status should pass on of one of its resources. */
  static Optional<ReadyCondition> notReady(
      HasMetadata resource, @Nullable List<Condition> conditions) {
    String what = resource.getKind() + " " + resource.getMetadata().getName();
    Condition ready =
        Condition.find(conditions, Condition.READY)
            .filter(
                found ->
                    Objects.equals(
                        found.observedGeneration(), resource.getMetadata().getGeneration()))
            .orElse(null);
    if (ready == null) {
      return Optional.of(new ReadyCondition(Reason.UPDATING, "Waiting for the " + what + "."));
    }
    if (ready.holds() && !resource.isMarkedForDeletion()) {
      return Optional.empty();
    }
    Reason reason =
        Stream.of(Reason.values())
            .filter(
                known -> known.text().equals(ready.reason()) && known.kind() != Reason.Kind.READY)
            .findFirst()
            .orElse(Reason.UPDATING);
    return Optional.of(
        new ReadyCondition(reason, "The " + what + " is not ready: " + ready.message()));
  }

  /** One that is being deleted is made again once it has gone. */
  private <T extends HasMetadata> T apply(T wanted, @Nullable T current) {
    return current != null && current.isMarkedForDeletion()
        ? current
        : objects.apply(wanted, current);
  }

  private String userName() {
    return ConnectNames.of(plan.connect()).workers();
  }
}
