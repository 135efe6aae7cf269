package dev.castellan.operator.query;

import dev.castellan.core.report.CompressedJson;
import dev.castellan.core.report.TopicResourceNames;
import dev.castellan.crds.query.KafkaQuery;
import dev.castellan.crds.query.KafkaQuerySpec;
import dev.castellan.crds.query.KafkaQueryStatus;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.lag.LagReaderFactory;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends each question to the class that answers it, and turns a failure into a sentence. */
record QueryDispatcher(
    QueryContextFactory contexts,
    TopicResourceReader resources,
    LagReaderFactory lags,
    BackupsQueryHandler backups,
    ClusterQueryHandler clusters,
    ClusterPlanQueryHandler clusterPlans,
    OffsetsQueryHandler connectors) {
  private static final Logger LOG = LoggerFactory.getLogger(QueryDispatcher.class);

  KafkaQueryStatus answer(KafkaQuery query) {
    try {
      String answer =
          CompressedJson.pack(report(query.getMetadata().getNamespace(), query.getSpec()));
      return answer.length() <= KafkaQuerySpec.MAX_PACKED
          ? new KafkaQueryStatus(answer, null)
          : new KafkaQueryStatus(
              null,
              "The answer is too large for Kubernetes to hold. Ask from a tenant's namespace, or plan fewer files.");
    } catch (QueryFailedException | ClusterUnavailableException refused) {
      return new KafkaQueryStatus(null, refused.getMessage());
    } catch (KafkaException failure) {
      return new KafkaQueryStatus(
          null,
          "Kafka did not answer the operator: "
              + KafkaResult.explain(failure)
              + " See: kubectl describe ckc");
    } catch (RuntimeException failure) {
      LOG.warn("Could not answer", failure);
      return new KafkaQueryStatus(
          null,
          "The operator failed to answer ("
              + failure.getClass().getSimpleName()
              + "). Its log has the cause.");
    }
  }

  private Object report(String namespace, KafkaQuerySpec spec) {
    Supplier<QueryContext> context = () -> contexts.open(namespace, spec.cluster());
    return switch (spec.question()) {
      case STATUS -> clusters.status(context.get());
      case REBALANCE -> clusters.rebalance(context.get());
      case DESCRIBE ->
          TopicQueryHandler.describe(context.get(), lags, required("spec.topic", spec.topic()));
      case TOP -> TopQueryHandler.top(context.get(), contexts.kafka(), spec.topic());
      case BACKUPS -> backups.list(context.get(), spec.topic());
      case ACCESS ->
          TopicAccessQueryHandler.access(
              contexts.openWithCachedMarkers(namespace, spec.cluster()),
              required("spec.topic", spec.topic()));
      case UNREADY -> TopicResourceNames.unready(resources.cached(namespace));
      case RESOURCES ->
          TopicResourceNames.declaring(
              resources.cached(namespace), required("spec.topic", spec.topic()));
      case GROUPS -> new GroupsQueryHandler(lags).answer(context.get(), spec.group());
      case USAGE -> LastUsedQueryHandler.usage(context.get());
      case UNMANAGED -> UnmanagedAndDeletedQueryHandler.unmanaged(context.get());
      case DELETED -> UnmanagedAndDeletedQueryHandler.deleted(context.get());
      case OFFSETS -> connectors.offsets(namespace, required("spec.connector", spec.connector()));
      case PLAN -> new PlanQueryHandler(contexts, namespace, spec).plan(clusterPlans);
    };
  }

  private static String required(String field, @Nullable String value) {
    if (value == null) {
      throw new QueryFailedException(field + " is missing, and this question needs it.");
    }
    return value;
  }
}
