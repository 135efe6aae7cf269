package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.core.launch.PropertiesText;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Converts a KafkaBridge to a ConfigMap, a Deployment and a Service that run Strimzi's HTTP bridge
 * with no operator. They keep the names that Strimzi gave them.
 */
final class StrimziBridgeConverter {
  static final String NAME_LABEL = "app.kubernetes.io/name";
  static final String APPLICATION = "kafka-bridge";
  private static final String IMAGE = "quay.io/strimzi/kafka-bridge:1.1.0";
  private static final String DIRECTORY = "/etc/kafka-bridge";
  private static final String CONFIG_FILE = "application.properties";
  private static final String PORT_NAME = "rest-api";
  private static final String LABEL = "app.kubernetes.io/instance";

  /** Strimzi ignores these in the clients' config. */
  private static final Pattern IGNORED =
      Pattern.compile(
          "bootstrap\\.servers|group\\.id|(sasl|security)\\..*|ssl\\.(?!endpoint\\.identification\\.algorithm|cipher\\.suites|protocol|enabled\\.protocols).*");

  private final StrimziResource source;
  private final StrimziField from;
  private final StrimziSetup setup;
  private final String name;

  /** Empty if the bridge goes on using the same Kafka. */
  private final Optional<StrimziService> converted;

  private final Map<String, String> settings = new TreeMap<>();

  /** The sources of the one volume, which holds the settings and what they refer to. */
  private final ArrayNode files = JsonNodeFactory.instance.arrayNode();

  private StrimziBridgeConverter(StrimziResource source, StrimziSetup setup) {
    this.source = source;
    this.setup = setup;
    from = source.spec();
    name = source.name() + "-bridge";
    converted =
        StrimziService.in(from.get("bootstrapServers"), setup)
            .filter(service -> service.listener().isPresent());
  }

  static void convert(StrimziResource source, StrimziSetup setup) {
    StrimziField login = source.spec().get("authentication");
    if (!source.spec().get("bootstrapServers").exists()) {
      source.skip(
          ConversionNote.Kind.AFFECTS_CLIENTS, "Skipped: spec.bootstrapServers is missing.");
    } else if (login.exists()
        && !login.get("type").peek().matches("tls|plain|scram-sha-(256|512)")) {
      source.skip(
          ConversionNote.Kind.AFFECTS_CLIENTS,
          "spec.authentication is no certificate, SCRAM or PLAIN. Skipped; run the standalone bridge with your own settings.");
    } else {
      new StrimziBridgeConverter(source, setup).convert();
    }
  }

  private void convert() {
    String namespace = setup.namespaceBeside(source, converted.flatMap(StrimziService::kafka));
    files.addObject().putObject("configMap").put("name", name + "-config");
    settings.put("bridge.id", source.name());
    connection();
    int port = http();
    clients();
    add("v1", "ConfigMap", name + "-config", namespace)
        .putObject("data")
        .put(CONFIG_FILE, PropertiesText.write(settings));
    deployment(add("apps/v1", "Deployment", name, namespace).putObject("spec"), port);
    ObjectNode service = add("v1", "Service", name + "-service", namespace).putObject("spec");
    selector(service.putObject("selector"));
    service
        .putArray("ports")
        .addObject()
        .put("name", PORT_NAME)
        .put("port", port)
        .put("targetPort", PORT_NAME);
    source
        .metadata()
        .get("name")
        .changed(
            "it becomes the Deployment %s of the standalone bridge, which no operator looks after. Restart it when a certificate or password changes."
                .formatted(name));
  }

