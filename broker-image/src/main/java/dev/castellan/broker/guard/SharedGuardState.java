package dev.castellan.broker.guard;

import dev.castellan.core.marker.ChangeReport;
import dev.castellan.core.marker.Marker.Deleted;
import dev.castellan.core.thread.DaemonThreads;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.Endpoint;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a node's broker and controller share: the records, the port that serves them, and the one
 * thread that does the guard's I/O.
 */
final class SharedGuardState {
  private static final Logger LOG = LoggerFactory.getLogger(SharedGuardState.class);
  private static final Logger REFUSALS = LoggerFactory.getLogger(Guard.class);

  /**
   * Kafka builds plugins by reflection, so those of a node can meet only here. A process may run
   * several nodes, which differ in their directories.
   */
  private static final Map<List<Path>, SharedGuardState> BY_DIRECTORIES = new ConcurrentHashMap<>();

  /** How long the record of a topic outlives its last replica on this node. */
  private static final Duration KEEP_ABSENT = Duration.ofDays(1);

  final UseLog use = new UseLog();
  final ClientLog clients = new ClientLog();
  final AlteredTopicLog alterations = new AlteredTopicLog();
  final DeniedRequestLog denied = new DeniedRequestLog();
  final RefusedCreationLog creationRefusals = new RefusedCreationLog();
  final RefusedChangeLog changeRefusals = new RefusedChangeLog();
  final GuardHttpServer port;

