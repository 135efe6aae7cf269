package dev.castellan.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.castellan.cli.kube.QueryClient;
import dev.castellan.cli.report.LogRedactor.Program;
import dev.castellan.cli.terminal.CommandException;
import dev.castellan.core.cluster.VolumeRecord;
import dev.castellan.core.connect.pod.WorkerPodLayout;
import dev.castellan.core.report.TopicResourceNames;
import dev.castellan.crds.Api;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.query.KafkaQuerySpec;
import dev.castellan.crds.query.KafkaQuerySpec.Question;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what goes into a report. It asks for no Secret and no ConfigMap. */
public final class ReportCollector {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String CORE = "/api/v1";
  private static final String CASTELLAN = "/apis/" + Api.GROUP + "/" + Api.VERSION;
  private static final String CLUSTERS = "kafkaclusters";
  private static final String TOPICS = "kafkatopics";
  private static final String PODS = "pods";
  private static final String OPERATOR_PODS = "operator-pods";
  private static final String EVENTS = "events";
  private static final int MAX_LOG_BYTES = 4 << 20;

  private static final List<String> OWN_KINDS =
      List.of(CLUSTERS, TOPICS, "kafkausers", "kafkaconnects", "kafkaconnectors", "kafkarestores");

  /** The kinds that the operator makes, with their APIs. */
  private static final Map<String, String> MADE_KINDS =
      Map.ofEntries(
          Map.entry(PODS, CORE),
          Map.entry("services", CORE),
          Map.entry("persistentvolumeclaims", CORE),
          Map.entry("statefulsets", "/apis/apps/v1"),
          Map.entry("jobs", "/apis/batch/v1"),
          Map.entry("poddisruptionbudgets", "/apis/policy/v1"),
          Map.entry("networkpolicies", "/apis/networking.k8s.io/v1"));

  /** Each has its own limit, so that the Events of many healthy topics crowd out no other. */
  private static final Map<String, String> EVENT_SELECTORS =
      Map.of(
          "Events", "involvedObject.kind!=KafkaTopic",
          "warning Events of KafkaTopics", "involvedObject.kind=KafkaTopic,type=Warning",
          "normal Events of KafkaTopics", "involvedObject.kind=KafkaTopic,type=Normal");

  /**
   * What to collect.
   *
   * @param operatorNamespace null to look in all
   * @param limit the most resources of one kind
   * @param tail the most lines of one log
   */
  public record Options(
      String namespace,
      boolean allNamespaces,
      @Nullable String operatorNamespace,
      int limit,
      int tail,
      Duration timeout) {}

  private final KubernetesClient client;
  private final QueryClient questions;
  private final Options options;
  private final ReportArchive archive = new ReportArchive();

  /** By file, and then by namespace/name. */
  private final Map<String, Map<String, JsonNode>> resources = new ConcurrentHashMap<>();

  private final Set<String> cutShort = ConcurrentHashMap.newKeySet();
  private final Map<String, Object> versions = new ConcurrentSkipListMap<>();

  public ReportCollector(KubernetesClient client, QueryClient questions, Options options) {
    this.client = client;
    this.questions = questions;
    this.options = options;
  }

  /**
   * @param explain words a failure to read
   */
  public ReportArchive collect(String plugin, Instant now, Function<Exception, String> explain) {
    MessageRedactor patterns = new MessageRedactor(List.of());
    BiConsumer<String, String> gap =
        (what, cause) -> archive.gap(what + ": " + patterns.redact(cause));
    // The API server reads every Event to select some, so the other reads do not wait for these.
    try (ParallelReads events = new ParallelReads(options.timeout(), explain, gap);
        ParallelReads reads = new ParallelReads(options.timeout(), explain, gap)) {
      startListing(reads, events);
      reads.await();
      if (cutShort.contains(TOPICS)) {
        addUnreadyTopics(reads);
      }
      events.await();
      if (resources.isEmpty()) {
        throw new CommandException(
            "Nothing could be read, so no report was written. " + archive.firstGap());
      }
      MessageRedactor messages = addResources();
      versions.put("plugin", plugin);
      versions.put("collectedAt", now.toString());
      addVersions();
      if (options.tail() > 0) {
        List.of(OPERATOR_PODS, PODS)
            .forEach(file -> listed(file).forEach(pod -> startLogs(reads, pod, messages)));
      }
      reads.await();
    }
    return archive;
  }

