package dev.castellan.operator.query;

import dev.castellan.core.report.CompressedJson;
import dev.castellan.core.report.PlanReport;
import dev.castellan.crds.query.KafkaQuery;
import dev.castellan.crds.query.KafkaQuerySpec;
import dev.castellan.crds.query.KafkaQueryStatus;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import dev.castellan.operator.kafka.reassignment.ReplicaMover;
import dev.castellan.operator.kubernetes.Kube;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends each question to the class that answers it, and turns a failure into a sentence. */
record QueryDispatcher(Kube kube, KafkaConnections kafka, ReplicaMover reassignments) {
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
    Supplier<QueryContext> context =
        () -> QueryContext.open(kube, kafka, namespace, spec.cluster());
    return switch (spec.question()) {
      case STATUS -> ClusterQueryHandler.status(context.get());
      case REBALANCE -> ClusterQueryHandler.rebalance(context.get(), reassignments);
      case DESCRIBE ->
          TopicQueryHandler.describe(context.get(), required("spec.topic", spec.topic()));
      case USAGE -> UsageQueryHandler.usage(context.get());
      case UNMANAGED -> TopicListQueryHandler.unmanaged(context.get());
      case DELETED -> TopicListQueryHandler.deleted(context.get());
      case PLAN ->
          new PlanReport(
              TopicPlanQueryHandler.plan(
                  kube, kafka, namespace, required("spec.manifests", spec.manifests())),
              spec.clusterManifests() == null
                  ? List.of()
                  : new ClusterPlanQueryHandler(kube, kafka)
                      .plan(namespace, spec.clusterManifests()));
    };
  }

  private static String required(String field, @Nullable String value) {
    if (value == null) {
      throw new QueryFailedException(field + " is missing, and this question needs it.");
    }
    return value;
  }
}