  private void connection() {
    StrimziField address = from.get("bootstrapServers");
    String old = address.text();
    settings.put(
        "kafka.bootstrap.servers", converted.map(one -> one.newAddress(setup)).orElse(old));
    if (converted.isEmpty()) {
      StrimziService.in(address, setup)
          .ifPresent(any -> address.changed("it still names Strimzi's Kafka."));
    }
    StrimziField login = from.get("authentication");
    String type = login.get("type").text();
    boolean sasl = login.exists() && !type.equals("tls");
    String transport = from.get("tls").exists() ? "SSL" : "PLAINTEXT";
    settings.put("kafka.security.protocol", sasl ? "SASL_" + transport : transport);
    trust();
    if (sasl) {
      String user = login.get("username").text();
      StrimziField secret = login.get("passwordSecret");
      secret.take();
      Optional<StrimziResource> known = setup.find("KafkaUser", user, source.namespace());
      // A converted KafkaUser's Secret has the password, wherever it came from.
      String password =
          converted.isPresent() && known.isPresent()
              ? reference(
                  "password", StrimziUserConverter.secretName(known.get(), setup), "password")
              : reference(
                  "password", secret.get("secretName").peek(), secret.get("password").peek());
      settings.put("kafka.sasl.mechanism", type.toUpperCase(Locale.ROOT));
      settings.put(
          "kafka.sasl.jaas.config",
          "org.apache.kafka.common.security.%sLoginModule required username=\"%s\" password=\"%s\";"
              .formatted(
                  type.equals("plain") ? "plain.Plain" : "scram.Scram",
                  user.replaceAll("[\"\\\\]", "\\\\$0"),
                  password));
    } else if (login.exists()) {
      StrimziField pair = login.get("certificateAndKey");
      String secret = pair.get("secretName").text();
      settings.put("kafka.ssl.keystore.type", "PEM");
      settings.put(
          "kafka.ssl.keystore.certificate.chain",
          reference("user.crt", secret, pair.get("certificate").text()));
      settings.put("kafka.ssl.keystore.key", reference("user.key", secret, pair.get("key").text()));
    }
  }

  private void trust() {
    StringBuilder all = new StringBuilder();
    for (StrimziField trusted : from.get("tls", "trustedCertificates").items()) {
      String secret = trusted.get("secretName").text();
      all.append(
              reference(
                  "ca-" + files.size() + ".crt",
                  converted.map(one -> one.newCaSecret(secret)).orElse(secret),
                  StrimziService.trustedKey(trusted)))
          .append('\n');
    }
    if (!all.isEmpty()) {
      settings.put("kafka.ssl.truststore.type", "PEM");
      settings.put("kafka.ssl.truststore.certificates", all.toString());
    }
  }

  /** Returns the port. */
  private int http() {
    StrimziField http = from.get("http");
    StrimziField pair = http.get("tls", "certificateAndKey");
    int port =
        http.get("port").peek().matches("[1-9]\\d{0,4}")
            ? Integer.parseInt(http.get("port").text())
            : 8080;
    settings.put("http.port", Integer.toString(port));
    if (port == 8081) {
      settings.put("http.management.port", "8082");
    }
    if (http.get("tls").exists()) {
      String secret = pair.get("secretName").text();
      settings.put("http.ssl.enable", "true");
      settings.put(
          "http.ssl.certificate.location",
          mount("http.crt", secret, pair.get("certificate").text()));
      settings.put("http.ssl.key.location", mount("http.key", secret, pair.get("key").text()));
      for (String key : List.of("ssl.enabled.protocols", "ssl.enabled.cipher.suites")) {
        set("http." + key, http.get("tls", "config", key));
      }
    }
    if (http.get("cors").exists()) {
      settings.put("http.cors.enabled", "true");
      set("http.cors.allowedOrigins", http.get("cors", "allowedOrigins"));
      set("http.cors.allowedMethods", http.get("cors", "allowedMethods"));
    }
    set("http.consumer.enabled", from.get("consumer", "enabled"));
    set("http.timeoutSeconds", from.get("consumer", "timeoutSeconds"));
    set("http.producer.enabled", from.get("producer", "enabled"));
    return port;
  }

  private void clients() {
    for (String client : List.of("adminClient", "producer", "consumer")) {
      String prefix = "kafka." + client.replace("Client", "") + ".";
      StrimziSettings.of(from.get(client, "config"))
          .forEach(
              (key, value) -> {
                if (IGNORED.matcher(key).matches()) {
                  value.leaveOut("Strimzi ignored it.");
                } else if (key.startsWith("config.providers") || value.peek().contains("${")) {
                  value.unsupported("config providers are not converted. Give the value.");
                } else {
                  set(prefix + key, value);
                }
              });
    }
    StrimziSettings.of(from.get("config"))
        .forEach(
            (key, value) -> {
              if (key.matches("(kafka|http)\\..*|bridge\\.(id|tracing|metrics).*")) {
                value.leaveOut("Strimzi ignored it.");
              } else {
                set(key, value);
              }
            });
    from.get("enableMetrics")
        .or(from.get("metricsConfig"))
        .leaveOut("set bridge.metrics in the ConfigMap.");
  }