  private void startListing(ParallelReads reads, ParallelReads events) {
    String namespace = options.allNamespaces() ? null : options.namespace();
    for (String kind : OWN_KINDS) {
      reads.start(kind, () -> list(kind, kind, path(CASTELLAN, namespace, kind) + "?"));
    }
    MADE_KINDS.forEach(
        (kind, api) ->
            reads.start(
                kind,
                () ->
                    list(
                        kind,
                        kind,
                        path(api, namespace, kind) + labelled(Labels.MANAGED_SELECTOR))));
    EVENT_SELECTORS.forEach(
        (what, fields) ->
            events.start(
                what,
                () ->
                    list(
                        EVENTS,
                        what,
                        path(CORE, namespace, EVENTS) + "?fieldSelector=" + encode(fields) + "&")));
    String volumes = "persistentvolumes";
    String owners = VolumeRecord.NAMESPACE_LABEL + (namespace == null ? "" : "=" + namespace);
    reads.start(
        volumes, () -> list(volumes, volumes, path(CORE, null, volumes) + labelled(owners)));
    String operator =
        "the operator's pods and log"
            + (options.operatorNamespace() == null ? " (try --operator-namespace)" : "");
    reads.start(
        operator,
        () -> {
          String pods = path(CORE, options.operatorNamespace(), PODS);
          list(
              OPERATOR_PODS,
              "the operator's pods",
              pods + labelled("app.kubernetes.io/name=castellan"));
          if (listed(OPERATOR_PODS).isEmpty()) {
            archive.gap("the operator's pods and log: No pod of the operator was found.");
          }
        });
    reads.start(
        "Kubernetes' version",
        () -> versions.put("kubernetes", get("/version").path("gitVersion").asText()));
  }

  private void list(String file, String what, String query) {
    JsonNode list = get(query + "limit=" + options.limit());
    Map<String, JsonNode> items =
        resources.computeIfAbsent(file, any -> new ConcurrentSkipListMap<>());
    for (JsonNode item : list.path("items")) {
      // The items of Kubernetes' own lists do not say what they are.
      ((ObjectNode) item).put("apiVersion", list.path("apiVersion").asText());
      ((ObjectNode) item).put("kind", list.path("kind").asText().replaceFirst("List$", ""));
      items.put(id(item.path("metadata")), item);
    }
    if (!list.at("/metadata/continue").asText().isEmpty()) {
      cutShort.add(what);
      archive.gap("%s beyond the first %d. Raise --limit.".formatted(what, options.limit()));
    }
  }

  /** They are why a report is wanted, so they go in beyond the limit. */
  private void addUnreadyTopics(ParallelReads reads) {
    Map<String, List<String>> unready = new ConcurrentHashMap<>();
    Stream<String> namespaces =
        options.allNamespaces()
            ? Stream.concat(listed(CLUSTERS).stream(), listed(TOPICS).stream())
                .map(resource -> resource.at("/metadata/namespace").asText())
                .distinct()
            : Stream.of(options.namespace());
    namespaces.forEach(
        namespace ->
            reads.start(
                "the KafkaTopics of " + namespace + " that are not Ready",
                () -> unready.put(namespace, unreadyTopics(namespace))));
    reads.await();
    Map<String, JsonNode> topics = Objects.requireNonNull(resources.get(TOPICS));
    unready.forEach(
        (namespace, names) -> {
          for (String name : names) {
            String id = namespace + "/" + name;
            String path = path(CASTELLAN, namespace, TOPICS) + "/" + name;
            if (!topics.containsKey(id)) {
              reads.start("KafkaTopic " + id, () -> topics.put(id, get(path)));
            }
          }
        });
    reads.await();
  }

  private List<String> unreadyTopics(String namespace) {
    TopicResourceNames unready =
        questions.ask(
            namespace,
            KafkaQuerySpec.about(null, Question.UNREADY, null),
            TopicResourceNames.class);
    if (unready.count() > unready.names().size()) {
      archive.gap(
          "some of the %d KafkaTopics of %s that are not Ready. Raise --limit."
              .formatted(unready.count(), namespace));
    }
    return unready.names();
  }

  private MessageRedactor addResources() {
    // A copy, so that a read which ends after its deadline adds nothing unredacted.
    Map<String, List<JsonNode>> files = new TreeMap<>();
    resources.keySet().forEach(file -> files.put(file, List.copyOf(listed(file))));
    Set<String> collected =
        files.values().stream()
            .flatMap(List::stream)
            .map(item -> item.path("kind").asText() + " " + id(item.path("metadata")))
            .collect(Collectors.toSet());
    files.computeIfPresent(
        EVENTS,
        (file, events) ->
            events.stream()
                .filter(event -> isOurs(event.path("involvedObject"), collected))
                .sorted(Comparator.comparing(event -> event.path("lastTimestamp").asText()))
                .toList());

    ResourceRedactor redactor = new ResourceRedactor();
    files.values().forEach(items -> items.forEach(redactor::hideSettings));
    MessageRedactor messages = redactor.messages();
    files.forEach(
        (file, items) -> {
          items.forEach(item -> ResourceRedactor.hideInMessages(item, messages));
          if (!items.isEmpty()) {
            archive.add("resources/" + file + ".json", JSON.valueToTree(items).toPrettyString());
          }
        });
    return messages;
  }

