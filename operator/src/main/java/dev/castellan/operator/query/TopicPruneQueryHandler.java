package dev.castellan.operator.query;

import dev.castellan.core.approval.RecordCount;
import dev.castellan.core.deletion.DeletionRequest;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.model.TopicState;
import dev.castellan.core.report.PlanReport.Step;
import dev.castellan.core.report.TopicReport.Deletion;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kafka.RecordCounter;
import dev.castellan.operator.kafka.TopicReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Says what deleting some of one cluster's KafkaTopics together would do. */
final class TopicPruneQueryHandler {
  /** Naming a topic's clients costs calls. */
  private static final int MOST_WITH_CLIENTS = 200;

  private TopicPruneQueryHandler() {}

  static List<Step> delete(QueryContext context, List<KafkaTopic> resources) {
    Map<String, TopicState> topics =
        read(context, resources.stream().map(KafkaTopic::topicName).filter(context::sees).toList());
    List<KafkaTopic> owners = new ArrayList<>();
    List<Step> steps = new ArrayList<>();
    for (KafkaTopic resource : resources) {
      TopicState topic = topics.get(resource.topicName());
      if (topic != null && topic.id().equals(resource.status().topicId())) {
        owners.add(resource);
      } else {
        steps.add(withoutTopic(resource));
      }
    }
    if (!owners.isEmpty()) {
      steps.addAll(ofOwners(context, owners, topics));
    }
    return steps;
  }

  static Step withoutTopic(KafkaTopic resource) {
    return Step.of(resource, Step.DELETE, List.of("It owns no topic, so Kafka stays as it is."));
  }

  private static List<Step> ofOwners(
      QueryContext context, List<KafkaTopic> resources, Map<String, TopicState> topics) {
    Map<String, RecordCount> counts = new RecordCounter(context.admin()).count(topics.values());
    List<String> checked =
        resources.stream().limit(MOST_WITH_CLIENTS).map(KafkaTopic::topicName).toList();
    Set<String> neverWritten = new HashSet<>(counts.keySet());
    neverWritten.removeIf(
        name -> {
          RecordCount count = Objects.requireNonNull(counts.get(name));
          return !count.known() || count.written() > 0;
        });
    TopicClientsReader clients = TopicClientsReader.read(context, checked, neverWritten);
    DeletionDryRun run = new DeletionDryRun(context);
    List<DeletionRequest> requests =
        resources.stream()
            .map(one -> run.request(one, count(counts, one.topicName()).mayHoldRecords()))
            .toList();
    boolean held = run.areHeld(requests, least -> atLeastStay(context, least, topics.keySet()));
    List<String> gaps = context.gaps().stream().map(gap -> "Not known: " + gap).toList();

    List<Step> steps = new ArrayList<>();
    for (DeletionRequest request : requests) {
      TopicState topic = Objects.requireNonNull(topics.get(request.topicName()));
      boolean withClients = steps.size() < MOST_WITH_CLIENTS;
      Deletion deletion = run.outcome(request, topic, withClients ? clients : null, held);
      Step step = Step.of(request.resource(), Step.DELETE, List.of(deletion.outcome()));
      RecordCount count = count(counts, topic.name());
      if (deletion.discards()) {
        step =
            step.withApproval(null, count.mayHoldRecords() ? List.of(loss(count)) : List.of())
                .withWarnings(
                    withClients ? gaps : List.of("Not known: who uses it. See: plan --delete"));
      }
      steps.add(step);
    }
    return steps;
  }

  private static RecordCount count(Map<String, RecordCount> counts, String topic) {
    return counts.getOrDefault(topic, RecordCount.UNKNOWN);
  }

  private static String loss(RecordCount count) {
    return count.known()
        ? String.format(
            Locale.ROOT, "up to %,d record%s.", count.held(), count.held() == 1 ? "" : "s")
        : "all of its records, which could not be counted.";
  }

  private static boolean atLeastStay(QueryContext context, long least, Set<String> deleted) {
    List<String> others =
        context.markers().all(Marker.Owner.class).stream()
            .map(Marker.Owner::topic)
            .filter(name -> !deleted.contains(name) && context.owner(name) != null)
            .toList();
    return new RecordCounter(context.admin())
        .atLeastHoldRecords(least, others, batch -> read(context, batch).values());
  }

  private static Map<String, TopicState> read(QueryContext context, Collection<String> names) {
    return new TopicReader(context.admin()).read(Set.copyOf(names), Set.of()).topics();
  }
}
