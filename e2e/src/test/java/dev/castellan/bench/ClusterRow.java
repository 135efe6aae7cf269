package dev.castellan.bench;

import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.TestCluster;
import java.util.ArrayList;
import java.util.List;

/** From apply to Ready, for the quickstart's three nodes. */
final class ClusterRow {
  private static final int NODES = 3;

  private ClusterRow() {}

  static void run(Options options, Figures figures) {
    List<Double> ours = new ArrayList<>();
    List<Double> floor = new ArrayList<>();
    for (int round = 0; round < options.rounds(); round++) {
      HandWritten plain = new HandWritten("plain" + round, NODES, "");
      floor.add(
          time(
              "StatefulSet",
              () -> {
                plain.apply();
                plain.awaitReady();
              }));
      TestCluster managed = new TestCluster(HandWritten.NAMESPACE, "managed" + round);
      ours.add(
          time(
              "KafkaCluster",
              () -> {
                managed.apply(
                    "pools: [{name: nodes, roles: [controller, broker], replicas: "
                        + NODES
                        + ", storage: {size: 1Gi}}]");
                managed.awaitReady();
              }));
    }
    figures.ratio("cluster_ready_ratio", ours, floor, 1.25, NODES + " nodes");
  }

  private static double time(String what, Runnable start) {
    double seconds =
        new CpuReport(NodeProcess.of(Castellan.pods().get(0)))
            .of(
                what,
                () -> {
                  long began = System.nanoTime();
                  start.run();
                  return Figures.secondsSince(began);
                });
    HandWritten.removeAll();
    return seconds;
  }
}
