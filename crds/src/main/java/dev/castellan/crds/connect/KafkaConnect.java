package dev.castellan.crds.connect;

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

/** A group of Kafka Connect workers, which run KafkaConnectors. */
@JsonClassDescription("A group of Kafka Connect workers, which run KafkaConnectors.")
@Group(Api.GROUP)
@Version(Api.VERSION)
@ShortNames("ckconnect")
@Categories(Api.CATEGORY)
@AdditionalPrinterColumn(name = "Cluster", jsonPath = ".status.cluster.name")
@AdditionalPrinterColumn(
    name = "Workers",
    jsonPath = ".status.readyReplicas",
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
    value =
        "size(self.metadata.name) <= 44 && self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')",
    message =
        "metadata.name goes into the names of Services and pods. Use up to 44 lower-case letters, digits and '-', and start with a letter.")
@ValidationRule(
    value =
        "(has(self.spec) && has(self.spec.offsetStorageTopic) ? self.spec.offsetStorageTopic : '') "
            + "== (has(oldSelf.spec) && has(oldSelf.spec.offsetStorageTopic) ? "
            + "oldSelf.spec.offsetStorageTopic : '')",
    message =
        "spec.offsetStorageTopic cannot change, since source connectors would start over. Create another KafkaConnect.")
public class KafkaConnect extends CustomResource<KafkaConnectSpec, KafkaConnectStatus>
    implements Namespaced {
  private static final long serialVersionUID = 1L;

  /** The spec; an empty one when the manifest has none. */
  public KafkaConnectSpec spec() {
    return Objects.requireNonNullElse(getSpec(), KafkaConnectSpec.EMPTY);
  }

  /** The status; an empty one until the operator has written it. */
  public KafkaConnectStatus status() {
    return Objects.requireNonNullElse(getStatus(), KafkaConnectStatus.EMPTY);
  }
}
