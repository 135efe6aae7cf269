package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.Address;
import dev.castellan.core.access.AdvertisedAddresses;
import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.ListenerSettings;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaClusterStatus.ListenerAddress;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.api.model.ContainerPort;
import io.fabric8.kubernetes.api.model.ContainerPortBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarBuilder;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns the listeners' addresses and the Secrets into the nodes' settings and parts of their pods.
 */
record NodeConnectionConfigBuilder(
    ListenerAddressResolver resolver, NodeTlsFiles.Supplied supplied, ConfigSecret config) {
  private static final String TLS_VOLUME = "castellan-tls";
  private static final String ADDRESS_VOLUME = "castellan-address";

  NodeConnectionConfig build(ClientAccess clients) {
    List<ClientListener> open = resolver.open();
    AdvertisedAddresses addresses = resolver.addresses();
    Map<Integer, Map<String, String>> nodeSettings = new TreeMap<>();
    addresses
        .nodes()
        .forEach((id, advertised) -> nodeSettings.put(id, ListenerSettings.node(advertised, open)));
    List<ContainerPort> ports = new ArrayList<>();
    ports.add(port(ClusterNames.INTERNAL_PORT).withName("replication").build());
    open.forEach(listener -> ports.add(port(listener.port()).build()));
    Map<String, String> settings = new TreeMap<>(ListenerSettings.shared(open, clients.acl()));
    settings.putAll(ListenerSettings.superUsers(clients.superUsers()));
    List<Volume> volumes =
        new ArrayList<>(List.of(volume(TLS_VOLUME, Secrets.nodes(resolver.names()))));
    List<VolumeMount> mounts =
        new ArrayList<>(List.of(mount(TLS_VOLUME, ListenerSettings.TLS_DIRECTORY)));
    if (!config.keys().isEmpty()) {
      config.addTo(settings);
      volumes.add(volume(ConfigSecret.VOLUME, config.name()));
      mounts.add(mount(ConfigSecret.VOLUME, PodLayout.SECRET_SETTINGS_DIR));
    }
    if (open.stream().anyMatch(ClientListener::usesExternalIp)) {
      volumes.add(externalIp());
      mounts.add(mount(ADDRESS_VOLUME, PodLayout.ADDRESS_DIR));
    }
    return new NodeConnectionConfig(
        settings,
        nodeSettings,
        volumes,
        mounts,
        open.stream().anyMatch(ListenerSettings::usesHostIp) ? List.of(hostIp()) : List.of(),
        ports,
        resolver.listeners().stream()
            .map(listener -> status(listener, open.contains(listener)))
            .toList(),
        addresses.revision() + config.revision(),
        resolver.waitingFor().orElse(null));
  }

  private ListenerAddress status(ClientListener listener, boolean open) {
    String servers =
        resolver.bootstrap(listener).stream()
            .map(Address::toString)
            .collect(Collectors.joining(","));
    return new ListenerAddress(
        listener.name(),
        open && !servers.isEmpty() ? servers : null,
        listener.tls() ? caSecret(listener) : null);
  }

  /** Null for a certificateSecret that does not say who signed it, as a public CA's need not. */
  private @Nullable String caSecret(ClientListener listener) {
    String own = listener.spec().certificateSecret();
    if (own == null) {
      return Secrets.publicCa(resolver.names());
    }
    return supplied.secretsWithCa().contains(own) ? own : null;
  }

  private static EnvVar hostIp() {
    return new EnvVarBuilder()
        .withName(ListenerSettings.HOST_IP_VARIABLE)
        .withNewValueFrom()
        .withNewFieldRef("v1", "status.hostIP")
        .endValueFrom()
        .build();
  }

  private static Volume externalIp() {
    return new VolumeBuilder()
        .withName(ADDRESS_VOLUME)
        .withNewDownwardAPI()
        .addNewItem()
        .withPath(PodLayout.EXTERNAL_IP)
        .withNewFieldRef("v1", "metadata.annotations['" + BrokerHosts.EXTERNAL_IP + "']")
        .endItem()
        .endDownwardAPI()
        .build();
  }

  private static ContainerPortBuilder port(int number) {
    return new ContainerPortBuilder().withContainerPort(number).withProtocol("TCP");
  }

  private static Volume volume(String name, String secret) {
    return new VolumeBuilder()
        .withName(name)
        .withNewSecret()
        .withSecretName(secret)
        .endSecret()
        .build();
  }

  private static VolumeMount mount(String name, String path) {
    return new VolumeMountBuilder().withName(name).withMountPath(path).withReadOnly(true).build();
  }
}
