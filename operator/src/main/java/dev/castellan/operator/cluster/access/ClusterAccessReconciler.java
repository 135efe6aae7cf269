package dev.castellan.operator.cluster.access;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.castellan.core.access.Address;
import dev.castellan.core.access.AdvertisedAddresses;
import dev.castellan.core.access.CertificateLifetimes;
import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.ListenerSettings;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.cluster.KafkaClusterStatus.ListenerAddress;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.ClusterAuthorities;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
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
public final class ClusterAccessReconciler implements ClusterAccess {
  /** On the nodes' Secret: the {@link AdvertisedAddresses}, as JSON. */
  private static final String ADDRESSES = "castellan.dev/addresses";

  private static final String VOLUME = "castellan-tls";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Kube kube;
  private final ClusterEndpoints endpoints;
  private final CertificateExpiryReporter expiries;
  private final Map<ClusterKey, CertificateRollout> rollouts = new ConcurrentHashMap<>();

  public ClusterAccessReconciler(Kube kube) {
    this(kube, ClusterEndpoints.IN_CLUSTER);
  }

  public ClusterAccessReconciler(Kube kube, ClusterEndpoints endpoints) {
    this.kube = kube;
    this.endpoints = endpoints;
    this.expiries = new CertificateExpiryReporter(kube);
    kube.clusters()
        .onChange(
            cluster -> {
              if (kube.clusters().get(cluster).isEmpty()) {
                rollouts.remove(cluster);
              }
            });
  }

  @Override
  public NodeAccess ensure(KafkaCluster cluster, ClientAccess clients, List<ClusterNode> nodes) {
    OwnedObjectClient objects = new OwnedObjectClient(kube.client(), cluster);
    KafkaClusterSpec spec = cluster.spec();
    List<ClientListener> listeners = ClientListener.of(spec);
    List<ClusterNode> brokers = nodes.stream().filter(ClusterNode::broker).toList();
    CertificateLifetimes lifetimes = CertificateLifetimes.of(spec);
    NodeTlsFiles.Supplied supplied = NodeTlsFiles.Supplied.read(objects, listeners);
    Map<String, String> secretSettings = ConfigSecret.read(objects);
    Secret nodeSecret = objects.get(Secret.class, Secrets.nodes(objects.names()));
    AdvertisedAddresses known = addressBook(nodeSecret);

    NetworkPolicyReconciler.ensure(objects, clients, kube.settings().namespace());
    ListenerAddressResolver resolver =
        new ListenerAddressResolver(
            objects.names(),
            nodes,
            ListenerServiceReconciler.ensure(objects, listeners, clients, brokers, known),
            known,
            hostIps(objects, listeners));
    List<ClientListener> open = listeners.stream().filter(resolver::isOpen).toList();
    AdvertisedAddresses addresses = resolver.book(open);

    Instant now = kube.clock().instant();
    ClusterAuthorities authorities =
        CaSecretReconciler.ensure(
            objects, kube.events(), lifetimes, now, served(cluster, nodes), true);
    NodeTlsFiles files =
        NodeTlsFiles.plan(
            Secrets.text(nodeSecret),
            authorities,
            listeners,
            supplied,
            resolver,
            now,
            lifetimes.validity());
    CertificateAndKey operator =
        ensureClientSecrets(objects, authorities.cluster(), now, lifetimes.validity());
    objects.writeSecret(
        nodeSecret,
        Secrets.nodes(objects.names()),
        Map.of(ADDRESSES, JSON.valueToTree(addresses).toString()),
        files.files());
    announce(cluster, nodeSecret, files);
    follow(cluster, authorities, files, operator);
    return ConfigSecret.ensure(objects, secretSettings)
        .addTo(describe(objects, listeners, clients, open, resolver, addresses));
  }

  @Override
  public void renew(KafkaCluster cluster, List<ClusterNode> nodes) {
    OwnedObjectClient objects = new OwnedObjectClient(kube.client(), cluster);
    Secret nodeSecret = objects.get(Secret.class, Secrets.nodes(objects.names()));
    Map<String, String> current = Secrets.text(nodeSecret);
    String pem = current.get(ListenerSettings.NODE_FILE);
    Optional<CertificateAndKey> node = CertificateAndKey.read(pem, pem);
    // New CAs in place of lost ones would lock every client out, which is more than a renewal.
    if (nodeSecret == null
        || node.isEmpty()
        || objects.get(Secret.class, Secrets.authorities(objects.names())) == null) {
      return;
    }
    CertificateLifetimes lifetimes = lifetimesOrDefaults(cluster);
    Duration validity = node.get().lifetime();
    Instant now = kube.clock().instant();
    ClusterAuthorities authorities =
        CaSecretReconciler.ensure(
            objects, kube.events(), lifetimes, now, served(cluster, nodes), false);
    NodeTlsFiles files =
        new NodeTlsRenewer(objects, authorities, now, validity).of(current, node.get());
    CertificateAndKey operator = ensureClientSecrets(objects, authorities.cluster(), now, validity);
    objects.writeSecret(nodeSecret, nodeSecret.getMetadata(), files.files());
    announce(cluster, nodeSecret, files);
    follow(cluster, authorities, files, operator);
  }

