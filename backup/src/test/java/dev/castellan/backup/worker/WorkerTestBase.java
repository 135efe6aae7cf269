package dev.castellan.backup.worker;

import dev.castellan.backup.testing.Minio;
import dev.castellan.broker.testing.EmbeddedKafka;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a fixture of its own, on one Kafka for the class. */
abstract class WorkerTestBase {
  static EmbeddedKafka kafka;
  WorkerFixture backup;

  @BeforeAll
  static void startKafka() {
    CompletableFuture.runAsync(Minio::shared);
    kafka = EmbeddedKafka.builder().setting("log.cleaner.backoff.ms", "50").start();
  }

  @AfterAll
  static void stopKafka() {
    kafka.close();
  }

  @BeforeEach
  void prepare() throws IOException {
    backup = new WorkerFixture(kafka);
  }

  @AfterEach
  void cleanUp() throws IOException {
    backup.close();
  }
}
