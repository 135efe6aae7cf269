package dev.castellan.cli.kube;

import dev.castellan.cli.terminal.CommandException;
import dev.castellan.core.report.TopicResourceNames;
import dev.castellan.crds.query.KafkaQuerySpec;
import dev.castellan.crds.query.KafkaQuerySpec.Question;
import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a few of a namespace's KafkaTopics without listing ten thousand. Where there are many, the
 * operator names them from its cache.
 */
public record TopicResourceFinder(
    KubernetesClient client, ConditionWaiter waiting, String namespace) {
  private static final long MOST_LISTED = 500;
  private static final int READS_AT_ONCE = 8;

  /** Beyond this, listing every KafkaTopic is the quicker way. */
  private static final Duration OPERATOR_TIMEOUT = Duration.ofSeconds(3);

  /** Every one that is not Ready, and perhaps others. */
  public List<KafkaTopic> unreadyCandidates() {
    return candidates(KafkaQuerySpec.about(null, Question.UNREADY, null));
  }

  /** Every one whose topic has this name in Kafka, and perhaps others. */
  List<KafkaTopic> candidatesFor(String topicName) {
    return candidates(KafkaQuerySpec.about(null, Question.RESOURCES, topicName));
  }

  @Nullable KafkaTopic get(String name) {
    return client.resources(KafkaTopic.class).inNamespace(namespace).withName(name).get();
  }

  private List<KafkaTopic> candidates(KafkaQuerySpec question) {
    var topics = client.resources(KafkaTopic.class).inNamespace(namespace);
    var page = topics.list(new ListOptionsBuilder().withLimit(MOST_LISTED).build());
    String next = page.getMetadata() == null ? null : page.getMetadata().getContinue();
    if (next == null || next.isEmpty()) {
      return page.getItems();
    }
    return names(question).map(this::getAll).orElseGet(() -> topics.list().getItems());
  }

  /** Empty if the operator does not name them all. */
  private Optional<List<String>> names(KafkaQuerySpec question) {
    try {
      TopicResourceNames found =
          new QueryClient(client, waiting, OPERATOR_TIMEOUT)
              .ask(namespace, question, TopicResourceNames.class);
      return Optional.of(found.names()).filter(names -> names.size() == found.count());
    } catch (CommandException | KubernetesClientException noAnswer) {
      return Optional.empty();
    }
  }

  private List<KafkaTopic> getAll(List<String> names) {
    ExecutorService threads = Executors.newFixedThreadPool(READS_AT_ONCE);
    try {
      List<CompletableFuture<Stream<KafkaTopic>>> reads =
          names.stream()
              .map(
                  name ->
                      CompletableFuture.supplyAsync(() -> Stream.ofNullable(get(name)), threads))
              .toList();
      return reads.stream().flatMap(CompletableFuture::join).toList();
    } catch (CompletionException failure) {
      throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
    } finally {
      threads.shutdownNow();
    }
  }
}