  private void deployment(ObjectNode spec, int port) {
    from.get("replicas").copyNumberTo(spec, "replicas");
    selector(spec.putObject("selector").putObject("matchLabels"));
    Map.Entry<String, String> label = Map.entry(LABEL, source.name());
    ObjectNode holder = spec.objectNode();
    new StrimziPodConverter("bridge", label, Map.of("bridge", label))
        .convert(from, from.get("jvmOptions"), holder);
    ObjectNode template = holder.withObjectProperty("podTemplate");
    spec.set("template", template);
    selector(template.withObjectProperty("metadata").withObjectProperty("labels"));
    ObjectNode pod = template.withObjectProperty("spec").put("automountServiceAccountToken", false);
    from.get("template", "pod", "securityContext").copyTo(pod, "securityContext");
    ArrayNode volumes = pod.withArrayProperty("volumes");
    volumes.addObject().put("name", "bridge-config").putObject("projected").set("sources", files);
    volumes.addObject().put("name", "bridge-tmp").putObject("emptyDir");

    ObjectNode container = pod.withObject("/containers/0").put("name", "bridge");
    container.put("image", from.get("image").text(IMAGE));
    container
        .putArray("command")
        .add("/opt/strimzi/bin/kafka_bridge_run.sh")
        .add("--config-file=" + DIRECTORY + "/" + CONFIG_FILE);
    container.putArray("ports").addObject().put("name", PORT_NAME).put("containerPort", port);
    container.putObject("readinessProbe").putObject("tcpSocket").put("port", PORT_NAME);
    from.get("template", "bridgeContainer", "securityContext").copyTo(container, "securityContext");
    StrimziPodConverter.resources(from.get("resources"), container);
    ArrayNode mounts = container.withArrayProperty("volumeMounts");
    mounts.addObject().put("name", "bridge-config").put("mountPath", DIRECTORY);
    mounts.addObject().put("name", "bridge-tmp").put("mountPath", "/tmp");
    for (String probe : List.of("livenessProbe", "readinessProbe")) {
      from.get(probe).leaveOut("a pod is ready once its port is open.");
    }
  }

  private void selector(ObjectNode labels) {
    labels.put(NAME_LABEL, APPLICATION).put(LABEL, source.name());
  }

  private ObjectNode add(String apiVersion, String kind, String name, @Nullable String namespace) {
    ObjectNode manifest = StrimziSetup.add(source, kind, name, namespace, null);
    manifest.put("apiVersion", apiVersion).remove("spec");
    return manifest;
  }

  private void set(String key, StrimziField field) {
    if (field.node().isArray()) {
      settings.put(
          key, field.take().valueStream().map(JsonNode::asText).collect(Collectors.joining(",")));
    } else if (field.node().isValueNode() && !field.node().isNull()) {
      settings.put(key, field.take().asText());
    }
  }

  /** Returns the path at which the Secret's key is mounted. */
  private String mount(String file, String secret, String key) {
    ObjectNode mounted = files.addObject().putObject("secret").put("name", secret);
    mounted.putArray("items").addObject().put("key", key).put("path", file);
    return DIRECTORY + "/" + file;
  }

  /** Returns the placeholder for which Kafka's clients put the Secret's value. */
  private String reference(String file, String secret, String key) {
    mount(file, secret, key);
    settings.put("kafka.config.providers", "dir");
    settings.put(
        "kafka.config.providers.dir.class",
        "org.apache.kafka.common.config.provider.DirectoryConfigProvider");
    settings.put("kafka.config.providers.dir.param.allowed.paths", DIRECTORY);
    return "${dir:%s:%s}".formatted(DIRECTORY, file);
  }
}
