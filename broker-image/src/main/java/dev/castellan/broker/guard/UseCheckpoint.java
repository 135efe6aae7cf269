package dev.castellan.broker.guard;

import dev.castellan.core.marker.ClientUse;
import dev.castellan.core.marker.DeniedRequest;
import dev.castellan.core.marker.UseReport;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries the record of use across restarts, and knows what stretch of time it covers. */
final class UseCheckpoint {
  static final String FILE = "castellan-guard.checkpoint";

  private static final Logger LOG = LoggerFactory.getLogger(UseCheckpoint.class);

  /** Clients may not have come back during so short a run, so it does not end an outage. */
  private static final Duration SHORT_RUN = Duration.ofMinutes(1);

  private final Path file;
  private final UseLog use;
  private Instant since = Instant.now();
  private Instant startedAt = since;
  private @Nullable Instant stoppedAt;
  private @Nullable Instant blindUntil;
  private boolean crashed;

  UseCheckpoint(Path directory, UseLog use) {
    this.file = directory.resolve(FILE);
    this.use = use;
    try {
      restore(UseReport.parse(Files.readString(file)));
    } catch (NoSuchFileException e) {
      LOG.info("Starting a new record of use in {}", file);
    } catch (IOException | IllegalArgumentException e) {
      LOG.warn("Cannot read {}; starting a new record of use: {}", file, e.toString());
      crashed = true;
    }
  }

  /** The node is about to serve. On a node with both roles, the broker's call comes last. */
  synchronized void started() {
    startedAt = Instant.now();
    if (crashed) {
      blindUntil = startedAt;
    }
    save(true);
  }

  synchronized UseReport report(
      Collection<String> topics, List<DeniedRequest> denied, boolean running) {
    Instant overflow = use.overflowedAt();
    if (overflow != null && (blindUntil == null || overflow.isAfter(blindUntil))) {
      blindUntil = overflow;
    }
    return new UseReport(
        Instant.now(),
        since,
        stoppedAt,
        startedAt,
        blindUntil,
        running,
        use.report(topics),
        denied);
  }

  synchronized void save(boolean running) {
    CheckpointFiles.replace(file, report(use.topics(), List.of(), running).format());
  }

  private void restore(UseReport saved) throws IOException {
    since = saved.since();
    blindUntil = saved.blindUntil();
    crashed = saved.running();
    boolean shortRun = Duration.between(saved.startedAt(), saved.at()).compareTo(SHORT_RUN) < 0;
    stoppedAt = shortRun && saved.stoppedAt() != null ? saved.stoppedAt() : saved.at();
    for (ClientUse client : saved.clients()) {
      replay(client, false, client.lastRead());
      replay(client, true, client.lastWrite());
    }
  }

  private void replay(ClientUse client, boolean write, @Nullable Instant at) throws IOException {
    if (at != null) {
      InetAddress address = client.identified() ? InetAddress.getByName(client.address()) : null;
      String user = client.principal().substring(client.principal().indexOf(':') + 1);
      use.note(client.topic(), client.clientId(), user, address, write, at.toEpochMilli());
    }
  }
}
