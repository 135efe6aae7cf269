package dev.castellan.crds.topic;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Api;
import dev.castellan.crds.ClusterRef;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Singular;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A Kafka topic, kept as its spec declares it. */
@JsonClassDescription("A Kafka topic, kept as its spec declares it.")
@Group(Api.GROUP)
@Version(Api.VERSION)
// Left to the client, the plural is worked out again for every instance.
@Plural("kafkatopics")
@Singular("kafkatopic")
@ShortNames("ckt")
@Categories(Api.CATEGORY)
@AdditionalPrinterColumn(name = "Cluster", jsonPath = ".status.cluster.name")
@AdditionalPrinterColumn(
    name = "Partitions",
    jsonPath = ".status.partitions",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
    name = "Replication factor",
    jsonPath = ".status.replicationFactor",
    type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
    name = "Under-replicated",
    jsonPath = ".status.underReplicatedPartitions",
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
        "(has(self.spec) && has(self.spec.topicName) ? self.spec.topicName : "
            + "self.metadata.name) == (has(oldSelf.spec) && has(oldSelf.spec.topicName) ? "
            + "oldSelf.spec.topicName : oldSelf.metadata.name)",
    message =
        "spec.topicName cannot change, because Kafka cannot rename a topic. Create another KafkaTopic.")
@ValidationRule(
    value = "(has(self.spec) && has(self.spec.topicName)) || size(self.metadata.name) <= 249",
    message =
        "metadata.name is longer than the 249 characters that Kafka allows a topic. Set a shorter spec.topicName.")
public class KafkaTopic extends CustomResource<KafkaTopicSpec, KafkaTopicStatus>
    implements Namespaced {
  private static final long serialVersionUID = 1L;

  /** The topic's name in Kafka. */
  public String topicName() {
    return Objects.requireNonNullElse(spec().topicName(), getMetadata().getName());
  }

  /** The cluster that has its topic, whatever the spec says since; until then, the one it names. */
  public @Nullable ClusterRef clusterRef() {
    boolean bound = status().topicId() != null && status().cluster() != null;
    return bound || spec().cluster() == null ? status().cluster() : spec().cluster();
  }

  /** Whether it exists only to ask for a purge or the end of a tombstone, and so claims no name. */
  public boolean onlyRequests() {
    return Annotations.isTrue(this, Annotations.PAUSED)
        && (Annotations.get(this, Annotations.PURGE_CLOSED) != null
            || Annotations.get(this, Annotations.ERASE_BACKUP) != null
            || Annotations.get(this, Annotations.LIFT_TOMBSTONE) != null);
  }

  /** The spec; an empty one when the manifest has none. */
  public KafkaTopicSpec spec() {
    return Objects.requireNonNullElse(getSpec(), KafkaTopicSpec.EMPTY);
  }

  /** The status; an empty one until the operator has written it. */
  public KafkaTopicStatus status() {
    return Objects.requireNonNullElse(getStatus(), KafkaTopicStatus.EMPTY);
  }
}
