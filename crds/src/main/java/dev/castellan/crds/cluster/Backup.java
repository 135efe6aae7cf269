package dev.castellan.crds.cluster;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A continuous copy of the cluster's topics in S3. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record Backup(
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
            "How far back a restore can go. Default: 30d. Shortening it needs approval.")
        @Size(max = 32)
        @Nullable String retention,
    @JsonPropertyDescription(
            "How far behind the backup may be before BackedUp is False. Default: 1m.")
        @Size(max = 32)
        @Nullable String maxLag,
    @JsonPropertyDescription("Globs of the topics that are not backed up.") @Size(max = 100)
        @Nullable List<String> exclude,
    @JsonPropertyDescription("The number of pods that share the partitions. Default: 1.")
        @Min(1)
        @Max(100)
        @Nullable Integer workers,
    @JsonPropertyDescription(
            "The resources of the container named backup. Default: a request of 100m CPU, and 512Mi as request and limit.")
        @Nullable ResourceRequirements resources,
    @JsonPropertyDescription(
            "A PodTemplateSpec, merged over the operator's. The value {$patch: delete} removes a field.")
        @Nullable Map<String, Object> podTemplate)
    implements BackupAccess {}
