package dev.castellan.crds.cluster;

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

/**
 * An Apache Kafka cluster that Castellan runs, or an external one whose topics and users it
 * manages.
 */
@JsonClassDescription(
    "An Apache Kafka cluster that Castellan runs, or an external one whose topics and users it manages.")
@Group(Api.GROUP)
@Version(Api.VERSION)
@ShortNames("ckc")
@Categories(Api.CATEGORY)
@AdditionalPrinterColumn(name = "Version", jsonPath = ".status.version")
@AdditionalPrinterColumn(
    name = "Controller",
    jsonPath = ".status.activeController",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
    name = "Topics",
    jsonPath = ".status.topics.managed",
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
    message =
        "spec is missing. Give spec.pools, or spec.external for a Kafka that someone else runs.")
@ValidationRule(
    value = "self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$')",
    message =
        "metadata.name becomes part of Service names, so it must start with a letter and "
            + "hold only lower-case letters, digits and '-'. Choose another name.")
@ValidationRule(
    value =
        "!has(self.spec) || !has(self.spec.pools) || self.spec.pools.all(p, size(self.metadata.name) + size(p.name) <= 51)",
    message =
        "metadata.name and a name in spec.pools are too long: together they name a "
            + "StatefulSet, which may have 52 characters. Shorten one of them.")
public class KafkaCluster extends CustomResource<KafkaClusterSpec, KafkaClusterStatus>
    implements Namespaced {
  private static final long serialVersionUID = 1L;

  /** The spec; an empty one when the manifest has none. */
  public KafkaClusterSpec spec() {
    return Objects.requireNonNullElse(getSpec(), KafkaClusterSpec.EMPTY);
  }

  /** The status; an empty one until the operator has written it. */
  public KafkaClusterStatus status() {
    return Objects.requireNonNullElse(getStatus(), KafkaClusterStatus.EMPTY);
  }
}
