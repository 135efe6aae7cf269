package dev.castellan.cli.convert;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.crds.Labels;
import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Makes a KafkaCluster's pools of KafkaNodePools, or of a Kafka's own brokers and ZooKeeper. */
final class StrimziPoolConverter {
  private static final String BROKERS = "kafka";
  private static final String CONTROLLERS = "kraft";
  private static final int MAX_REPLICAS = 1000;
  private static final String MIN_MEMORY = "768Mi";
  private static final BigDecimal MIB = BigDecimal.valueOf(1 << 20);

  private final StrimziResource kafka;
  private final ArrayNode pools;
  private final Map<JsonNode, StrimziField> origins = new IdentityHashMap<>();
  private final StrimziPodConverter pods;

  private StrimziPoolConverter(
      StrimziResource kafka, ArrayNode pools, List<StrimziResource> nodePools) {
    this.kafka = kafka;
    this.pools = pools;
    Map.Entry<String, String> all = Map.entry(Labels.CLUSTER, kafka.name());
    pods =
        new StrimziPodConverter(
            "kafka",
            all,
            Map.of(
                "kafka",
                nodePools.isEmpty() ? Map.entry(Labels.POOL, BROKERS) : all,
                "zookeeper",
                Map.entry(Labels.POOL, CONTROLLERS)));
  }

  /** Writes spec.pools, and returns the brokers. */
  static List<StrimziBroker> convert(StrimziResource kafka, StrimziSetup setup, ObjectNode spec) {
    List<StrimziResource> nodePools =
        setup.all("KafkaNodePool").stream()
            .filter(pool -> !pool.skipped() && setup.kafkaOf(pool).equals(Optional.of(kafka)))
            .toList();
    var converter = new StrimziPoolConverter(kafka, spec.putArray("pools"), nodePools);
    converter.addAll(nodePools);
    converter.keepQuorum();
    return converter.brokers();
  }

  /** A pool's ids have no gaps, so each starts at Strimzi's lowest, or after the pool before it. */
  private List<StrimziBroker> brokers() {
    StrimziField shared = kafka.spec().get("kafka");
    Map<StrimziNodeIds.Pool, ObjectNode> targets = new LinkedHashMap<>();
    for (JsonNode pool : pools) {
      StrimziField origin = Objects.requireNonNull(origins.get(pool));
      if (!origin.path().equals("spec.zookeeper")) {
        int replicas = Math.max(0, Math.min(pool.path("replicas").asInt(), MAX_REPLICAS));
        targets.put(
            new StrimziNodeIds.Pool(origin.source(), replicas, hasRole(pool, "broker")),
            (ObjectNode) pool);
      }
    }
    SortedSet<Integer> named =
        StrimziListener.all(shared).stream()
            .flatMap(listener -> StrimziListener.brokerEntries(listener).stream())
            .map(entry -> entry.get("broker").node().asInt())
            .collect(Collectors.toCollection(TreeSet::new));
    List<StrimziBroker> brokers = new ArrayList<>();
    int next = 0;
    for (var entry :
        StrimziNodeIds.of(List.copyOf(targets.keySet()), named).entrySet().stream()
            .sorted(Comparator.comparing(one -> one.getValue().get(0)))
            .toList()) {
      ObjectNode pool = Objects.requireNonNull(targets.get(entry.getKey()));
      StrimziField template =
          entry.getKey().source().spec().get("template").or(shared.get("template"));
      String podPrefix = kafka.name() + "-" + pool.path("name").asText() + "-";
      next = Math.max(next, entry.getValue().get(0));
      for (int id : entry.getValue()) {
        brokers.add(new StrimziBroker(next++, id, podPrefix, template, pool));
      }
    }
    return brokers;
  }

  private void addAll(List<StrimziResource> nodePools) {
    StrimziField shared = kafka.spec().get("kafka");
    StrimziField zookeeper = kafka.spec().get("zookeeper");
    for (StrimziResource pool : nodePools) {
      add(pool.name(), pool.spec().get("roles").take(), pool.spec(), shared);
    }
    if (!nodePools.isEmpty()) {
      shared.get("replicas").leaveOut("the KafkaNodePools decide.");
      shared.get("storage").leaveOut("the KafkaNodePools decide.");
      for (String name : List.of("resources", "jvmOptions")) {
        if (nodePools.stream().allMatch(pool -> pool.spec().get(name).exists())) {
          shared.get(name).leaveOut("each KafkaNodePool has its own.");
        }
      }
    } else if (shared.get("replicas").exists()) {
      ArrayNode roles = pools.arrayNode().add("broker");
      add(BROKERS, zookeeper.exists() ? roles : roles.add("controller"), shared, shared);
    } else {
      add(BROKERS, pools.arrayNode().add("broker").add("controller"), shared, shared)
          .put("replicas", 3);
      kafka.note(
          ConversionNote.Kind.AFFECTS_CLIENTS,
          "spec.kafka has no replicas, and the files have none of its KafkaNodePools, so it gets 3 nodes of the default size. Add the pools to -f.");
    }
    if (zookeeper.exists() && withRole("controller").isEmpty()) {
      add(CONTROLLERS, pools.arrayNode().add("controller"), zookeeper, zookeeper);
      zookeeper.changed("it becomes the pool " + CONTROLLERS + ", of KRaft controllers.");
    } else {
      zookeeper.leaveOut("the controllers take its place.");
    }
  }