  @Override
  public Optional<String> confirm(KafkaCluster cluster, List<ClusterNode> nodes) {
    return Optional.ofNullable(rollouts.get(ClusterKey.of(cluster)))
        .map(rollout -> rollout.advance(kube, endpoints, cluster, nodes))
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
  private static CertificateAndKey ensureClientSecrets(
      OwnedObjectClient objects, CertificateAuthority ca, Instant now, Duration validity) {
    Map<String, String> trust = Map.of(Secrets.CA_CRT, Pem.of(ca.trusted()));
    String publicName = Secrets.publicCa(objects.names());
    objects.writeSecret(objects.get(Secret.class, publicName), publicName, Map.of(), trust);
    String name = Secrets.operator(objects.names());
    Secret current = objects.get(Secret.class, name);
    CertificateAndKey operator =
        ca.keepOrIssue(
            CertificateAndKey.read(Secrets.text(current)),
            CertificateSubject.OPERATOR,
            now,
            validity);
    Map<String, String> files = new TreeMap<>(trust);
    files.putAll(operator.files());
    objects.writeSecret(current, name, Map.of(), files);
    return operator;
  }

  private static CertificateLifetimes lifetimesOrDefaults(KafkaCluster cluster) {
    try {
      return CertificateLifetimes.of(cluster.spec());
    } catch (InvalidAccessException refused) {
      return CertificateLifetimes.of(KafkaClusterSpec.EMPTY);
    }
  }

  /** The node certificate that every node was seen to present, if any. */
  private @Nullable X509Certificate served(KafkaCluster cluster, List<ClusterNode> nodes) {
    CertificateRollout rollout = rollouts.get(ClusterKey.of(cluster));
    return rollout != null && rollout.reached(nodes) ? rollout.expected() : null;
  }

  private void announce(KafkaCluster cluster, @Nullable Secret before, NodeTlsFiles files) {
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
      KafkaCluster cluster,
      ClusterAuthorities authorities,
      NodeTlsFiles files,
      CertificateAndKey operator) {
    X509Certificate expected = files.node().certificate();
    rollouts.compute(
        ClusterKey.of(cluster),
        (key, rollout) ->
            rollout != null && rollout.expected().equals(expected)
                ? rollout
                : new CertificateRollout(expected, operator, authorities.cluster().trusted()));
    expiries.show(ClusterKey.of(cluster), authorities, files.files());
  }

  private static NodeAccess describe(
      OwnedObjectClient objects,
      List<ClientListener> listeners,
      ClientAccess clients,
      List<ClientListener> open,
      ListenerAddressResolver resolver,
      AdvertisedAddresses addresses) {
    Map<Integer, Map<String, String>> nodeSettings = new TreeMap<>();
    addresses
        .nodes()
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
            .flatMap(listener -> resolver.pendingServices(listener).stream())
            .toList();
    return new NodeAccess(
        ListenerSettings.shared(open, clients.acl()),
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
                        objects,
                        listener,
                        open.contains(listener) ? resolver.bootstrap(listener) : List.of()))
            .toList(),
        Integer.toString(addresses.revision()),
        pending.isEmpty()
            ? null
            : "spec.listeners: waiting for an address on the Services "
                + String.join(", ", pending)
                + ". Their Events say why; where no load balancer can be had, use type nodeport.");
  }

  private static ListenerAddress status(
      OwnedObjectClient objects, ClientListener listener, List<Address> bootstrap) {
    return new ListenerAddress(
        listener.name(),
        bootstrap.isEmpty()
            ? null
            : bootstrap.stream().map(Address::toString).collect(Collectors.joining(",")),
        listener.tls() ? caSecret(objects, listener) : null);
  }

  /** Null for a certificateSecret that does not say who signed it, as a public CA's need not. */
  private static @Nullable String caSecret(OwnedObjectClient objects, ClientListener listener) {
    String own = listener.spec().certificateSecret();
    if (own == null) {
      return Secrets.publicCa(objects.names());
    }
    String ca =
        objects.namedSecret(listener.field() + ".certificateSecret", own).get(Secrets.CA_CRT);
    return Pem.certificates(ca).isEmpty() ? null : own;
  }

  private static List<String> hostIps(OwnedObjectClient objects, List<ClientListener> listeners) {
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

  private static AdvertisedAddresses addressBook(@Nullable Secret secret) {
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
