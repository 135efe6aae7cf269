package dev.castellan.operator.cluster.access;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.castellan.core.access.Address;
import dev.castellan.core.access.AddressBook;
import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.Lifetimes;
import dev.castellan.core.access.ListenerRules;
import dev.castellan.core.access.ListenerSettings;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.cluster.KafkaClusterStatus.ListenerAddress;
import dev.castellan.operator.kafka.connect.Routes;
import dev.castellan.operator.kube.ClusterKey;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.pki.Authorities;
import dev.castellan.operator.pki.Authority;
import dev.castellan.operator.pki.Credential;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.pki.Subject;
import io.fabric8.kubernetes.api.model.ContainerPort;
import io.fabric8.kubernetes.api.model.ContainerPortBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Access to a cluster through Secrets, Services and a NetworkPolicy that the operator keeps. */
public final class ManagedAccess implements ClusterAccess {
  /** On the nodes' Secret: the {@link AddressBook}, as JSON. */
  private static final String ADDRESSES = "castellan.dev/addresses";

  private static final String VOLUME = "castellan-tls";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Kube kube;
  private final Routes routes;
  private final CertificateExpiries expiries;
  private final Map<ClusterKey, Rollout> rollouts = new ConcurrentHashMap<>();

  public ManagedAccess(Kube kube) {
    this(kube, Routes.IN_CLUSTER);
  }

  public ManagedAccess(Kube kube, Routes routes) {
    this.kube = kube;
    this.routes = routes;
    this.expiries = new CertificateExpiries(kube);
    kube.clusters()
        .onChange(
            cluster -> {
              if (kube.clusters().get(cluster).isEmpty()) {
                rollouts.remove(cluster);
              }
            });
  }

  @Override
  public NodeAccess ensure(KafkaCluster cluster, List<Node> nodes) {
    ClusterObjects objects = new ClusterObjects(kube.client(), cluster);
    KafkaClusterSpec spec = cluster.spec();
    List<ClientListener> listeners = ClientListener.of(spec);
    List<Node> brokers = nodes.stream().filter(Node::broker).toList();
    List<String> problems =
        ListenerRules.problems(objects.names(), listeners, brokers.stream().map(Node::id).toList());
    if (!problems.isEmpty()) {
      throw new InvalidAccessException(String.join(" ", problems));
    }
    Lifetimes lifetimes = Lifetimes.of(spec);
    NodeFiles.Supplied supplied = NodeFiles.Supplied.read(objects, listeners);
    Secret nodeSecret = objects.get(Secret.class, Secrets.nodes(objects.names()));
    AddressBook known = addressBook(nodeSecret);

    NetworkRules.ensure(objects, listeners, kube.settings().namespace());
    Addressing addressing =
        new Addressing(
            objects.names(),
            nodes,
            ListenerServices.ensure(objects, listeners, brokers, known),
            known,
            hostIps(objects, listeners));
    List<ClientListener> open = listeners.stream().filter(addressing::isOpen).toList();
    AddressBook book = addressing.book(open);

    Instant now = kube.clock().instant();
    Authorities authorities =
        AuthoritySecret.ensure(
            objects, kube.events(), lifetimes, now, served(cluster, nodes), true);
    NodeFiles files =
        NodeFiles.plan(
            Secrets.text(nodeSecret),
            authorities,
            listeners,
            supplied,
            addressing,
            now,
            lifetimes.validity());
    Credential operator =
        ensureClientSecrets(objects, authorities.cluster(), now, lifetimes.validity());
    objects.writeSecret(
        nodeSecret,
        Secrets.nodes(objects.names()),
        Map.of(ADDRESSES, JSON.valueToTree(book).toString()),
        files.files());
    announce(cluster, nodeSecret, files);
    follow(cluster, authorities, files, operator);
    return describe(objects, listeners, open, addressing, book);
  }