  private final List<Path> roots;
  private final MarkerAcls markers;
  private final String run = UUID.randomUUID().toString();
  private final AtomicLong tombstoneWrites = new AtomicLong();
  private final UseCheckpoint checkpoint;
  private final ClientCheckpoint clientCheckpoint;
  private final LogDirectories directories;
  private final MetadataChangeCounter metadata;
  private final ScheduledExecutorService scheduler =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.daemons("castellan-guard"));
  private volatile @Nullable AlterationRules alterationRules;
  private volatile @Nullable MarkerAcls brokerMarkers;
  private volatile Supplier<List<AclBinding>> acls = List::of;
  private int guards;
  private boolean started;
  private boolean brokerStarted;
  private Instant strayScansUntil = Instant.MIN;
  private Set<Deleted> handledDeletions = Set.of();

  private interface Task {
    void run() throws IOException;
  }

  private SharedGuardState(List<Path> roots, Map<String, ?> settings, MarkerAcls markers) {
    this.roots = roots;
    this.markers = markers;
    checkpoint = new UseCheckpoint(roots.get(0), use);
    clientCheckpoint = new ClientCheckpoint(roots.get(0), clients);
    directories = new LogDirectories(roots);
    Object ownDirectory = settings.get("metadata.log.dir");
    metadata =
        new MetadataChangeCounter(
            ownDirectory == null ? roots.get(0) : Path.of(ownDirectory.toString()));
    port =
        new GuardHttpServer(
            settings,
            Map.of(
                "/v1/use", query -> reportUse(query.list("topics")),
                "/v1/clients", query -> reportClients(Duration.ofMillis(query.number("within"))),
                "/v1/changes", query -> reportChanges(query.optionalText("cursor")),
                "/v1/refusals",
                    query -> changeRefusals.report(query.optionalText("cursor")).format()));
  }

  static SharedGuardState acquire(Map<String, ?> settings, MarkerAcls markers) {
    List<Path> roots = roots(settings);
    synchronized (BY_DIRECTORIES) {
      SharedGuardState node =
          BY_DIRECTORIES.computeIfAbsent(
              roots, absent -> new SharedGuardState(roots, settings, markers));
      node.guards++;
      return node;
    }
  }

  /** The one that this node's guard holds. Kafka makes a controller's authorizer first. */
  static SharedGuardState acquired(Map<String, ?> settings) {
    SharedGuardState node = BY_DIRECTORIES.get(roots(settings));
    if (node == null) {
      throw new ConfigException("authorizer.class.name must be " + Guard.class.getName());
    }
    return node;
  }

  /** An authorizer gets the settings as text, and a principal builder gets them parsed. */
  private static List<Path> roots(Map<String, ?> settings) {
    Object configured =
        Stream.of("log.dirs", "log.dir", "metadata.log.dir")
            .map(settings::get)
            .filter(Objects::nonNull)
            .findFirst()
            .orElseThrow(() -> new ConfigException("The guard needs log.dirs to be set."));
    List<?> directories =
        (List<?>) ConfigDef.parseType("log.dirs", configured, ConfigDef.Type.LIST);
    return directories.stream().map(directory -> Path.of(directory.toString())).toList();
  }

  /**
   * The markers as the broker has applied them, by which its connections' credentials are checked.
   */
  MarkerAcls brokerMarkers() {
    return Objects.requireNonNull(brokerMarkers);
  }

  /** Either guard of a node has all the ACLs. */
  void readAclsFrom(AclAuthorizer grants) {
    acls = () -> grants.matching(AclBindingFilter.ANY);
  }

  /** Null on a node that is no controller. */
  @Nullable AlterationRules alterationRules() {
    return alterationRules;
  }

  void validateAlterationsWith(AlterationRules rules) {
    alterationRules = rules;
  }

  void noteTombstonesWritten() {
    tombstoneWrites.incrementAndGet();
  }

  synchronized void start(Collection<Endpoint> endpoints, MarkerAcls guardsMarkers) {
    if (endpoints.stream().anyMatch(e -> !e.listener().equals("CONTROLLER"))) {
      brokerMarkers = guardsMarkers;
    }
    clientCheckpoint.started();
    checkpoint.started();
    if (!started) {
      started = true;
      port.open(endpoints);
      every(1, this::logRefusals);
      every(60, () -> denied.prune(Instant.now()));
      every(5, port::reloadCertificates);
      every(60, this::pruneAndSave);
      every(60, this::saveClients);
    }
    // A broker starts its authorizer once its logs are loaded; until then they are Kafka's alone.
    if (!brokerStarted && endpoints.stream().anyMatch(e -> e.listener().equals("INTERNAL"))) {
      brokerStarted = true;
      strayScansUntil = Instant.now().plus(Duration.ofMinutes(1));
      every(5, this::clearDeletedTopics);
    }
  }

  void release() {
    synchronized (BY_DIRECTORIES) {
      if (--guards > 0) {
        return;
      }
      BY_DIRECTORIES.remove(roots);
    }
    scheduler.shutdown();
    port.close();
    synchronized (this) {
      if (started) {
        checkpoint.save(false);
        clientCheckpoint.save(false);
      }
    }
  }

  private String reportUse(List<String> topics) {
    return checkpoint
        .report(topics.isEmpty() ? use.topics() : topics, denied.report(topics), true)
        .format();
  }

  private String reportClients(Duration within) {
    return clients
        .report(Instant.now().minus(within), new AllowAcls(acls.get(), markers.current()))
        .format();
  }

  private void saveClients() {
    clients.makeRoom();
    clientCheckpoint.save(true);
  }

  private String reportChanges(@Nullable String cursor) {
    AlteredTopicLog.Since altered = alterations.since(cursor);
    return new ChangeReport(
            altered.cursor(),
            altered.complete(),
            altered.topics(),
            run + ":" + tombstoneWrites.get(),
            metadata.changes(),
            creationRefusals.unreported(markers.current()))
        .format();
  }

  private void logRefusals() {
    creationRefusals.flush(markers.current());
    changeRefusals
        .takeUnlogged(Instant.now())
        .forEach(refusal -> REFUSALS.warn("{}", refusal.describe(null)));
  }

  private void clearDeletedTopics() throws IOException {
    Set<Deleted> deleted = new HashSet<>(markers.current().all(Deleted.class));
    // Kafka makes strays only while it starts, so after that only a new marker can mean work.
    boolean starting = Instant.now().isBefore(strayScansUntil);
    if (!deleted.isEmpty() && (starting || !handledDeletions.containsAll(deleted))) {
      deleted.forEach(topic -> use.forget(topic.topic(), topic.deletedAt()));
      directories.removeStrays(markers.current());
    }
    handledDeletions = deleted;
  }

  private void pruneAndSave() throws IOException {
    if (use.topics().isEmpty()) {
      return;
    }
    Instant idleSince = use.isOverHalfFull() ? Instant.now() : Instant.now().minus(KEEP_ABSENT);
    Set<String> present = directories.topics();
    use.topics().stream()
        .filter(topic -> !present.contains(topic))
        .forEach(topic -> use.forget(topic, idleSince));
    checkpoint.save(true);
  }

  private void every(int seconds, Task task) {
    scheduler.scheduleWithFixedDelay(
        () -> {
          try {
            task.run();
          } catch (IOException | RuntimeException e) {
            LOG.warn("A background task of the guard failed, and will be tried again", e);
          }
        },
        1,
        seconds,
        TimeUnit.SECONDS);
  }
}
