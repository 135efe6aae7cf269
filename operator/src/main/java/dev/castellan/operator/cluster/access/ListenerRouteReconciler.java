package dev.castellan.operator.cluster.access;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.castellan.core.access.Address;
import dev.castellan.core.access.AdvertisedAddresses;
import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.ListenerEndpoint;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Listener.Type;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceBuilder;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The TLSRoutes, Routes and Ingresses that lead to the listeners' Services. It asks the API server
 * only about the kinds that a cluster uses, or has used until now.
 */
final class ListenerRouteReconciler {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Ends the name of the route for a host that a broker advertises until it restarts. */
  private static final String FORMER = "-former";

  /** That host, on the broker's own route, in case the operator stops between the two writes. */
  private static final String FORMER_HOST = "castellan.dev/former-host";

  /**
   * The routes of one kind, as they were read.
   *
   * @param endpoints those that should have one
   */
  private record Routes(
      RouteKind kind,
      String apiVersion,
      List<ListenerEndpoint> endpoints,
      Map<String, GenericKubernetesResource> existing) {

    Optional<String> hostOf(String name) {
      return Optional.ofNullable(existing.get(name))
          .flatMap(route -> kind.host(JSON.valueToTree(route)));
    }
  }

  private final OwnedResourceWriter objects;
  private final ClusterNames names;
  private final AdvertisedAddresses known;
  private final Map<Type, Routes> byType = new EnumMap<>(Type.class);
  private final Map<String, String> hosts = new HashMap<>();

  /** By the name of the listener, then of the route. */
  private final Map<String, Map<String, String>> problems = new HashMap<>();

  /**
   * Reads the routes, and writes nothing.
   *
   * @throws SpecRefusedException if Kubernetes does not serve a kind that a listener needs
   */
  ListenerRouteReconciler(
      OwnedResourceWriter objects,
      ClusterNames names,
      ListenerServiceReconciler services,
      AdvertisedAddresses known) {
    this.objects = objects;
    this.names = names;
    this.known = known;
    Stream.concat(
            services.endpoints().stream().map(endpoint -> endpoint.listener().type()),
            services.typesWithRoutes())
        .filter(Type::hasRoutes)
        .distinct()
        .forEach(
            type ->
                read(
                    type,
                    services.endpoints().stream()
                        .filter(endpoint -> endpoint.listener().type() == type)
                        .toList()));
  }

  /**
   * Call it before the Services change, since only their labels tell that there are such routes.
   */
  void removeUnusedKinds() {
    byType.values().stream()
        .filter(routes -> routes.endpoints().isEmpty())
        .forEach(routes -> removeAllBut(routes, Set.of()));
  }

  /** Creates, corrects and removes the routes of the kinds in use. */
  void ensure() {
    byType.values().stream().filter(routes -> !routes.endpoints().isEmpty()).forEach(this::ensure);
  }

  /** Empty until the router has assigned one. */
  Optional<String> host(ListenerEndpoint endpoint) {
    return Optional.ofNullable(hosts.get(endpoint.objectName(names)));
  }

  boolean isAccepted(ListenerEndpoint endpoint) {
    return !problemsOf(endpoint.listener()).containsKey(endpoint.objectName(names));
  }

  /** Why the proxy does not serve all of a listener's routes, fit for status. */
  Optional<String> problem(ClientListener listener) {
    Map<String, String> all = problemsOf(listener);
    return all.entrySet().stream()
        .findFirst()
        .map(
            first ->
                "%s: the %s %s %s%s"
                    .formatted(
                        listener.field(),
                        RouteKind.of(listener.type()).kind(),
                        first.getKey(),
                        first.getValue(),
                        all.size() == 1 ? "" : " In all, " + all.size() + " of its routes wait."));
  }

  private Map<String, String> problemsOf(ClientListener listener) {
    return problems.computeIfAbsent(listener.name(), any -> new LinkedHashMap<>());
  }

  private void read(Type type, List<ListenerEndpoint> endpoints) {
    RouteKind kind = RouteKind.of(type);
    String apiVersion =
        kind.apiVersions().stream()
            .filter(version -> serves(version, kind))
            .findFirst()
            .orElse(null);
    if (apiVersion != null) {
      Map<String, GenericKubernetesResource> existing = new HashMap<>();
      objects
          .client()
          .genericKubernetesResources(apiVersion, kind.kind())
          .inNamespace(names.namespace())
          .withLabels(Map.of(Labels.CLUSTER, names.cluster(), Labels.MANAGED_BY, Labels.CASTELLAN))
          .withLabel(ListenerServiceReconciler.LISTENER_LABEL)
          .list()
          .getItems()
          .forEach(
              route -> {
                // The items of a built-in kind's list do not say what they are.
                route.setApiVersion(apiVersion);
                route.setKind(kind.kind());
                existing.put(route.getMetadata().getName(), route);
              });
      byType.put(type, new Routes(kind, apiVersion, endpoints, existing));
    } else if (!endpoints.isEmpty()) {
      throw new SpecRefusedException(
          "%s.type is %s, but this Kubernetes has no %s in %s. %s, or choose another type."
              .formatted(
                  endpoints.get(0).listener().field(),
                  type.text(),
                  kind.kind(),
                  kind.apiVersions().get(0),
                  kind.howToInstall()));
    }
  }

