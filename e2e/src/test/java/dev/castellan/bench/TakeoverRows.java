package dev.castellan.bench;

import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.OperatorLease;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Another operator process takes over the fleet. */
record TakeoverRows(Rig rig, Figures figures, int topics) {
  /** The leader is killed, and a standby waits for its lease to expire. */
  void failover() {
    Castellan.scale(2);
    measure(
        "failover",
        meanwhile -> {
          Pod old = OperatorLease.leaderWithStandby();
          Pods.killAndReplace(old);
          meanwhile.run();
          OperatorLease.awaitSuccessor(old);
        });
    rig.notePeakResidentMib();
    Castellan.restart();
    awaitRest();
  }

  void restart() {
    measure(
        "restart",
        meanwhile -> {
          Castellan.stop();
          meanwhile.run();
          Castellan.start();
        });
  }

  /**
   * Once with nothing to do, so that any write is a needless one, and once with a new topic.
   *
   * @param takeover replaces the leader, and runs its argument while there is none
   */
  private void measure(String row, Consumer<Runnable> takeover) {
    String detail = "at " + topics + " topics";
    rig.notePeakResidentMib();
    long writes = rig.api.castellanWrites();
    takeover.accept(() -> {});
    awaitRest();
    figures.add(row + "_status_writes", rig.api.castellanWrites() - writes, 0, detail);
    figures.add(row + "_kafka_writes", Rig.kafkaWrites(rig.scrape()), 0, detail);

    rig.notePeakResidentMib();
    CompletableFuture<Instant> readyAt = new CompletableFuture<>();
    takeover.accept(() -> rig.team.startOne().thenRun(() -> readyAt.complete(Instant.now())));
    Instant ready = Wait.result(readyAt);
    figures.add(
        row + "_new_topic_seconds",
        Duration.between(OperatorLease.lease().getAcquireTime().toInstant(), ready).toMillis()
            / 1e3,
        10,
        "from taking the lease, " + detail);
    awaitRest();
  }

  private void awaitRest() {
    rig.findProcesses();
    Wait.until("the operator to have seen every topic")
        .pollInterval(Duration.ofSeconds(2))
        .until(() -> rig.topicsInSync() >= topics);
    rig.settle(FleetRows.QUIET);
  }
}