  private static boolean isOurs(JsonNode subject, Set<String> collected) {
    return subject.path("apiVersion").asText().startsWith(Api.GROUP + "/")
        || collected.contains(subject.path("kind").asText() + " " + id(subject));
  }

  private void addVersions() {
    Map<String, String> kafka = new TreeMap<>();
    listed(CLUSTERS)
        .forEach(
            one ->
                kafka.put(id(one.path("metadata")), one.at("/status/version").asText("unknown")));
    versions.put("kafka", kafka);
    versions.put("operator", images(OPERATOR_PODS));
    versions.put("images", images(PODS));
    archive.add("versions.json", JSON.valueToTree(versions).toPrettyString());
  }

  private List<String> images(String file) {
    return listed(file).stream()
        .flatMap(pod -> pod.path("spec").findValuesAsText("image").stream())
        .distinct()
        .sorted()
        .toList();
  }

  private void startLogs(ParallelReads reads, JsonNode pod, MessageRedactor messages) {
    String namespace = pod.at("/metadata/namespace").asText();
    String name = pod.at("/metadata/name").asText();
    for (String statuses : List.of("initContainerStatuses", "containerStatuses")) {
      for (JsonNode status : pod.path("status").path(statuses)) {
        String container = status.path("name").asText();
        String file = "logs/%s/%s/%s".formatted(namespace, name, container);
        Program program = programOf(container, pod).orElse(null);
        if (program == null) {
          archive.gap(
              file + ".log: It is not Castellan's container, so its log cannot be redacted.");
          continue;
        }
        LogRedactor redactor = new LogRedactor(messages, program);
        String query =
            "%s/%s/log?container=%s&tailLines=%d&limitBytes=%d"
                .formatted(
                    path(CORE, namespace, PODS), name, container, options.tail(), MAX_LOG_BYTES);
        // While a container waits, Kubernetes has at most the log of its last run.
        if (!status.path("state").has("waiting")) {
          startLog(reads, file + ".log", query, redactor);
        }
        if (status.path("lastState").has("terminated")) {
          startLog(reads, file + ".previous.log", query + "&previous=true", redactor);
        }
      }
    }
  }

  private void startLog(ParallelReads reads, String file, String query, LogRedactor redactor) {
    reads.start(
        file,
        () -> {
          String log = read(query);
          if (log.getBytes(UTF_8).length >= MAX_LOG_BYTES) {
            archive.gap("the end of " + file + ", beyond 4MiB. Lower --tail.");
          }
          archive.add(file, redactor.redact(log));
        });
  }

  private static Optional<Program> programOf(String container, JsonNode pod) {
    // Beside Kafka or Connect, a container named like one of ours is a user's sidecar.
    boolean runsKafka =
        pod.at("/spec/containers")
            .valueStream()
            .map(one -> one.path("name").asText())
            .anyMatch(Set.of(ClusterNames.CONTAINER, ConnectNames.CONTAINER)::contains);
    return switch (container) {
      case ClusterNames.CONTAINER -> Optional.of(Program.KAFKA);
      case ConnectNames.CONTAINER -> Optional.of(Program.CONNECT);
      case "operator", "backup" -> runsKafka ? Optional.empty() : Optional.of(Program.CASTELLAN);
      default ->
          Optional.of(Program.CASTELLAN)
              .filter(any -> container.startsWith(WorkerPodLayout.PLUGIN_CONTAINER_PREFIX));
    };
  }

  private Collection<JsonNode> listed(String file) {
    return resources.getOrDefault(file, Map.of()).values();
  }

  private JsonNode get(String path) {
    try {
      return JSON.readTree(read(path));
    } catch (JsonProcessingException e) {
      throw new CommandException("The answer is not JSON.");
    }
  }

  private String read(String path) {
    String body = client.raw(path);
    if (body == null) {
      throw new CommandException("Kubernetes does not have it.");
    }
    return body;
  }

  private static String path(String api, @Nullable String namespace, String kind) {
    return api + (namespace == null ? "" : "/namespaces/" + encode(namespace)) + "/" + kind;
  }

  private static String labelled(String selector) {
    return "?labelSelector=" + encode(selector) + "&";
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }

  private static String id(JsonNode metadata) {
    return metadata.path("namespace").asText() + "/" + metadata.path("name").asText();
  }
}
