package dev.castellan.core.access;

import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.Listener.Authentication;
import dev.castellan.crds.cluster.OAuth;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The broker settings that say how a node is reached and who may do what. */
public final class ListenerSettings {
  public static final String CONTROLLER = "CONTROLLER";
  public static final String INTERNAL = "INTERNAL";
  public static final String TLS_DIRECTORY = "/etc/castellan-tls";

  /** The node's key and certificate chain. */
  public static final String NODE_FILE = "node.pem";

  /** The CAs whose certificates the internal listeners accept. */
  public static final String TRUST_FILE = "ca.crt";

  /** The variable that holds the address of the pod's Kubernetes node. */
  public static final String HOST_IP_VARIABLE = "CASTELLAN_HOST_IP";

  /** A host that Kafka replaces with that variable: it is not known until the pod is scheduled. */
  public static final String HOST_IP = "${env:" + HOST_IP_VARIABLE + "}";

  private ListenerSettings() {}

  public static String keyFile(ClientListener listener) {
    return "listener-" + listener.name() + ".pem";
  }

  public static String trustFile(ClientListener listener) {
    return "clients-" + listener.name() + ".crt";
  }

  /** The CAs of the listener's OAuth provider. */
  public static String providerCaFile(ClientListener listener) {
    return "provider-" + listener.name() + ".crt";
  }

  /** Whether brokers advertise their pod's hostIP on this listener. */
  public static boolean usesHostIp(ClientListener listener) {
    return listener.usesNodeAddress() && !listener.usesExternalIp();
  }

  /** The settings that every node of the cluster has. */
  public static SortedMap<String, String> shared(
      List<ClientListener> listeners, boolean denyByDefault) {
    SortedMap<String, String> settings = new TreeMap<>();
    settings.put("controller.listener.names", CONTROLLER);
    settings.put("inter.broker.listener.name", INTERNAL);
    settings.put(
        "listener.security.protocol.map",
        Stream.concat(
                Stream.of(CONTROLLER + ":SSL", INTERNAL + ":SSL"),
                listeners.stream()
                    .map(listener -> listener.kafkaName() + ":" + listener.protocol()))
            .collect(Collectors.joining(",")));
    settings.put("ssl.engine.factory.class", "dev.castellan.broker.tls.ReloadingSslEngineFactory");
    settings.put("authorizer.class.name", "dev.castellan.broker.guard.Guard");
    settings.put("principal.builder.class", "dev.castellan.broker.guard.GuardPrincipalBuilder");
    settings.put("castellan.guard.port", Integer.toString(ClusterNames.GUARD_PORT));
    settings.put("allow.everyone.if.no.acl.found", Boolean.toString(!denyByDefault));
    for (String own : List.of(CONTROLLER, INTERNAL)) {
      putStore(settings, own, "keystore", NODE_FILE);
      requireClientCertificate(settings, own, TRUST_FILE);
    }
    listeners.forEach(listener -> putListener(settings, listener));
    return settings;
  }

  /** The setting for these super users; none without any. */
  public static Map<String, String> superUsers(List<String> names) {
    return names.isEmpty()
        ? Map.of()
        : Map.of(
            "super.users",
            names.stream().map(name -> "User:" + name).collect(Collectors.joining(";")));
  }

  /**
   * The settings of one node.
   *
   * @param advertised by Kafka's name of the listener, what clients of it are told
   * @param listeners the cluster's listeners, for their ports
   */
  public static SortedMap<String, String> node(
      SortedMap<String, Address> advertised, List<ClientListener> listeners) {
    Map<String, Integer> ports =
        new HashMap<>(
            Map.of(CONTROLLER, ClusterNames.CONTROLLER_PORT, INTERNAL, ClusterNames.INTERNAL_PORT));
    listeners.forEach(listener -> ports.put(listener.kafkaName(), listener.port()));
    return new TreeMap<>(
        Map.of(
            "listeners",
                advertised.keySet().stream()
                    .map(name -> name + "://:" + ports.get(name))
                    .collect(Collectors.joining(",")),
            "advertised.listeners",
                advertised.entrySet().stream()
                    .map(entry -> entry.getKey() + "://" + entry.getValue())
                    .collect(Collectors.joining(","))));
  }

  private static void putListener(Map<String, String> settings, ClientListener listener) {
    String name = listener.kafkaName();
    if (listener.tls()) {
      putStore(settings, name, "keystore", keyFile(listener));
    }
    if (listener.authentication() == Authentication.MTLS) {
      requireClientCertificate(settings, name, trustFile(listener));
    }
    if (listener.authentication() == Authentication.SCRAM_SHA_512) {
      settings.put("security.providers", "dev.castellan.broker.scram.ScramProvider");
      settings.put(prefix(name) + "sasl.enabled.mechanisms", ClientConfigText.SCRAM_SHA_512);
      settings.put(
          prefix(name) + "scram-sha-512.sasl.jaas.config",
          ClientConfigText.SCRAM_MODULE + " required;");
    }
    OAuth oauth = listener.spec().oauth();
    if (oauth != null) {
      OAuthListeners.settings(oauth)
          .forEach((key, value) -> settings.put(prefix(name) + key, value));
      if (oauth.caSecret() != null) {
        // Kafka itself has no use for it, since the listener asks for no client certificate.
        putStore(settings, name, "truststore", providerCaFile(listener));
      }
    }
    if (usesHostIp(listener)) {
      settings.put("config.providers", "env");
      settings.put(
          "config.providers.env.class",
          "org.apache.kafka.common.config.provider.EnvVarConfigProvider");
      settings.put("config.providers.env.param.allowlist.pattern", HOST_IP_VARIABLE);
    }
  }

  private static void requireClientCertificate(
      Map<String, String> settings, String listener, String trustFile) {
    settings.put(prefix(listener) + "ssl.client.auth", "required");
    putStore(settings, listener, "truststore", trustFile);
  }

  private static void putStore(
      Map<String, String> settings, String listener, String store, String file) {
    settings.put(prefix(listener) + "ssl." + store + ".type", "PEM");
    settings.put(prefix(listener) + "ssl." + store + ".location", TLS_DIRECTORY + "/" + file);
  }

  static String prefix(String listener) {
    return "listener.name." + listener.toLowerCase(Locale.ROOT) + ".";
  }
}
