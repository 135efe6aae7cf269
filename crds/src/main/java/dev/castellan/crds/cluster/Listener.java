package dev.castellan.crds.cluster;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A port for clients. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@JsonIgnoreProperties(ignoreUnknown = true)
public record Listener(
    @JsonPropertyDescription("The listener's name.")
        @Required
        @Size(max = 15)
        @Pattern("^[a-z]([-a-z0-9]*[a-z0-9])?$")
        String name,
    @JsonPropertyDescription("Its port, on the pods and on the Service CLUSTER-bootstrap.")
        @Required
        @Min(1024)
        @Max(65535)
        int port,
    @JsonPropertyDescription("internal (default), nodeport or loadbalancer.") @Nullable Type type,
    @JsonPropertyDescription(
            "Whether connections are encrypted. Required unless the type is internal; there the default is false, but true for mtls.")
        @Nullable Boolean tls,
    @JsonPropertyDescription(
            "none, scram-sha-512 or mtls. Required unless the type is internal; there the default is none.")
        @Nullable Authentication authentication,
    @JsonPropertyDescription(
            "A Secret with tls.crt and tls.key to serve in place of the operator's certificate.")
        @Nullable String certificateSecret,
    @JsonPropertyDescription(
            "A Secret whose ca.crt signs client certificates that mtls accepts besides KafkaUsers'.")
        @Nullable String clientCaSecret,
    @JsonPropertyDescription(
            "The host that clients are told to use; {nodeId} stands for the broker's id.")
        @Nullable String advertisedHost,
    @JsonPropertyDescription(
            "Annotations for the Services of a nodeport or loadbalancer listener. {nodeId} "
                + "stands for the broker's id, or for \"bootstrap\".")
        @Nullable Map<String, String> serviceAnnotations,
    @JsonPropertyDescription(
            "The host for clients' bootstrap.servers, in place of the Service's own.")
        @Nullable String bootstrapHost,
    @JsonPropertyDescription("Further DNS names or IP addresses for the listener's certificate.")
        @Size(max = 100)
        @Nullable List<String> certificateNames,
    @JsonPropertyDescription(
            "Who may connect, as NetworkPolicy peers. A load balancer admits only its ipBlocks. Omitted: everyone.")
        @Size(max = 100)
        @Nullable List<NetworkPolicyPeer> allowFrom,
    @JsonPropertyDescription(
            "Local keeps the clients' addresses; Cluster lets every Kubernetes node forward. Default: Local, "
                + "but Cluster for a nodeport listener with advertisedHost or bootstrapHost and no allowFrom.")
        @Nullable TrafficPolicy externalTrafficPolicy,
    @JsonPropertyDescription(
            "Which address of its Kubernetes node a broker advertises on a nodeport listener without advertisedHost. "
                + "Default: InternalIP, the pod's hostIP, which is private on most clouds.")
        @Nullable NodeAddressType nodeAddressType) {

  /** One of the addresses in a Kubernetes node's status. */
  public enum NodeAddressType {
    @JsonProperty("InternalIP")
    INTERNAL_IP,
    @JsonProperty("ExternalIP")
    EXTERNAL_IP
  }

  /** Which Kubernetes nodes take a Service's traffic from outside. */
  public enum TrafficPolicy {
    @JsonProperty("Local")
    LOCAL,
    @JsonProperty("Cluster")
    CLUSTER
  }

  /** From where a listener is reached. */
  public enum Type {
    @JsonProperty("internal")
    INTERNAL,
    @JsonProperty("nodeport")
    NODEPORT,
    @JsonProperty("loadbalancer")
    LOADBALANCER
  }

  /** How a client proves who it is. */
  public enum Authentication {
    @JsonProperty("none")
    NONE,
    @JsonProperty("scram-sha-512")
    SCRAM_SHA_512,
    @JsonProperty("mtls")
    MTLS
  }
}
