package dev.castellan.cli.kube;

import dev.castellan.cli.terminal.CommandException;
import dev.castellan.core.report.UnreadyTopics;
import dev.castellan.crds.query.KafkaQuerySpec;
import dev.castellan.crds.query.KafkaQuerySpec.Question;
import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the KafkaTopics that are not Ready, without listing ten thousand that are. */
public record UnreadyTopicReader(KubernetesClient client, QueryClient questions) {
  private static final long MOST_LISTED = 500;

  /** Every one of the namespace that is not Ready, and perhaps others. */
  public List<KafkaTopic> candidates(String namespace) {
    var topics = client.resources(KafkaTopic.class).inNamespace(namespace);
    var page = topics.list(new ListOptionsBuilder().withLimit(MOST_LISTED).build());
    String next = page.getMetadata() == null ? null : page.getMetadata().getContinue();
    if (next == null || next.isEmpty()) {
      return page.getItems();
    }
    return names(namespace)
        .map(
            names ->
                names.stream()
                    .flatMap(name -> Stream.ofNullable(topics.withName(name).get()))
                    .toList())
        .orElseGet(() -> topics.list().getItems());
  }

  /** Empty if the operator does not name them all. */
  private Optional<List<String>> names(String namespace) {
    try {
      UnreadyTopics unready =
          questions.ask(
              namespace, KafkaQuerySpec.about(null, Question.UNREADY, null), UnreadyTopics.class);
      return Optional.of(unready.names()).filter(names -> names.size() == unready.count());
    } catch (CommandException | KubernetesClientException noAnswer) {
      return Optional.empty();
    }
  }
}
