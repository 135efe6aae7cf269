package dev.castellan.crds.restore;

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

/** Brings topics back from a backup, once. */
@JsonClassDescription("Brings topics back from a backup, once.")
@Group(Api.GROUP)
@Version(Api.VERSION)
@ShortNames("ckr")
@Categories(Api.CATEGORY)
@AdditionalPrinterColumn(name = "Cluster", jsonPath = ".status.cluster.name")
@AdditionalPrinterColumn(
    name = "Records",
    jsonPath = ".status.records",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
    name = "Percent",
    jsonPath = ".status.percent",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type=='Ready')].status")
@AdditionalPrinterColumn(
    name = "Reason",
    jsonPath = ".status.conditions[?(@.type=='Ready')].reason")
@AdditionalPrinterColumn(
    name = "Age",
    jsonPath = ".metadata.creationTimestamp",
    type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(
    name = "Message",
    jsonPath = ".status.conditions[?(@.type=='Ready')].message",
    priority = 1)
@ValidationRule(
    value = "has(self.spec)",
    message = "spec is missing. Name what to restore in spec.topics.")
public class KafkaRestore extends CustomResource<KafkaRestoreSpec, KafkaRestoreStatus>
    implements Namespaced {
  private static final long serialVersionUID = 1L;

  /** The spec; an empty one when the manifest has none. */
  public KafkaRestoreSpec spec() {
    return Objects.requireNonNullElse(getSpec(), KafkaRestoreSpec.EMPTY);
  }

  /** The status; an empty one until the operator has written it. */
  public KafkaRestoreStatus status() {
    return Objects.requireNonNullElse(getStatus(), KafkaRestoreStatus.EMPTY);
  }
}
