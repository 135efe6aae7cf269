package dev.castellan.broker.guard;

import static dev.castellan.broker.guard.GuardedKafka.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.marker.ClientReport;
import dev.castellan.core.marker.ClientReport.Coverage;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.SeenClient;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a node can tell about the clients that a stricter setting would lock out. */
class ClientLogTest {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final AllowAcls NO_ACLS = new AllowAcls(List.of(), new MarkerSet());

  @Test
  void whatIsReportedAsNotGrantedIsWhatAnAclMustAllow() throws Exception {
    try (EmbeddedKafka kafka = EmbeddedKafka.start()) {
      GuardedKafka guarded = new GuardedKafka(kafka);
      guarded.create("shop.orders");
      Clients.of(kafka).named("writer").write("shop.orders", "a");
      Clients.of(kafka).named("reader").with("group.id", "billing").read("shop.orders", 1);

      ClientReport report = guarded.clients(0, HOUR);
      assertThat(report.coverage()).isEqualTo(Coverage.COMPLETE);
      assertThat(report.clients()).extracting(SeenClient::listener).containsOnly("CLIENT");
      assertThat(notGranted(report, "writer")).first().isEqualTo("write topic shop.orders");
      assertThat(notGranted(report, "reader")).contains("read topic shop.orders");

      kafka.restartAll();
      assertThat(guarded.clients(0, HOUR).coverage()).isEqualTo(Coverage.COMPLETE);
      kafka
          .admin()
          .createAcls(List.of(allow(ResourceType.TOPIC, "shop.", AclOperation.READ)))
          .all()
          .get();
      eventually()
          .untilAsserted(
              () -> {
                ClientReport later = guarded.clients(0, HOUR);
                assertThat(notGranted(later, "writer")).containsExactly("write topic shop.orders");
                assertThat(notGranted(later, "reader"))
                    .isNotEmpty()
                    .allMatch(one -> one.endsWith("group billing"));
              });
      // The time of a use is rounded up to the next second.
      eventually().until(() -> guarded.clients(0, Duration.ZERO).clients().isEmpty());
    }
  }

  @Test
  void aNodeThatRanWithoutTheRecordOrCrashedSaysSo(@TempDir Path directory) throws Exception {
    assertThat(coverageAfterStart(directory, true)).isEqualTo(Coverage.COMPLETE);
    assertThat(coverageAfterStart(directory, false)).isEqualTo(Coverage.COMPLETE);
    assertThat(coverageAfterStart(directory, true)).isEqualTo(Coverage.STARTED_RECENTLY);
    assertThat(coverageAfterStart(directory, true)).isEqualTo(Coverage.STARTED_RECENTLY);

    Files.delete(directory.resolve(ClientCheckpoint.FILE));
    Files.writeString(directory.resolve(UseCheckpoint.FILE), "");
    assertThat(coverageAfterStart(directory, true)).isEqualTo(Coverage.STARTED_RECENTLY);
    Files.writeString(directory.resolve(ClientCheckpoint.FILE), "damaged");
    assertThat(coverageAfterStart(directory, true)).isEqualTo(Coverage.STARTED_RECENTLY);
  }

  @Test
  void aCrowdCostsTheOldestClientsAndTheReportSaysForWhichTime() {
    ClientLog log = new ClientLog();
    for (int at = 1; at <= ClientLog.MAX_CLIENTS; at++) {
      log.note(
          new ClientLog.Client("L", "u", "id-" + at, InetAddress.getLoopbackAddress(), false), at);
    }
    log.makeRoom();

    assertThat(log.clients()).hasSizeLessThan(ClientLog.MAX_CLIENTS / 2);
    assertThat(log.report(Instant.ofEpochMilli(1), NO_ACLS).coverage())
        .isEqualTo(Coverage.OVERFLOWED);
    ClientReport recent = log.report(Instant.ofEpochMilli(ClientLog.MAX_CLIENTS - 9), NO_ACLS);
    assertThat(recent.coverage()).isEqualTo(Coverage.COMPLETE);
    assertThat(recent.clients()).hasSize(10);
  }

  private static Coverage coverageAfterStart(Path directory, boolean stopsCleanly) {
    ClientLog log = new ClientLog();
    ClientCheckpoint checkpoint = new ClientCheckpoint(directory, log);
    checkpoint.started();
    if (stopsCleanly) {
      checkpoint.save(false);
    }
    return log.report(Instant.now().minus(HOUR), NO_ACLS).coverage();
  }

  private static List<String> notGranted(ClientReport report, String clientId) {
    return report.clients().stream()
        .filter(client -> client.clientId().equals(clientId))
        .findFirst()
        .orElseThrow()
        .notGranted();
  }

  private static AclBinding allow(ResourceType type, String prefix, AclOperation operation) {
    return new AclBinding(
        new ResourcePattern(type, prefix, PatternType.PREFIXED),
        new AccessControlEntry("User:ANONYMOUS", "*", operation, AclPermissionType.ALLOW));
  }
}