  /** A KafkaNodePool inherits what it does not set from spec.kafka. */
  private ObjectNode add(String name, JsonNode roles, StrimziField own, StrimziField shared) {
    ObjectNode pool = pools.addObject().put("name", name);
    origins.put(pool, own);
    if (!roles.isMissingNode()) {
      pool.set("roles", roles);
    }
    own.get("replicas").copyNumberTo(pool, "replicas");
    storage(own.get("storage"), pool);
    StrimziField resources = own.get("resources").or(shared.get("resources"));
    StrimziPodConverter.resources(resources, pool);
    raiseMemory(resources, pool);
    pods.convert(
        own.get("template").exists() ? own : shared,
        own.get("jvmOptions").or(shared.get("jvmOptions")),
        pool);
    return pool;
  }

  private List<ObjectNode> withRole(String role) {
    return pools
        .valueStream()
        .map(ObjectNode.class::cast)
        .filter(pool -> hasRole(pool, role))
        .toList();
  }

  private static boolean hasRole(JsonNode pool, String role) {
    return pool.path("roles").valueStream().anyMatch(one -> one.asText().equals(role));
  }

  private static void storage(StrimziField storage, ObjectNode pool) {
    List<StrimziField> volumes =
        storage.get("type").text().equals("jbod")
            ? storage.get("volumes").items()
            : List.of(storage);
    for (StrimziField volume : volumes) {
      List.of("id", "kraftMetadata").forEach(name -> volume.get(name).take());
      if (volume.get("deleteClaim").peek().equals("false")) {
        volume.get("deleteClaim").take();
      }
    }
    List<StrimziField> claims =
        volumes.stream().filter(one -> !one.get("type").text().equals("ephemeral")).toList();
    ObjectNode ours = pool.objectNode();
    if (claims.isEmpty() && !volumes.isEmpty()) {
      ours.put("ephemeral", true);
    } else if (!claims.isEmpty()) {
      claims.get(0).get("size").copyTo(ours, "size");
      claims.get(0).get("class").copyTo(ours, "className");
    }
    if (volumes.size() > 1 && !claims.isEmpty()) {
      BigDecimal total =
          claims.stream()
              .flatMap(claim -> bytes(claim.get("size").text()).stream())
              .reduce(BigDecimal.ZERO, BigDecimal::add);
      long mebibytes = total.divideToIntegralValue(MIB).longValue();
      ours.put("size", mebibytes % 1024 == 0 ? mebibytes / 1024 + "Gi" : mebibytes + "Mi");
      storage.get("volumes").changed("a node has one volume, as large as these together.");
    }
    if (!ours.isEmpty()) {
      pool.set("storage", ours);
    }
  }

  /** The heap follows the limit, or else the request. */
  private static void raiseMemory(StrimziField resources, ObjectNode pool) {
    String bound = resources.get("limits", "memory").exists() ? "limits" : "requests";
    StrimziField memory = resources.get(bound, "memory");
    BigDecimal least = bytes(MIN_MEMORY).orElseThrow();
    if (bytes(memory.peek()).filter(given -> given.compareTo(least) < 0).isPresent()) {
      pool.withObjectProperty("resources").withObjectProperty(bound).put("memory", MIN_MEMORY);
      memory.changed("raised to " + MIN_MEMORY + ", the least that a node needs.");
    }
  }

  /** Fewer than three controllers cannot survive the loss of a log. */
  private void keepQuorum() {
    List<ObjectNode> controllers = withRole("controller");
    int voters = controllers.stream().mapToInt(pool -> pool.path("replicas").asInt()).sum();
    if (voters >= 3
        || voters == 1 && pools.valueStream().allMatch(StrimziPoolConverter::isEphemeral)) {
      return;
    }
    for (ObjectNode pool : controllers) {
      if (isEphemeral(pool)) {
        pool.remove("storage");
        Objects.requireNonNull(origins.get(pool))
            .get("storage")
            .changed("these controllers get volumes, since a restart would lose their quorum.");
      }
    }
  }

  private static boolean isEphemeral(JsonNode pool) {
    return pool.at("/storage/ephemeral").asBoolean();
  }

  private static Optional<BigDecimal> bytes(String quantity) {
    return quantity.matches("\\d{1,18}(\\.\\d{1,9})?([kMGTP]|[KMGTP]i)?")
        ? Optional.of(new Quantity(quantity).getNumericalAmount())
        : Optional.empty();
  }
}
