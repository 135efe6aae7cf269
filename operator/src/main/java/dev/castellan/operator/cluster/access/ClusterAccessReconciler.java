package dev.castellan.operator.cluster.access;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.castellan.core.access.AdvertisedAddresses;
import dev.castellan.core.access.CertificateLifetimes;
import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.ListenerSettings;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.EventRecorder;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.workload.OwnedResourceWriter;
import dev.castellan.operator.workload.WorkloadOwner;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps that make a cluster reachable: NetworkPolicy, Services, routes, certificates,
 * settings.
 */
public final class ClusterAccessReconciler implements ClusterAccessProvisioner {
  /** On the nodes' Secret: the {@link AdvertisedAddresses}, as JSON. */
  private static final String ADDRESSES = "castellan.dev/addresses";

  private static final ObjectMapper JSON = new ObjectMapper();

  private final KubernetesClient client;
  private final EventRecorder events;
  private final Clock clock;
  private final String operatorNamespace;
  private final ClusterEndpoints endpoints;
  private final CertificateExpiryReporter expiries;
  private final Map<ClusterKey, CertificateRollout> rollouts = new ConcurrentHashMap<>();

  public ClusterAccessReconciler(
      KubernetesClient client,
      EventRecorder events,
      ClusterCache clusters,
      MeterRegistry meters,
      Clock clock,
      String operatorNamespace,
      ClusterEndpoints endpoints) {
    this.client = client;
    this.events = events;
    this.clock = clock;
    this.operatorNamespace = operatorNamespace;
    this.endpoints = endpoints;
    expiries = new CertificateExpiryReporter(client, clusters, meters);
    clusters.onChange(
        cluster -> {
          if (clusters.get(cluster).isEmpty()) {
            rollouts.remove(cluster);
          }
        });
  }

  @Override
  public NodeConnectionConfig ensure(
      KafkaCluster cluster, ClientAccess clients, List<ClusterNode> nodes) {
    // All that can refuse the spec is read before anything is written.
    OwnedResourceWriter objects = writer(cluster);
    ClusterNames names = ClusterNames.of(cluster);
    List<ClientListener> listeners = ClientListener.of(cluster.spec());
    CertificateLifetimes lifetimes = CertificateLifetimes.of(cluster.spec());
    NodeTlsFiles.Supplied supplied = NodeTlsFiles.Supplied.read(objects, listeners);
    Map<String, String> secretSettings = ConfigSecret.read(objects, cluster.spec());
    Secret nodeSecret = objects.get(Secret.class, Secrets.nodes(names));
    AdvertisedAddresses known = knownAddresses(nodeSecret);
    BrokerHosts brokers = brokerHosts(objects, listeners, known);
    var services = new ListenerServiceReconciler(objects, names, clients, listeners, nodes, known);
    var routes = new ListenerRouteReconciler(objects, names, services, known);

    ClusterNetworkPolicy.ensure(objects, cluster, clients, operatorNamespace);
    routes.removeUnusedKinds();
    services.ensure();
    routes.ensure();
    var resolver =
        new ListenerAddressResolver(names, listeners, nodes, services, routes, known, brokers);
    String addresses = JSON.valueToTree(resolver.addresses()).toString();
    certificates(cluster, nodes)
        .ensure(
            nodeSecret,
            objects
                .owner()
                .metadata(Secrets.nodes(names), nodeSecret)
                .addToAnnotations(ADDRESSES, addresses),
            lifetimes,
            supplied,
            resolver);
    brokers.annotate(client);
    return new NodeConnectionConfigBuilder(
            resolver, supplied, ConfigSecret.ensure(objects, names, secretSettings))
        .build(clients);
  }

  @Override
  public void renew(KafkaCluster cluster, List<ClusterNode> nodes) {
    // A pod may come back on another Kubernetes node meanwhile.
    OwnedResourceWriter objects = writer(cluster);
    Secret nodeSecret = objects.get(Secret.class, Secrets.nodes(ClusterNames.of(cluster)));
    AdvertisedAddresses known = knownAddresses(nodeSecret);
    Set<String> external = known.listenersAt(PodLayout.EXTERNAL_IP_HOST);
    Set<String> listeners = new HashSet<>(known.listenersAt(ListenerSettings.HOST_IP));
    listeners.addAll(external);
    BrokerHosts brokers =
        listeners.isEmpty() ? BrokerHosts.NONE : BrokerHosts.read(objects, !external.isEmpty());
    Map<String, List<String>> hosts = new HashMap<>();
    listeners.forEach(listener -> hosts.put(listener, brokers.all().toList()));
    certificates(cluster, nodes).renew(nodeSecret, hosts);
    brokers.notAnnotated().annotate(client);
  }

  @Override
  public Optional<String> confirm(KafkaCluster cluster, List<ClusterNode> nodes) {
    return Optional.ofNullable(rollouts.get(ClusterKey.of(cluster)))
        .flatMap(rollout -> rollout.advance(cluster, nodes, clock.instant()));
  }

  private OwnedResourceWriter writer(KafkaCluster cluster) {
    Map<String, String> labels = Labels.ofCluster(cluster.getMetadata().getName());
    return new OwnedResourceWriter(
        client,
        events,
        new WorkloadOwner(cluster, "cluster", Labels.CLUSTER, labels, "spec.listeners"));
  }

  private ClusterCertificateReconciler certificates(KafkaCluster cluster, List<ClusterNode> nodes) {
    CertificateRollout rollout =
        rollouts.computeIfAbsent(
            ClusterKey.of(cluster), key -> new CertificateRollout(client, endpoints));
    return new ClusterCertificateReconciler(
        writer(cluster), cluster, nodes, clock.instant(), rollout, expiries);
  }

  /** Refuses a change to ExternalIP that would restart a broker only to make it wait. */
  private static BrokerHosts brokerHosts(
      OwnedResourceWriter objects, List<ClientListener> listeners, AdvertisedAddresses known) {
    BrokerHosts brokers =
        BrokerHosts.read(objects, listeners.stream().anyMatch(ClientListener::usesExternalIp));
    Set<String> inForce = known.listenersAt(PodLayout.EXTERNAL_IP_HOST);
    for (ClientListener listener : listeners) {
      Optional<String> problem = brokers.problem(listener);
      if (problem.isPresent() && !inForce.contains(listener.kafkaName())) {
        throw new InvalidAccessException(problem.get());
      }
    }
    return brokers;
  }

  private static AdvertisedAddresses knownAddresses(@Nullable Secret secret) {
    String json = secret == null ? null : Annotations.get(secret, ADDRESSES);
    try {
      return json == null
          ? AdvertisedAddresses.EMPTY
          : JSON.readValue(json, AdvertisedAddresses.class);
    } catch (JsonProcessingException edited) {
      return AdvertisedAddresses.EMPTY;
    }
  }
}
