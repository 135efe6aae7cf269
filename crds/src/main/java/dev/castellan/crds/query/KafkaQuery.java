package dev.castellan.crds.query;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import dev.castellan.crds.Api;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.Objects;

/** A question about a cluster, answered once. It never changes anything in Kafka. */
@JsonClassDescription(
    "A question that kubectl castellan asks the operator. It changes nothing in Kafka, sees only what its namespace may use, and is removed after ten minutes.")
@Group(Api.GROUP)
@Version(Api.VERSION)
@Plural("kafkaqueries")
@AdditionalPrinterColumn(name = "Cluster", jsonPath = ".spec.cluster.name")
@AdditionalPrinterColumn(name = "Question", jsonPath = ".spec.question")
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = ".metadata.creationTimestamp",
    type = AdditionalPrinterColumn.Type.DATE)
@ValidationRule(value = "has(self.spec)", message = "spec is missing. Give spec.question.")
public class KafkaQuery extends CustomResource<KafkaQuerySpec, KafkaQueryStatus>
    implements Namespaced {
  private static final long serialVersionUID = 1L;

  /** The status; an empty one until the operator has written it. */
  public KafkaQueryStatus status() {
    return Objects.requireNonNullElse(getStatus(), KafkaQueryStatus.EMPTY);
  }
}
