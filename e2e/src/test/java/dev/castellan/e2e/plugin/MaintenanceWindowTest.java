package dev.castellan.e2e.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.cluster.KafkaClusterStatus.PendingRestart;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Plugin;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Last, since it leaves the operator with other values. */
@Order(Integer.MAX_VALUE)
class MaintenanceWindowTest {
  private static final ZoneId ZONE = ZoneId.of("Asia/Kolkata");

  private final TestCluster cluster = Shop.cluster();

  @Test
  void aNewOperatorsRollWaitsForTheWindow() {
    ZonedDateTime now = ZonedDateTime.now(ZONE).truncatedTo(ChronoUnit.MINUTES);
    cluster.apply(withWindowAt(now.plusDays(2)));
    cluster.awaitReady();
    List<String> before = podIds();

    Castellan.install("--set", "imagePullSecrets[0]=newer");

    Wait.until("the wait to show in status")
        .untilAsserted(
            () ->
                assertThat(cluster.resource().status().pendingRestart())
                    .isEqualTo(
                        new PendingRestart(
                            List.of("main-more-0", "main-nodes-0"),
                            now.plusDays(2).toInstant().toString())));
    cluster.awaitReady();
    // Other tests leave topics that are not Ready, so the exit code says nothing.
    assertThat(Plugin.run("", "status -n " + Shop.NAMESPACE).out())
        .contains("to restart: main-more-0, main-nodes-0");
    Kubernetes.awaitEvent(Shop.NAMESPACE, "main", "RestartDeferred");
    assertThat(podIds()).isEqualTo(before);

    cluster.apply(withWindowAt(now));

    Wait.until("the roll").until(() -> podIds().stream().noneMatch(before::contains));
    assertThat(cluster.awaitReady().status().pendingRestart()).isNull();
  }

  @Test
  void lintNamesTheBadField() {
    String spec = Shop.SPEC + "maintenanceWindow: {start: '22:00', duration: 4h, timeZone: Berlin}";

    assertThat(Plugin.run(TestCluster.manifest("KafkaCluster", "main", spec), "lint -f -").all())
        .contains("spec.maintenanceWindow.timeZone", "Europe/Berlin");
  }

  private static String withWindowAt(ZonedDateTime opening) {
    return Shop.SPEC
        + "maintenanceWindow: {days: [%s], start: '%s', duration: 1h, timeZone: %s}"
            .formatted(opening.getDayOfWeek(), opening.toLocalTime(), ZONE);
  }

  private List<String> podIds() {
    return cluster.pods().stream().map(pod -> pod.getMetadata().getUid()).sorted().toList();
  }
}
