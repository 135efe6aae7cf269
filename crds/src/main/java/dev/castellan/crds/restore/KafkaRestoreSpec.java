package dev.castellan.crds.restore;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.castellan.crds.ClusterRef;
import dev.castellan.crds.cluster.BackupAccess;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What to bring back, from where, and to which time. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
@ValidationRule(
    value =
        "has(self.cluster) == has(oldSelf.cluster) && (!has(self.cluster) || self.cluster == oldSelf.cluster)",
    message = "spec.cluster cannot change. Create another KafkaRestore.")
@ValidationRule(
    value =
        "has(self.topics) == has(oldSelf.topics) && (!has(self.topics) || self.topics == oldSelf.topics)",
    message = "spec.topics cannot change. Create another KafkaRestore.")
@ValidationRule(
    value =
        "has(self.until) == has(oldSelf.until) && (!has(self.until) || self.until == oldSelf.until)",
    message = "spec.until cannot change. Create another KafkaRestore.")
@ValidationRule(
    value =
        "has(self.groups) == has(oldSelf.groups) && (!has(self.groups) || self.groups == oldSelf.groups)",
    message = "spec.groups cannot change. Create another KafkaRestore.")
@ValidationRule(
    value =
        "has(self.sourceClusterId) == has(oldSelf.sourceClusterId) && (!has(self.sourceClusterId) || self.sourceClusterId == oldSelf.sourceClusterId)",
    message = "spec.sourceClusterId cannot change. Create another KafkaRestore.")
public record KafkaRestoreSpec(
    @JsonPropertyDescription(
            "The KafkaCluster that gets the records. Default: the only one in this namespace.")
        @Nullable ClusterRef cluster,
    @JsonPropertyDescription(
            "The backup to read. Omitted: that cluster's own. Tenants cannot set it.")
        @Nullable Source source,
    @JsonPropertyDescription(
            "The id of the cluster whose backup is read, as kubectl castellan backups lists it. Needed only if several fit.")
        @Size(min = 1, max = 64)
        @Nullable String sourceClusterId,
    @JsonPropertyDescription("The topics to restore.") @Required @Size(min = 1, max = 1000)
        List<Topic> topics,
    @JsonPropertyDescription(
            "The time to restore to, such as 2030-01-01T12:00:00Z. Omitted: everything.")
        @Size(max = 64)
        @Nullable String until,
    @JsonPropertyDescription(
            "Whether the groups' committed offsets are restored too. Default: true.")
        @Nullable Boolean groups) {
  public static final KafkaRestoreSpec EMPTY =
      new KafkaRestoreSpec(null, null, null, List.of(), null, null);

  /** A backup other than the cluster's own. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Source(
      @JsonPropertyDescription("The bucket, and a prefix in it if any: s3://bucket/prefix.")
          @Required
          @Size(min = 1, max = 512)
          String destination,
      @JsonPropertyDescription("The URL of the S3 server. Omitted: Amazon's.") @Size(max = 512)
          @Nullable String endpoint,
      @JsonPropertyDescription(
              "The bucket's region. Omitted: looked up at Amazon, and us-east-1 elsewhere.")
          @Size(max = 64)
          @Nullable String region,
      @JsonPropertyDescription(
              "A Secret in this namespace whose ca.crt signs the S3 server's certificate.")
          @Size(max = 253)
          @Nullable String caSecret,
      @JsonPropertyDescription(
              "A Secret in this namespace with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Omitted: the AWS SDK's default chain.")
          @Size(max = 253)
          @Nullable String credentialsSecret,
      @JsonPropertyDescription(
              "The resources of the container named backup. Default: a request of 100m CPU, and 512Mi as request and limit.")
          @Nullable ResourceRequirements resources,
      @JsonPropertyDescription(
              "A PodTemplateSpec, merged over the operator's. The value {$patch: delete} removes a field.")
          @Nullable Map<String, Object> podTemplate)
      implements BackupAccess {}

  /** One topic, or all that match a glob. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Topic(
      @JsonPropertyDescription(
              "Its name in the backup, or a glob. A glob brings back no deleted topic.")
          @Required
          @Size(min = 1, max = 249)
          String name,
      @JsonPropertyDescription("The name to restore it under. Omitted: its own.")
          @Size(min = 1, max = 249)
          @Nullable String as,
      @JsonPropertyDescription(
              "Chooses among topics that had the same name, as kubectl castellan backups lists them.")
          @Size(min = 1, max = 64)
          @Nullable String topicId) {}
}
