package dev.castellan.e2e.faults;

import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Traffic;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A seeded, bounded soak. CASTELLAN_SEEDS=FROM-TO picks the seeds; the default is 1-20. */
class SoakTest {
  static final String TRAFFIC = "traffic";
  private static final int FAULTS_PER_SEED = 2;

  private static TestCluster cluster;
  private static Traffic traffic;
  private static FaultyBackup backup;
  private static boolean broken;

  @BeforeAll
  static void start() {
    Castellan.install("--set", "replicas=2");
    cluster =
        TestCluster.start(
            "faults",
            TestCluster.nodes(3)
                + SlowMove.THROTTLE
                + """
        config: {auto.create.topics.enable: true}
        topics: {inUseWindow: 2s, gracePeriod: 0s, massDeletion: {limit: 10000}}
        """);
    cluster.topic(
        TRAFFIC, "{partitions: 3, replicationFactor: 3, config: {min.insync.replicas: 2}}");
    traffic = new Traffic(cluster, TRAFFIC);
  }

  @AfterAll
  static void stop() {
    traffic.close();
    cluster.close();
    if (backup != null) {
      backup.close();
    }
  }

  static IntStream seeds() {
    String[] range = System.getenv().getOrDefault("CASTELLAN_SEEDS", "1-20").split("-");
    return IntStream.rangeClosed(
        Integer.parseInt(range[0]), Integer.parseInt(range[range.length - 1]));
  }

  @Test
  @Order(1)
  @Tag("slice")
  void oneShortSeed() {
    run(0, (random, work) -> {});
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void kafkaEndsAsAskedAndItsBackupIsWhole(int seed) {
    if (backup == null) {
      backup = new FaultyBackup(cluster);
    }
    run(seed, (random, work) -> backup.strike(seed, random, work));
    backup.assertRestores(TRAFFIC, seed);
  }

  private static void run(int seed, BiConsumer<Random, Runnable> lastFault) {
    Assumptions.assumeFalse(broken, "an earlier seed failed on this cluster");
    broken = true;
    // java.util.Random starts alike for neighbouring seeds.
    Random random = new Random(new java.util.SplittableRandom(seed).nextLong());
    List<Fault> faults = new ArrayList<>(List.of(Fault.values()));
    Collections.shuffle(faults, random);
    System.out.println("Seed " + seed + ": " + faults.subList(0, FAULTS_PER_SEED));

    RandomTopicEdits users = new RandomTopicEdits(cluster, random, "s" + seed + "-");
    SlowMove move = new SlowMove(cluster, "moved-" + seed);
    faults
        .subList(0, FAULTS_PER_SEED)
        .forEach(fault -> fault.strike(cluster, traffic, random, users::work));
    lastFault.accept(random, users::work);

    move.assertFinishedWithEveryRecord();
    users.assertKafkaHoldsWhatTheyAskedFor();
    traffic.assertNothingLost();
    cluster.awaitReady();
    move.delete();
    users.leave();
    broken = false;
  }
}
