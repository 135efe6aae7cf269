package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.Address;
import dev.castellan.core.access.AdvertisedAddresses;
import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.ListenerAccess;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Listener.Type;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.ServicePort;
import io.fabric8.kubernetes.api.model.ServicePortBuilder;
import io.fabric8.kubernetes.api.model.ServiceSpecBuilder;
import io.fabric8.kubernetes.api.model.ServiceStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Services through which clients reach a cluster. */
final class ListenerServiceReconciler {
  private static final Logger LOG = LoggerFactory.getLogger(ListenerServiceReconciler.class);
  static final String BOOTSTRAP = "bootstrap";

  /**
   * Marks the Services of external listeners, so that those of a removed listener or broker are
   * found.
   */
  private static final String LISTENER_LABEL = "castellan.dev/listener";

  private final OwnedResourceWriter objects;
  private final ClusterNames names;
  private final ClientAccess clients;
  private final Map<String, Service> existing = new HashMap<>();
  private final Map<String, Service> ensured = new HashMap<>();

  ListenerServiceReconciler(OwnedResourceWriter objects, ClusterNames names, ClientAccess clients) {
    this.objects = objects;
    this.names = names;
    this.clients = clients;
  }

  /** Creates, corrects and removes the Services. */
  void ensure(List<ClientListener> listeners, List<ClusterNode> nodes, AdvertisedAddresses known) {
    objects
        .list(Service.class)
        .forEach(service -> existing.put(service.getMetadata().getName(), service));
    ensureBootstrap(listeners);
    for (ClientListener listener : listeners) {
      if (listener.type() != Type.INTERNAL) {
        ensureExternal(listener, BOOTSTRAP, allBrokers(), null);
        for (ClusterNode broker : nodes.stream().filter(ClusterNode::broker).toList()) {
          Integer formerPort =
              known
                  .find(broker.id(), listener)
                  .map(Address::port)
                  .filter(port -> listener.type() == Type.NODEPORT && port != listener.port())
                  .orElse(null);
          Map<String, String> pod = Map.of("statefulset.kubernetes.io/pod-name", broker.pod());
          ensureExternal(listener, Integer.toString(broker.id()), pod, formerPort);
        }
      }
    }
    existing.forEach(
        (name, service) -> {
          if (service.getMetadata().getLabels().containsKey(LISTENER_LABEL)
              && !ensured.containsKey(name)
              && !service.isMarkedForDeletion()) {
            objects.client().resource(service).delete();
          }
        });
  }

  /** The node port of a broker's, or the bootstrap, Service. */
  Optional<Integer> nodePort(ClientListener listener, String target) {
    return service(listener, target)
        .map(service -> service.getSpec().getPorts().get(0).getNodePort());
  }

  /** The host of the load balancer of a broker's, or the bootstrap, Service. */
  Optional<String> loadBalancer(ClientListener listener, String target) {
    return service(listener, target)
        .map(Service::getStatus)
        .map(ServiceStatus::getLoadBalancer)
        .flatMap(balancer -> balancer.getIngress().stream().findFirst())
        .map(ingress -> ingress.getHostname() != null ? ingress.getHostname() : ingress.getIp());
  }

  private Optional<Service> service(ClientListener listener, String target) {
    return Optional.ofNullable(ensured.get(listener.service(names, target)));
  }

  private Map<String, String> allBrokers() {
    return Map.of(Labels.CLUSTER, names.cluster(), Labels.BROKER, "true");
  }

  private void ensureBootstrap(List<ClientListener> listeners) {
    ServiceSpecBuilder spec =
        new ServiceSpecBuilder()
            .withType("ClusterIP")
            .withSelector(allBrokers())
            .withPublishNotReadyAddresses(false);
    listeners.forEach(listener -> spec.addToPorts(port(listener.name(), listener.port(), null)));
    // Longer than a listener's name can be.
    spec.addToPorts(port("castellan-internal", ClusterNames.INTERNAL_PORT, null));
    String name = names.bootstrapService();
    apply(current(name), objects.owner().metadata(name).build(), spec);
  }

  /**
   * @param formerPort the node port that the broker advertises, to ask for again if its Service was
   *     deleted or changed
   */
  private void ensureExternal(
      ClientListener listener,
      String target,
      Map<String, String> selector,
      @Nullable Integer formerPort) {
    String name = listener.service(names, target);
    Service current = current(name);
    Integer held =
        Optional.ofNullable(current)
            .flatMap(service -> service.getSpec().getPorts().stream().findFirst())
            .map(ServicePort::getNodePort)
            .orElse(null);
    ListenerAccess access = clients.of(listener);
    ServiceSpecBuilder spec =
        new ServiceSpecBuilder()
            .withType(listener.type() == Type.NODEPORT ? "NodePort" : "LoadBalancer")
            .withSelector(selector)
            .withExternalTrafficPolicy(access.keepsAddresses() ? "Local" : "Cluster")
            .withLoadBalancerSourceRanges(access.sourceRanges())
            // Kafka sends clients to a broker as soon as it leads, which can be before its pod is
            // ready.
            .withPublishNotReadyAddresses(!target.equals(BOOTSTRAP));
    ObjectMeta metadata =
        objects
            .owner()
            .metadata(name)
            .addToLabels(LISTENER_LABEL, listener.name())
            .addToAnnotations(listener.serviceAnnotations(target))
            .build();
    if (held == null && formerPort != null) {
      try {
        apply(
            current, metadata, spec.withPorts(port(listener.name(), listener.port(), formerPort)));
        return;
      } catch (SpecRefusedException taken) {
        LOG.warn(
            "The node port {} of the Service {} is taken; its broker will restart with a new one",
            formerPort,
            name);
      }
    }
    apply(current, metadata, spec.withPorts(port(listener.name(), listener.port(), held)));
  }

  private @Nullable Service current(String name) {
    return existing.containsKey(name) ? existing.get(name) : objects.get(Service.class, name);
  }

  private void apply(@Nullable Service current, ObjectMeta metadata, ServiceSpecBuilder spec) {
    Service wanted = new ServiceBuilder().withMetadata(metadata).withSpec(spec.build()).build();
    ensured.put(metadata.getName(), objects.apply(wanted, current));
  }

  private static ServicePort port(String name, int port, @Nullable Integer nodePort) {
    return new ServicePortBuilder()
        .withName(name)
        .withProtocol("TCP")
        .withPort(port)
        .withTargetPort(new IntOrString(port))
        .withNodePort(nodePort)
        .build();
  }
}
