package dev.castellan.cli.kube;

import dev.castellan.cli.terminal.CommandException;
import dev.castellan.core.report.BackupReport;
import dev.castellan.core.report.CompressedJson;
import dev.castellan.core.report.OffsetsReport;
import dev.castellan.core.report.TopicReport;
import dev.castellan.core.settings.Durations;
import dev.castellan.crds.query.KafkaQuery;
import dev.castellan.crds.query.KafkaQuerySpec;
import dev.castellan.crds.query.KafkaQuerySpec.Question;
import dev.castellan.crds.query.KafkaQueryStatus;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Puts questions to the operator, each through a KafkaQuery that is removed afterwards. */
public final class QueryClient {
  /** A person is waiting, so an answer should not lie unseen. */
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(150);

  private final KubernetesClient client;
  private final ConditionWaiter waiting;
  private final Duration timeout;

  public QueryClient(KubernetesClient client, ConditionWaiter waiting, Duration timeout) {
    this.client = client;
    this.waiting = waiting;
    this.timeout = timeout;
  }

  public <R> R ask(ClusterTarget target, Question question, Class<R> answer) {
    return ask(target.namespace(), KafkaQuerySpec.about(target.cluster(), question, null), answer);
  }

  public TopicReport describe(ClusterTarget target, String topic) {
    return ask(
        target.namespace(),
        KafkaQuerySpec.about(target.cluster(), Question.DESCRIBE, topic),
        TopicReport.class);
  }

  /**
   * @param topic null for all
   */
  public BackupReport backups(ClusterTarget target, @Nullable String topic) {
    return ask(
        target.namespace(),
        KafkaQuerySpec.about(target.cluster(), Question.BACKUPS, topic),
        BackupReport.class);
  }

  public OffsetsReport offsets(String namespace, String connector) {
    return ask(namespace, KafkaQuerySpec.offsets(connector), OffsetsReport.class);
  }

  public <R> R ask(String namespace, KafkaQuerySpec question, Class<R> answer) {
    KafkaQuery query = new KafkaQuery();
    query.setMetadata(
        new ObjectMetaBuilder()
            .withNamespace(namespace)
            .withName("plugin-" + UUID.randomUUID())
            .build());
    query.setSpec(question);
    var resource = client.resource(query);
    resource.create();
    try {
      KafkaQueryStatus status =
          waiting
              .until(
                  timeout,
                  LONGEST_PAUSE,
                  progress -> {
                    progress.show("Waiting for the operator");
                    return Optional.ofNullable(resource.get())
                        .map(KafkaQuery::status)
                        .filter(KafkaQueryStatus::answered);
                  })
              .orElseThrow(
                  () ->
                      new CommandException(
                          "The operator did not answer within %s. Check that it runs and watches the namespace %s, or raise --timeout."
                              .formatted(Durations.format(timeout), namespace)));
      if (status.answer() == null) {
        throw new CommandException(String.valueOf(status.error()));
      }
      return CompressedJson.unpack(status.answer(), answer);
    } finally {
      remove(query);
    }
  }

  private void remove(KafkaQuery query) {
    try {
      client.resource(query).delete();
    } catch (KubernetesClientException leftToTheOperator) {
      // The operator removes old queries, so failing here would only hide the answer.
    }
  }
}