  @Override
  public void renew(KafkaCluster cluster, List<Node> nodes) {
    ClusterObjects objects = new ClusterObjects(kube.client(), cluster);
    Secret nodeSecret = objects.get(Secret.class, Secrets.nodes(objects.names()));
    Map<String, String> current = Secrets.text(nodeSecret);
    String pem = current.get(ListenerSettings.NODE_FILE);
    Optional<Credential> node = Credential.read(pem, pem);
    // New CAs in place of lost ones would lock every client out, which is more than a renewal.
    if (nodeSecret == null
        || node.isEmpty()
        || objects.get(Secret.class, Secrets.authorities(objects.names())) == null) {
      return;
    }
    Lifetimes lifetimes = lifetimesOrDefaults(cluster);
    Duration validity = node.get().lifetime();
    Instant now = kube.clock().instant();
    Authorities authorities =
        AuthoritySecret.ensure(
            objects, kube.events(), lifetimes, now, served(cluster, nodes), false);
    NodeFiles files = new RenewedFiles(objects, authorities, now, validity).of(current, node.get());
    Credential operator = ensureClientSecrets(objects, authorities.cluster(), now, validity);
    objects.writeSecret(nodeSecret, nodeSecret.getMetadata(), files.files());
    announce(cluster, nodeSecret, files);
    follow(cluster, authorities, files, operator);
  }

  @Override
  public Optional<String> confirm(KafkaCluster cluster, List<Node> nodes) {
    return Optional.ofNullable(rollouts.get(ClusterKey.of(cluster)))
        .map(rollout -> rollout.advance(kube, routes, cluster, nodes))
        .filter(behind -> !behind.isEmpty())
        .map(
            behind ->
                "Waiting for "
                    + String.join(", ", behind)
                    + " to load new certificates, which needs no restart.");
  }

  /**
   * The operator's own certificate, and the CA for clients. Written before the nodes' files, so
   * that both know a new CA first.
   */
  private static Credential ensureClientSecrets(
      ClusterObjects objects, Authority ca, Instant now, Duration validity) {
    Map<String, String> trust = Map.of(Secrets.CA_CRT, Pem.of(ca.trusted()));
    String publicName = Secrets.publicCa(objects.names());
    objects.writeSecret(objects.get(Secret.class, publicName), publicName, Map.of(), trust);
    String name = Secrets.operator(objects.names());
    Secret current = objects.get(Secret.class, name);
    Credential operator =
        ca.keepOrIssue(Credential.read(Secrets.text(current)), Subject.OPERATOR, now, validity);
    Map<String, String> files = new TreeMap<>(trust);
    files.putAll(operator.files());
    objects.writeSecret(current, name, Map.of(), files);
    return operator;
  }

  private static Lifetimes lifetimesOrDefaults(KafkaCluster cluster) {
    try {
      return Lifetimes.of(cluster.spec());
    } catch (InvalidAccessException refused) {
      return Lifetimes.of(KafkaClusterSpec.EMPTY);
    }
  }

  /** The node certificate that every node was seen to present, if any. */
  private @Nullable X509Certificate served(KafkaCluster cluster, List<Node> nodes) {
    Rollout rollout = rollouts.get(ClusterKey.of(cluster));
    return rollout != null && rollout.reached(nodes) ? rollout.expected() : null;
  }

  private void announce(KafkaCluster cluster, @Nullable Secret before, NodeFiles files) {
    if (before != null && !files.files().equals(Secrets.text(before))) {
      kube.events()
          .normal(
              cluster,
              "CertificatesUpdated",
              "Gave the nodes new certificates; their own is valid until "
                  + files.node().expires()
                  + ".");
    }
  }

  private void follow(
      KafkaCluster cluster, Authorities authorities, NodeFiles files, Credential operator) {
    X509Certificate expected = files.node().certificate();
    rollouts.compute(
        ClusterKey.of(cluster),
        (key, rollout) ->
            rollout != null && rollout.expected().equals(expected)
                ? rollout
                : new Rollout(expected, operator, authorities.cluster().trusted()));
    expiries.show(ClusterKey.of(cluster), authorities, files.files());
  }

