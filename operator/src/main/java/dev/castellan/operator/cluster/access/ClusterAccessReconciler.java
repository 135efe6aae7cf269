package dev.castellan.operator.cluster.access;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.castellan.core.access.AdvertisedAddresses;
import dev.castellan.core.access.CertificateLifetimes;
import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.ListenerSettings;
import dev.castellan.core.cluster.ClusterNode;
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
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps that make a cluster reachable: NetworkPolicy, Services, certificates, settings.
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

    ClusterNetworkPolicy.ensure(objects, cluster, clients, operatorNamespace);
    var services = new ListenerServiceReconciler(objects, names, clients);
    services.ensure(listeners, nodes, known);
    var resolver =
        new ListenerAddressResolver(
            names, listeners, nodes, services, known, hostIps(objects, listeners));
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
    return new NodeConnectionConfigBuilder(
            resolver, supplied, ConfigSecret.ensure(objects, names, secretSettings))
        .build(clients.acl());
  }

  @Override
  public void renew(KafkaCluster cluster, List<ClusterNode> nodes) {
    certificates(cluster, nodes).renew();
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

  private static List<String> hostIps(OwnedResourceWriter objects, List<ClientListener> listeners) {
    if (listeners.stream().noneMatch(ListenerSettings::usesHostIp)) {
      return List.of();
    }
    return objects.list(Pod.class).stream()
        .filter(pod -> "true".equals(pod.getMetadata().getLabels().get(Labels.BROKER)))
        .map(pod -> pod.getStatus() == null ? null : pod.getStatus().getHostIP())
        .filter(Objects::nonNull)
        .distinct()
        .sorted()
        .toList();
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
