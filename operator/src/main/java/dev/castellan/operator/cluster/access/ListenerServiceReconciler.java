package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.Address;
import dev.castellan.core.access.AdvertisedAddresses;
import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.ListenerAccess;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Listener.Type;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.ServicePort;
import io.fabric8.kubernetes.api.model.ServicePortBuilder;
import io.fabric8.kubernetes.api.model.ServiceSpecBuilder;
import io.fabric8.kubernetes.api.model.ServiceStatus;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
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

  /** Marks source ranges as the operator's. Those that a person set on a Service are kept. */
  private static final String RANGES_FROM = "castellan.dev/source-ranges-from";

  private final OwnedObjectClient objects;
  private final ClientAccess clients;
  private final Map<String, Service> existing = new HashMap<>();
  private final Map<String, Service> ensured = new HashMap<>();

  private ListenerServiceReconciler(OwnedObjectClient objects, ClientAccess clients) {
    this.clients = clients;
    this.objects = objects;
    objects
        .list(Service.class)
        .forEach(service -> existing.put(service.getMetadata().getName(), service));
  }

  /** Creates, corrects and removes the Services. */
  static ListenerServiceReconciler ensure(
      OwnedObjectClient objects,
      List<ClientListener> listeners,
      ClientAccess clients,
      List<ClusterNode> brokers,
      AdvertisedAddresses known) {
    ListenerServiceReconciler services = new ListenerServiceReconciler(objects, clients);
    services.ensureBootstrap(listeners);
    for (ClientListener listener : listeners) {
      if (listener.type() != Type.INTERNAL) {
        services.ensureExternal(listener, BOOTSTRAP, services.allBrokers(), null);
        for (ClusterNode broker : brokers) {
          Integer formerPort =
              known
                  .find(broker.id(), listener)
                  .map(Address::port)
                  .filter(port -> listener.type() == Type.NODEPORT && port != listener.port())
                  .orElse(null);
          services.ensureExternal(
              listener,
              Integer.toString(broker.id()),
              Map.of("statefulset.kubernetes.io/pod-name", broker.pod()),
              formerPort);
        }
      }
    }
    services.existing.forEach(
        (name, service) -> {
          if (service.getMetadata().getLabels().containsKey(LISTENER_LABEL)
              && !services.ensured.containsKey(name)
              && !service.isMarkedForDeletion()) {
            objects.delete(service);
          }
        });
    return services;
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
    return Optional.ofNullable(ensured.get(listener.service(objects.names(), target)));
  }

  private Map<String, String> allBrokers() {
    return Map.of(Labels.CLUSTER, objects.names().cluster(), Labels.BROKER, "true");
  }

  private void ensureBootstrap(List<ClientListener> listeners) {
    String name = objects.names().bootstrapService();
    Service current = current(name);
    List<ServicePort> ports =
        new ArrayList<>(
            listeners.stream()
                .map(listener -> port(listener.name(), listener.port(), null))
                .toList());
    // Longer than a listener's name can be.
    ports.add(port("castellan-internal", ClusterNames.INTERNAL_PORT, null));
    write(
        current,
        objects.metadata(current, name, Map.of()).build(),
        spec(current)
            .withType("ClusterIP")
            .withSelector(allBrokers())
            .withPorts(ports)
            .withPublishNotReadyAddresses(null));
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
    String name = listener.service(objects.names(), target);
    Service current = current(name);
    Integer held =
        Optional.ofNullable(current)
            .flatMap(service -> service.getSpec().getPorts().stream().findFirst())
            .map(ServicePort::getNodePort)
            .orElse(null);
    ListenerAccess access = clients.of(listener);
    Map<String, String> annotations = new TreeMap<>(listener.serviceAnnotations(target));
    boolean nodePort = listener.type() == Type.NODEPORT;
    ServiceSpecBuilder spec =
        spec(current)
            .withType(nodePort ? "NodePort" : "LoadBalancer")
            .withSelector(selector)
            .withExternalTrafficPolicy(access.keepsAddresses() ? "Local" : "Cluster")
            // Kafka sends clients to a broker as soon as it leads, which can be before its pod is
            // ready.
            .withPublishNotReadyAddresses(target.equals(BOOTSTRAP) ? null : true);
    if (access.sourceRanges() != null) {
      spec.withLoadBalancerSourceRanges(access.sourceRanges());
      annotations.put(RANGES_FROM, "allowFrom");
    } else if (nodePort || (current != null && Annotations.get(current, RANGES_FROM) != null)) {
      spec.withLoadBalancerSourceRanges(List.of());
    }
    ObjectMeta metadata =
        objects
            .metadata(current, name, annotations)
            .addToLabels(LISTENER_LABEL, listener.name())
            .build();
    if (held == null && formerPort != null) {
      try {
        write(
            current, metadata, spec.withPorts(port(listener.name(), listener.port(), formerPort)));
        return;
      } catch (InvalidAccessException taken) {
        LOG.warn(
            "The node port {} of the Service {} is taken; its broker will restart with a new one",
            formerPort,
            name);
      }
    }
    write(current, metadata, spec.withPorts(port(listener.name(), listener.port(), held)));
  }

  private @Nullable Service current(String name) {
    return existing.containsKey(name) ? existing.get(name) : objects.get(Service.class, name);
  }

  /** The spec as it stands, so that what Kubernetes and others have set in it stays. */
  private static ServiceSpecBuilder spec(@Nullable Service current) {
    return current == null ? new ServiceSpecBuilder() : new ServiceSpecBuilder(current.getSpec());
  }

  private void write(@Nullable Service current, ObjectMeta metadata, ServiceSpecBuilder spec) {
    Service wanted =
        (current == null ? new ServiceBuilder() : new ServiceBuilder(current))
            .withMetadata(metadata)
            .withSpec(spec.build())
            .build();
    try {
      ensured.put(metadata.getName(), objects.write(current, wanted));
    } catch (KubernetesClientException failure) {
      if (failure.getCode() == 422) {
        throw new InvalidAccessException(
            "Kubernetes refuses a Service for spec.listeners: "
                + failure.getStatus().getMessage()
                + ". Correct the listener.");
      }
      throw failure;
    }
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
