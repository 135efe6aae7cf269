package dev.castellan.broker.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.marker.ClientUse;
import dev.castellan.core.marker.Marker.Deleted;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.UseReport;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the guard keeps in memory and on its volume. */
class GuardRecordsTest {
  private static final InetAddress HERE = InetAddress.getLoopbackAddress();

  private final UseLog use = new UseLog();
  @TempDir Path volume;

  @Test
  void anyNumberOfClientIdsFitsAndNoUseIsLost() {
    int topics = 2_000;
    int calls = 400_000;
    for (int i = 1; i <= calls; i++) {
      use.note("t" + i % topics, i + "x".repeat(200), "ann", HERE, true, i);
    }

    List<ClientUse> all = use.report(use.topics());
    assertThat(all.size()).isLessThanOrEqualTo(UseLog.MAX_CLIENTS + topics);
    assertThat(all).allMatch(client -> client.clientId().length() <= 128);
    assertThat(use.report(List.of("t0")))
        .hasSizeLessThanOrEqualTo(UseLog.MAX_CLIENTS_PER_TOPIC + 1)
        .anyMatch(client -> client.lastUse().toEpochMilli() == calls);
  }

  @Test
  void pastTheLimitOnTopicsTheRecordAdmitsItsGap() {
    for (int i = 0; i <= UseLog.MAX_TOPICS; i++) {
      use.note("t" + i, "app", "ann", HERE, true, 5);
    }

    assertThat(use.topics()).hasSize(UseLog.MAX_TOPICS);
    assertThat(new UseCheckpoint(volume, use).report(List.of(), List.of(), true).blindUntil())
        .isEqualTo(Instant.ofEpochMilli(5));
  }

  @Test
  void aCleanRestartLosesNothing() {
    UseCheckpoint before = new UseCheckpoint(volume, use);
    before.started();
    use.note("t", "app", "ann", HERE, false, 5);
    before.save(false);

    UseReport after = restart();

    assertThat(after.clients()).isEqualTo(use.report(List.of("t"))).hasSize(1);
    assertThat(after.since()).isBeforeOrEqualTo(after.stoppedAt());
    assertThat(after.blindUntil()).isNull();
  }

  @Test
  void aCrashOrADamagedCheckpointIsAdmitted() throws IOException {
    new UseCheckpoint(volume, use).started();
    assertThat(restart().blindUntil()).isNotNull();

    Files.writeString(volume.resolve(UseCheckpoint.FILE), "damaged");
    assertThat(restart().blindUntil()).isNotNull();
  }

  @Test
  void onlyStrayDirectoriesOfADeletedIdAreRemoved() throws IOException {
    Path gone = partition("t-0.aa-stray", "DELETED");
    List<Path> kept =
        List.of(
            partition("t-0", "NEW"),
            partition("t-1", "DELETED"),
            partition("t-0.bb-stray", "OTHER"),
            partition("t-0.cc-stray", "UNCONFIRMED"),
            Files.createDirectory(volume.resolve("t-0.dd-stray")));

    new LogDirectories(List.of(volume))
        .removeStrays(
            MarkerSet.of(
                new Deleted("t", "DELETED", Instant.EPOCH, true),
                new Tombstone("t", "UNCONFIRMED", Instant.EPOCH, false, false, List.of())));

    assertThat(gone).doesNotExist();
    assertThat(kept).allMatch(Files::isDirectory);
    assertThat(kept.subList(0, 4))
        .allSatisfy(dir -> assertThat(dir.resolve("0.log")).hasContent("records"));
  }

  private UseReport restart() {
    UseCheckpoint checkpoint = new UseCheckpoint(volume, new UseLog());
    checkpoint.started();
    return checkpoint.report(List.of("t"), List.of(), true);
  }

  private Path partition(String name, String topicId) throws IOException {
    Path directory = Files.createDirectory(volume.resolve(name));
    Files.writeString(directory.resolve("partition.metadata"), "version: 0\ntopic_id: " + topicId);
    Files.writeString(directory.resolve("0.log"), "records");
    return directory;
  }
}
