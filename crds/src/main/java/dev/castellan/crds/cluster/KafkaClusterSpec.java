package dev.castellan.crds.cluster;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.castellan.crds.SecretSetting;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a cluster should be. Only {@code pools} or {@code external} is required. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
@ValidationRule(
    value = "has(self.pools) != has(self.external)",
    message = "Give exactly one of spec.pools and spec.external.")
@ValidationRule(
    value = "has(self.external) == has(oldSelf.external)",
    message =
        "A cluster cannot change between spec.pools and spec.external. Create another KafkaCluster.")
@ValidationRule(
    value = "!has(self.pools) || self.pools.exists(p, p.replicas > 0 && 'controller' in p.roles)",
    message =
        "spec.pools has no controller. Give the controller role to a pool with at least one replica.")
@ValidationRule(
    value = "!has(self.pools) || self.pools.exists(p, p.replicas > 0 && 'broker' in p.roles)",
    message = "spec.pools has no broker. Give the broker role to a pool with at least one replica.")
@ValidationRule(
    value = "!has(self.pools) || self.pools.all(p, self.pools.exists_one(o, o.name == p.name))",
    message = "spec.pools has two pools of one name. Rename one of them.")
public record KafkaClusterSpec(
    @JsonPropertyDescription(
            "The Kafka version. Omitted: fixed at creation, so a new operator never upgrades Kafka unasked.")
        @Size(max = 32)
        @Nullable String version,
    @JsonPropertyDescription(
            "The metadata version, quoted, such as \"4.4\". Omitted: fixed at creation. Once it is raised, Kafka cannot be downgraded below it.")
        @Size(max = 32)
        @Nullable String metadataVersion,
    @JsonPropertyDescription(
            "The broker image. Omitted: the chart's registry and the version decide.")
        @Nullable String image,
    @JsonPropertyDescription("The groups of like nodes. Each becomes one StatefulSet.")
        @Size(max = 32)
        @Nullable List<Pool> pools,
    @JsonPropertyDescription("In place of pools: a Kafka that someone else runs.")
        @Nullable External external,
    @JsonPropertyDescription(
            "Broker settings, typed as leniently as topic settings. Those that the operator owns are refused.")
        @Size(max = 500)
        @Nullable Map<String, Object> config,
    @JsonPropertyDescription(
            "Broker settings whose values are in Secrets. A changed value restarts the nodes.")
        @Size(max = 100)
        @Nullable List<SecretSetting> configFrom,
    @JsonPropertyDescription("Log levels by logger name, applied without a restart.")
        @Size(max = 200)
        @Nullable Map<String, String> logging,
    @JsonPropertyDescription("Rack awareness. Off when omitted.") @Nullable Rack rack,
    @JsonPropertyDescription("How replicas are moved.") @Nullable Reassignment reassignment,
    @JsonPropertyDescription(
            "none: every client may do everything. acl: whatever no KafkaUser allows is denied. Default: acl once any listener authenticates.")
        @Nullable Authorization authorization,
    @JsonPropertyDescription(
            "Principals that ACLs do not bind, without User:. A certificate counts by its common name. The guard binds them. A change restarts the nodes. With spec.external it only keeps these names from tenants.")
        @Size(max = 100)
        @Nullable List<String> superUsers,
    @JsonPropertyDescription(
            "How clients connect. Default: plain, on port 9092, for this namespace and the tenants.")
        @Size(max = 16)
        @Nullable List<Listener> listeners,
    @JsonPropertyDescription("The other namespaces that may use the cluster. Omitted: none.")
        @Size(max = 100)
        @Nullable List<Tenant> tenants,
    @JsonPropertyDescription(
            "Who may read the nodes' metrics, as NetworkPolicy peers. Omitted: everyone, but on a cluster with tenants the metrics then name no topics.")
        @Size(max = 100)
        @Nullable List<NetworkPolicyPeer> metricsAllowFrom,
    @JsonPropertyDescription("How topics are kept from accidental deletion.")
        @Nullable TopicRules topics,
    @JsonPropertyDescription("How long certificates last.") @Nullable Certificates certificates,
    @JsonPropertyDescription("A continuous copy of every topic in S3. Off when omitted.")
        @Nullable Backup backup,
    @JsonPropertyDescription(
            "When pods may restart for a new operator or a renewed certificate. Omitted: at any time.")
        @Nullable MaintenanceWindow maintenanceWindow) {
  public static final KafkaClusterSpec EMPTY =
      new KafkaClusterSpec(
          null, null, null, null, null, null, null, null, null, null, null, null, null, null, null,
          null, null, null, null);

  public boolean hasTenants() {
    return tenants != null && !tenants.isEmpty();
  }

  /** A Kafka that someone else runs. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record External(
      @JsonPropertyDescription("Its addresses, as host:port, separated by commas.")
          @Required
          @Size(min = 1)
          String bootstrapServers,
      @JsonPropertyDescription("A Secret in this namespace with connection settings and PEM files.")
          @Nullable String clientSecret,
      @JsonPropertyDescription(
              "Where KafkaUsers log in, for their Secrets. Default: as the operator connects.")
          @Nullable ScramListener scramListener) {}

  /** A listener of an external Kafka that takes SCRAM passwords. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record ScramListener(
      @JsonPropertyDescription("Its addresses, as host:port, separated by commas.")
          @Required
          @Size(min = 1)
          String bootstrapServers,
      @JsonPropertyDescription("Whether connections are encrypted. Default: true.")
          @Nullable Boolean tls) {}

  /** Where racks come from. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Rack(
      @JsonPropertyDescription(
              "The node label whose value is the rack, such as topology.kubernetes.io/zone.")
          @Required
          String topologyKey) {}

  /** How replicas are moved. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Reassignment(
      @JsonPropertyDescription("Bytes per broker, per second, or none. Default: 50MiB.")
          @SchemaFrom(type = IntOrString.class)
          @Nullable String throttle) {}

  /** Who may do what. */
  public enum Authorization {
    @JsonProperty("none")
    NONE,
    @JsonProperty("acl")
    ACL
  }
}
