package dev.castellan.broker.launcher;

import dev.castellan.core.launch.NodeReport;
import dev.castellan.core.launch.NodeReport.Phase;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.core.launch.ProbeServer;
import dev.castellan.core.launch.ProbeServer.Answer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Answers the kubelet's probes and the operator. Liveness asks only whether this JVM answers, so it
 * never ends a long log recovery.
 */
final class HealthServer {
  private final DataVolume volume;
  private volatile Phase phase = Phase.STARTING;
  private volatile BooleanSupplier serves = () -> false;

  private HealthServer(DataVolume volume) {
    this.volume = volume;
  }

  static HealthServer serve(InetSocketAddress address, DataVolume volume) throws IOException {
    HealthServer health = new HealthServer(volume);
    ProbeServer.start(
        address,
        Map.of(
            PodLayout.LIVE_PATH, () -> new Answer(true, "live\n"),
            PodLayout.READY_PATH, () -> new Answer(health.ready(), health.phase + "\n"),
            PodLayout.REPORT_PATH, () -> new Answer(true, health.report().toText())));
    return health;
  }

  synchronized void enter(Phase next) {
    if (phase != Phase.STOPPING) {
      phase = next;
    }
  }

  void running(BooleanSupplier check) {
    serves = check;
    enter(Phase.RUNNING);
  }

  private boolean ready() {
    return phase == Phase.RUNNING && serves.getAsBoolean();
  }

  private NodeReport report() {
    return new NodeReport(phase, volume.totalBytes(), volume.freeBytes());
  }
}