  private boolean serves(String apiVersion, RouteKind kind) {
    return Stream.ofNullable(objects.client().getApiResources(apiVersion))
        .flatMap(list -> list.getResources().stream())
        .anyMatch(resource -> kind.kind().equals(resource.getKind()));
  }

  private void ensure(Routes routes) {
    Map<String, String> formerHosts = new HashMap<>();
    Set<String> wanted = new HashSet<>();
    Set<String> taken = new HashSet<>();
    routes.endpoints().forEach(endpoint -> wantedHost(routes, endpoint).ifPresent(taken::add));
    for (ListenerEndpoint endpoint : routes.endpoints()) {
      String name = endpoint.objectName(names);
      wanted.add(name);
      formerHost(routes, endpoint, taken).ifPresent(host -> formerHosts.put(name + FORMER, host));
    }
    wanted.addAll(formerHosts.keySet());
    // A proxy may refuse a host for as long as another route has it.
    removeAllBut(routes, wanted);
    for (ListenerEndpoint endpoint : routes.endpoints()) {
      String name = endpoint.objectName(names);
      String former = formerHosts.get(name + FORMER);
      GenericKubernetesResource route =
          build(routes, endpoint, name, wantedHost(routes, endpoint).orElse(null));
      if (former != null) {
        route.getMetadata().getAnnotations().put(FORMER_HOST, former);
      }
      JsonNode live = apply(routes, endpoint, route);
      routes.kind().host(live).ifPresent(host -> hosts.put(name, host));
      routes
          .kind()
          .problem(live)
          .ifPresent(problem -> problemsOf(endpoint.listener()).put(name, problem));
      if (former != null) {
        apply(routes, endpoint, build(routes, endpoint, name + FORMER, former));
      }
    }
  }

  /** A host that the router has assigned is kept. */
  private Optional<String> wantedHost(Routes routes, ListenerEndpoint endpoint) {
    return endpoint.host().or(() -> routes.hostOf(endpoint.objectName(names)));
  }

  /** A host that a broker is leaving, and to which it still sends clients. */
  private Optional<String> formerHost(Routes routes, ListenerEndpoint endpoint, Set<String> taken) {
    String name = endpoint.objectName(names);
    Optional<String> noted =
        Optional.ofNullable(routes.existing().get(name))
            .map(route -> Annotations.get(route, FORMER_HOST));
    List<String> routed =
        Stream.of(routes.hostOf(name), routes.hostOf(name + FORMER), noted)
            .flatMap(Optional::stream)
            .toList();
    return Stream.ofNullable(endpoint.nodeId())
        .flatMap(nodeId -> known.inUse(nodeId, endpoint.listener()).stream())
        .map(Address::host)
        .filter(host -> routed.contains(host) && !taken.contains(host))
        .findFirst();
  }

  private GenericKubernetesResource build(
      Routes routes, ListenerEndpoint endpoint, String name, @Nullable String host) {
    ClientListener listener = endpoint.listener();
    return new GenericKubernetesResourceBuilder()
        .withApiVersion(routes.apiVersion())
        .withKind(routes.kind().kind())
        .withMetadata(
            objects
                .owner()
                .metadata(name)
                .addToLabels(endpoint.routeLabels())
                .addToLabels(ListenerServiceReconciler.LISTENER_LABEL, listener.name())
                .addToAnnotations(routes.kind().annotations())
                .addToAnnotations(endpoint.routeAnnotations())
                .build())
        .addToAdditionalProperties(
            "spec", routes.kind().spec(listener, endpoint.objectName(names), host))
        .build();
  }

  private JsonNode apply(
      Routes routes, ListenerEndpoint endpoint, GenericKubernetesResource route) {
    GenericKubernetesResource current = routes.existing().get(route.getMetadata().getName());
    return JSON.valueToTree(objects.apply(route, current, endpoint.listener().field()));
  }

  private void removeAllBut(Routes routes, Set<String> wanted) {
    routes
        .existing()
        .forEach(
            (name, route) -> {
              if (!wanted.contains(name) && !route.isMarkedForDeletion()) {
                objects.client().resource(route).delete();
              }
            });
  }
}
