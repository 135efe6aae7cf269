package dev.castellan.operator.query;

import dev.castellan.core.report.Packed;
import dev.castellan.core.report.PlanReport;
import dev.castellan.crds.query.KafkaQuery;
import dev.castellan.crds.query.KafkaQuerySpec;
import dev.castellan.crds.query.KafkaQueryStatus;
import dev.castellan.operator.kafka.Answer;
import dev.castellan.operator.kafka.connect.ClusterUnavailableException;
import dev.castellan.operator.kafka.connect.KafkaConnections;
import dev.castellan.operator.kafka.reassign.Reassignments;
import dev.castellan.operator.kube.Kube;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends each question to the class that answers it, and turns a failure into a sentence. */
record Questions(Kube kube, KafkaConnections kafka, Reassignments reassignments) {
  private static final Logger LOG = LoggerFactory.getLogger(Questions.class);

  KafkaQueryStatus answer(KafkaQuery query) {
    try {
      String answer = Packed.pack(report(query.getMetadata().getNamespace(), query.getSpec()));
      return answer.length() <= KafkaQuerySpec.MAX_PACKED
          ? new KafkaQueryStatus(answer, null)
          : new KafkaQueryStatus(
              null,
              "The answer is too large for Kubernetes to hold. Ask from a tenant's namespace, or plan fewer files.");
    } catch (UnanswerableException | ClusterUnavailableException refused) {
      return new KafkaQueryStatus(null, refused.getMessage());
    } catch (KafkaException failure) {
      return new KafkaQueryStatus(
          null,
          "Kafka did not answer the operator: "
              + Answer.explain(failure)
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
    Supplier<Inquiry> inquiry = () -> Inquiry.open(kube, kafka, namespace, spec.cluster());
    return switch (spec.question()) {
      case STATUS -> ClusterAnswers.status(inquiry.get());
      case REBALANCE -> ClusterAnswers.rebalance(inquiry.get(), reassignments);
      case DESCRIBE -> TopicAnswer.describe(inquiry.get(), required("spec.topic", spec.topic()));
      case USAGE -> UsageAnswer.usage(inquiry.get());
      case UNMANAGED -> ListAnswers.unmanaged(inquiry.get());
      case DELETED -> ListAnswers.deleted(inquiry.get());
      case PLAN ->
          new PlanReport(
              PlanAnswer.plan(kube, kafka, namespace, required("spec.manifests", spec.manifests())),
              spec.clusterManifests() == null
                  ? List.of()
                  : new ClusterPlanAnswer(kube, kafka).plan(namespace, spec.clusterManifests()));
    };
  }

  private static String required(String field, @Nullable String value) {
    if (value == null) {
      throw new UnanswerableException(field + " is missing, and this question needs it.");
    }
    return value;
  }
}
