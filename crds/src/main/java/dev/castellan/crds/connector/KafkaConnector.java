package dev.castellan.crds.connector;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import dev.castellan.crds.Api;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.Objects;

/** A connector that a KafkaConnect runs, under the resource's name. */
@JsonClassDescription(
    "A connector that a KafkaConnect runs, under this resource's name. Deleting it keeps its offsets.")
@Group(Api.GROUP)
@Version(Api.VERSION)
@ShortNames("ckctr")
@Categories(Api.CATEGORY)
@AdditionalPrinterColumn(name = "Connect", jsonPath = ".status.connect")
@AdditionalPrinterColumn(name = "Type", jsonPath = ".status.type")
@AdditionalPrinterColumn(name = "State", jsonPath = ".status.state")
@AdditionalPrinterColumn(name = "Tasks", jsonPath = ".status.runningTasks")
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type=='Ready')].status")
@AdditionalPrinterColumn(
    name = "Reason",
    jsonPath = ".status.conditions[?(@.type=='Ready')].reason")
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = ".metadata.creationTimestamp",
    type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(name = "Class", jsonPath = ".spec.class", priority = 1)
@AdditionalPrinterColumn(
    name = "Message",
    jsonPath = ".status.conditions[?(@.type=='Ready')].message",
    priority = 1)
@ValidationRule(value = "has(self.spec)", message = "spec is missing. Give spec.class.")
public class KafkaConnector extends CustomResource<KafkaConnectorSpec, KafkaConnectorStatus>
    implements Namespaced {
  private static final long serialVersionUID = 1L;

  /** The status; an empty one until the operator has written it. */
  public KafkaConnectorStatus status() {
    return Objects.requireNonNullElse(getStatus(), KafkaConnectorStatus.EMPTY);
  }
}
