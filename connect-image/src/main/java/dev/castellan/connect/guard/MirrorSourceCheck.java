package dev.castellan.connect.guard;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.utils.Utils;

/**
 * Logs in to the cluster that MirrorMaker copies from. With a wrong address or password, its
 * connectors pass their own validation and then show as running, with no tasks.
 */
final class MirrorSourceCheck {
  static final String KEY = "source.cluster.bootstrap.servers";

  private static final int TIMEOUT_MS = 20_000;

  private MirrorSourceCheck() {}

  /** Blocks. Empty for any other connector, and for heartbeats, which have no source. */
  static Optional<String> problem(Map<String, String> config) {
    if (!MirrorTarget.isMirror(config)
        || config.getOrDefault("connector.class", "").contains("Heartbeat")) {
      return Optional.empty();
    }
    Map<String, Object> settings = new HashMap<>();
    for (String prefix : List.of("source.cluster.", "admin.", "source.admin.")) {
      settings.putAll(Utils.entriesWithPrefix(config, prefix));
    }
    try {
      Admin admin = Admin.create(settings);
      try {
        admin.describeCluster(new DescribeClusterOptions().timeoutMs(TIMEOUT_MS)).clusterId().get();
      } finally {
        admin.close(Duration.ZERO);
      }
      return Optional.empty();
    } catch (ExecutionException | KafkaException failure) {
      return Optional.of(
          "Cannot use the source cluster (%s). Check its address, and the TLS and login settings under source.cluster."
              .formatted(ExceptionUtils.getRootCauseMessage(failure)));
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
      return Optional.of("The worker is stopping.");
    }
  }
}