  private static NodeAccess describe(
      ClusterObjects objects,
      List<ClientListener> listeners,
      List<ClientListener> open,
      Addressing addressing,
      AddressBook book) {
    Map<Integer, Map<String, String>> nodeSettings = new TreeMap<>();
    book.nodes()
        .forEach((id, advertised) -> nodeSettings.put(id, ListenerSettings.node(advertised, open)));
    List<EnvVar> env =
        open.stream().anyMatch(ListenerSettings::usesHostIp)
            ? List.of(
                new EnvVarBuilder()
                    .withName(ListenerSettings.HOST_IP_VARIABLE)
                    .withNewValueFrom()
                    .withNewFieldRef("v1", "status.hostIP")
                    .endValueFrom()
                    .build())
            : List.of();
    List<ContainerPort> ports =
        Stream.concat(
                Stream.of(
                    new ContainerPortBuilder()
                        .withName("replication")
                        .withContainerPort(ClusterNames.INTERNAL_PORT)),
                open.stream()
                    .map(listener -> new ContainerPortBuilder().withContainerPort(listener.port())))
            .map(port -> port.withProtocol("TCP").build())
            .toList();
    List<String> pending =
        listeners.stream()
            .flatMap(listener -> addressing.pendingServices(listener).stream())
            .toList();
    return new NodeAccess(
        ListenerSettings.shared(
            open, objects.cluster().spec().authorization() == KafkaClusterSpec.Authorization.ACL),
        nodeSettings,
        List.of(
            new VolumeBuilder()
                .withName(VOLUME)
                .withNewSecret()
                .withSecretName(Secrets.nodes(objects.names()))
                .endSecret()
                .build()),
        List.of(
            new VolumeMountBuilder()
                .withName(VOLUME)
                .withMountPath(ListenerSettings.TLS_DIRECTORY)
                .withReadOnly(true)
                .build()),
        env,
        ports,
        listeners.stream()
            .map(
                listener ->
                    status(
                        objects.names(),
                        listener,
                        open.contains(listener) ? addressing.bootstrap(listener) : List.of()))
            .toList(),
        Integer.toString(book.revision()),
        pending.isEmpty()
            ? null
            : "spec.listeners: waiting for an address on the Services "
                + String.join(", ", pending)
                + ". Their Events say why; where no load balancer can be had, use type nodeport.");
  }

  private static ListenerAddress status(
      ClusterNames names, ClientListener listener, List<Address> bootstrap) {
    return new ListenerAddress(
        listener.name(),
        bootstrap.isEmpty()
            ? null
            : bootstrap.stream().map(Address::toString).collect(Collectors.joining(",")),
        listener.tls()
            ? Objects.requireNonNullElse(
                listener.spec().certificateSecret(), Secrets.publicCa(names))
            : null);
  }

  private static List<String> hostIps(ClusterObjects objects, List<ClientListener> listeners) {
    if (listeners.stream().noneMatch(ListenerSettings::usesHostIp)) {
      return List.of();
    }
    return objects.list(Pod.class).stream()
        .filter(
            pod ->
                "true".equals(pod.getMetadata().getLabels().get(Labels.BROKER))
                    && pod.getStatus() != null)
        .map(pod -> pod.getStatus().getHostIP())
        .filter(Objects::nonNull)
        .distinct()
        .sorted()
        .toList();
  }

  private static AddressBook addressBook(@Nullable Secret secret) {
    String json = secret == null ? null : Annotations.get(secret, ADDRESSES);
    try {
      return json == null ? AddressBook.EMPTY : JSON.readValue(json, AddressBook.class);
    } catch (JsonProcessingException edited) {
      return AddressBook.EMPTY;
    }
  }
}
