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
import java.util.Locale;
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
    @JsonPropertyDescription(
            "internal (default), cluster-ip, nodeport, loadbalancer, or through a proxy that passes TLS on: "
                + "tlsroute (Gateway API), route (OpenShift) or ingress.")
        @Nullable Type type,
    @JsonPropertyDescription(
            "Whether connections are encrypted. Required unless the type is internal; there the default is false, but true for mtls and oauth.")
        @Nullable Boolean tls,
    @JsonPropertyDescription(
            "none, scram-sha-512, mtls or oauth. Required unless the type is internal; there the default is none.")
        @Nullable Authentication authentication,
    @JsonPropertyDescription(
            "A Secret with tls.crt and tls.key to serve in place of the operator's certificate.")
        @Nullable String certificateSecret,
    @JsonPropertyDescription(
            "A Secret whose ca.crt signs client certificates that mtls accepts besides KafkaUsers'.")
        @Nullable String clientCaSecret,
    @JsonPropertyDescription(
            "The host that clients are told to use, and that of a broker's route; {nodeId} stands for the broker's id.")
        @Nullable String advertisedHost,
    @JsonPropertyDescription(
            "Annotations for the listener's Services. {nodeId} "
                + "stands for the broker's id, or for \"bootstrap\".")
        @Nullable Map<String, String> serviceAnnotations,
    @JsonPropertyDescription(
            "The host for clients' bootstrap.servers, in place of the Service's own, and that of the bootstrap route.")
        @Nullable String bootstrapHost,
    @JsonPropertyDescription("Further DNS names or IP addresses for the listener's certificate.")
        @Size(max = 100)
        @Nullable List<String> certificateNames,
    @JsonPropertyDescription(
            "Who may connect, as NetworkPolicy peers. A load balancer admits only its ipBlocks. "
                + "Behind a route, name the proxy's pods. Omitted: everyone.")
        @Size(max = 100)
        @Nullable List<NetworkPolicyPeer> allowFrom,
    @JsonPropertyDescription(
            "Local keeps the clients' addresses; Cluster lets every Kubernetes node forward. Default: Local, "
                + "but Cluster for a nodeport listener with advertisedHost or bootstrapHost and no allowFrom.")
        @Nullable TrafficPolicy externalTrafficPolicy,
    @JsonPropertyDescription(
            "Which address of its Kubernetes node a broker advertises on a nodeport listener without advertisedHost. "
                + "Default: InternalIP, the pod's hostIP, which is private on most clouds.")
        @Nullable NodeAddressType nodeAddressType,
    @JsonPropertyDescription("Whose tokens a listener with the authentication oauth accepts.")
        @Nullable OAuth oauth,
    @JsonPropertyDescription("The node port of the bootstrap Service. Omitted: Kubernetes chooses.")
        @Min(1)
        @Max(65535)
        @Nullable Integer nodePort,
    @JsonPropertyDescription("The address to ask of the bootstrap Service's load balancer.")
        @Nullable String loadBalancerIP,
    @JsonPropertyDescription(
            "The port that clients are told to use with the brokers' hosts and bootstrapHost. "
                + "Default: 443 for tlsroute, route and ingress, otherwise the Service's.")
        @Min(1)
        @Max(65535)
        @Nullable Integer advertisedPort,
    @JsonPropertyDescription("What differs for single brokers.") @Size(max = 1000)
        @Nullable List<Broker> brokers,
    @JsonPropertyDescription("The Gateways to which a tlsroute listener's TLSRoutes attach.")
        @Size(max = 32)
        @Nullable List<ParentRef> parentRefs,
    @JsonPropertyDescription(
            "The ingressClassName of an ingress listener, or the loadBalancerClass of a loadbalancer listener.")
        @Nullable String className,
    @JsonPropertyDescription(
            "Labels for the listener's Services, with {nodeId} as in serviceAnnotations.")
        @Nullable Map<String, String> serviceLabels,
    @JsonPropertyDescription(
            "Annotations for the listener's TLSRoutes, Routes or Ingresses, with {nodeId} as in serviceAnnotations.")
        @Nullable Map<String, String> routeAnnotations,
    @JsonPropertyDescription("Labels for them, likewise.")
        @Nullable Map<String, String> routeLabels,
    @JsonPropertyDescription(
            "Further annotations for the bootstrap route or, on a type without routes, the bootstrap Service.")
        @Nullable Map<String, String> bootstrapAnnotations,
    @JsonPropertyDescription("Further labels for it.")
        @Nullable Map<String, String> bootstrapLabels) {

  /** A listener with no setting that concerns its addresses. */
  public Listener(
      String name,
      int port,
      @Nullable Type type,
      @Nullable Boolean tls,
      @Nullable Authentication authentication,
      @Nullable OAuth oauth,
      @Nullable String certificateSecret,
      @Nullable String clientCaSecret,
      @Nullable List<NetworkPolicyPeer> allowFrom) {
    this(
        name,
        port,
        type,
        tls,
        authentication,
        certificateSecret,
        clientCaSecret,
        null,
        null,
        null,
        null,
        allowFrom,
        null,
        null,
        oauth,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }

  /** How one broker is reached on a listener. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Broker(
      @JsonPropertyDescription("The broker's node id.") @Required @Min(0) int id,
      @JsonPropertyDescription("The node port of its Service. Omitted: Kubernetes chooses.")
          @Min(1)
          @Max(65535)
          @Nullable Integer nodePort,
      @JsonPropertyDescription("In place of the listener's advertisedHost.")
          @Nullable String advertisedHost,
      @JsonPropertyDescription("In place of the listener's advertisedPort.") @Min(1) @Max(65535)
          @Nullable Integer advertisedPort,
      @JsonPropertyDescription("The address to ask of its load balancer.")
          @Nullable String loadBalancerIP,
      @JsonPropertyDescription(
              "Further annotations for its route or, on a type without routes, its Service.")
          @Nullable Map<String, String> annotations,
      @JsonPropertyDescription("Further labels for it.") @Nullable Map<String, String> labels) {}

  /** A ParentReference of the Gateway API. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record ParentRef(
      @JsonPropertyDescription("The Gateway's name.") @Required @Size(min = 1, max = 253)
          String name,
      @JsonPropertyDescription("Its namespace. Default: the cluster's.") @Nullable String namespace,
      @JsonPropertyDescription("The name of one of its listeners.") @Nullable String sectionName,
      @JsonPropertyDescription(
              "The port of its listeners. It is also the default of advertisedPort.")
          @Min(1)
          @Max(65535)
          @Nullable Integer port,
      @JsonPropertyDescription("Default: Gateway.") @Nullable String kind,
      @JsonPropertyDescription("Default: gateway.networking.k8s.io.") @Nullable String group) {}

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
    @JsonProperty("cluster-ip")
    CLUSTER_IP,
    @JsonProperty("nodeport")
    NODEPORT,
    @JsonProperty("loadbalancer")
    LOADBALANCER,
    @JsonProperty("tlsroute")
    TLSROUTE,
    @JsonProperty("route")
    ROUTE,
    @JsonProperty("ingress")
    INGRESS;

    /** As a manifest spells it. */
    public String text() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Whether a proxy picks the broker by the host name in the client's TLS handshake. */
    public boolean hasRoutes() {
      return this == TLSROUTE || this == ROUTE || this == INGRESS;
    }
  }

  /** How a client proves who it is. */
  public enum Authentication {
    @JsonProperty("none")
    NONE,
    @JsonProperty("scram-sha-512")
    SCRAM_SHA_512,
    @JsonProperty("mtls")
    MTLS,
    @JsonProperty("oauth")
    OAUTH
  }
}
