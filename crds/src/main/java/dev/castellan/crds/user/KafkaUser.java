package dev.castellan.crds.user;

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

/** A client of Kafka: its credentials, permissions and quotas. */
@JsonClassDescription("A client of Kafka: its credentials, permissions and quotas.")
@Group(Api.GROUP)
@Version(Api.VERSION)
@ShortNames("cku")
@Categories(Api.CATEGORY)
@AdditionalPrinterColumn(name = "Cluster", jsonPath = ".status.cluster.name")
@AdditionalPrinterColumn(name = "Principal", jsonPath = ".status.principal")
@AdditionalPrinterColumn(name = "Authentication", jsonPath = ".spec.authentication")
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
        "(has(self.spec) && has(self.spec.principalName) ? self.spec.principalName : '') "
            + "== (has(oldSelf.spec) && has(oldSelf.spec.principalName) ? "
            + "oldSelf.spec.principalName : '')",
    message = "spec.principalName cannot change. Create another KafkaUser.")
public class KafkaUser extends CustomResource<KafkaUserSpec, KafkaUserStatus>
    implements Namespaced {
  private static final long serialVersionUID = 1L;

  /** The spec; an empty one when the manifest has none. */
  public KafkaUserSpec spec() {
    return Objects.requireNonNullElse(getSpec(), KafkaUserSpec.EMPTY);
  }

  /** The status; an empty one until the operator has written it. */
  public KafkaUserStatus status() {
    return Objects.requireNonNullElse(getStatus(), KafkaUserStatus.EMPTY);
  }
}
