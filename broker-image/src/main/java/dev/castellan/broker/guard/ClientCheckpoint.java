package dev.castellan.broker.guard;

import dev.castellan.core.marker.FormFields;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries the {@link ClientLog} across restarts, in a file of one header line and one line per
 * client.
 */
final class ClientCheckpoint {
  static final String FILE = "castellan-clients.checkpoint";
  private static final Logger LOG = LoggerFactory.getLogger(ClientCheckpoint.class);

  private final Path file;
  private final ClientLog log;

  /** Whether the node has served clients that the file does not name. */
  private boolean incomplete;

  ClientCheckpoint(Path directory, ClientLog log) {
    this.file = directory.resolve(FILE);
    this.log = log;
    try {
      String text = Files.readString(file);
      FormFields header = FormFields.header(text);
      log.noteStarted(header.number("startedAt"));
      log.noteDropped(header.number("droppedUntil"));
      for (FormFields line : FormFields.lines(text).toList()) {
        restore(line);
      }
      incomplete = header.flag("running");
    } catch (NoSuchFileException absent) {
      incomplete = Files.exists(directory.resolve(UseCheckpoint.FILE));
    } catch (IOException | IllegalArgumentException damaged) {
      LOG.warn("Cannot read {}; starting a new record of clients: {}", file, damaged.toString());
      incomplete = true;
    }
  }

  /** The node is about to serve. On a node with both roles, the broker's call comes last. */
  synchronized void started() {
    if (incomplete) {
      log.noteStarted(System.currentTimeMillis());
    }
    save(true);
  }

  /**
   * @param running false only at a clean shutdown, after which no client is served
   */
  synchronized void save(boolean running) {
    CheckpointFiles.replace(
        file,
        new FormFields()
            .with("running", running)
            .with("startedAt", log.startedAt())
            .with("droppedUntil", log.droppedUntil())
            .withLines(log.clients().entrySet(), one -> line(one.getKey(), one.getValue())));
  }

  private static FormFields line(ClientLog.Client client, ClientLog.Activity activity) {
    return new FormFields()
        .with("listener", client.listener())
        .with("user", client.user())
        .with("clientId", client.clientId())
        .with("address", client.address().getHostAddress())
        .with("foreignCertificate", client.foreignCertificate())
        .with("at", activity.lastSeen.get())
        .with(
            "permissions",
            activity.permissions.entrySet().stream().map(ClientCheckpoint::fields).toList());
  }

  private static FormFields fields(Map.Entry<AclPermission, Long> use) {
    return new FormFields()
        .with("operation", use.getKey().operation())
        .with("type", use.getKey().type())
        .with("name", use.getKey().name())
        .with("at", use.getValue());
  }

  private void restore(FormFields line) throws IOException {
    ClientLog.Activity activity =
        log.note(
            new ClientLog.Client(
                line.text("listener"),
                line.text("user"),
                line.text("clientId"),
                InetAddress.getByName(line.text("address")),
                line.flag("foreignCertificate")),
            line.number("at"));
    for (String text : line.list("permissions")) {
      FormFields use = FormFields.parse(text);
      AclPermission permission =
          new AclPermission(
              AclOperation.valueOf(use.text("operation")),
              ResourceType.valueOf(use.text("type")),
              use.text("name"));
      if (activity != null) {
        log.note(activity, permission, use.number("at"));
      }
    }
  }
}
