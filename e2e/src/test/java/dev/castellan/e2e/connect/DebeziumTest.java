package dev.castellan.e2e.connect;

import static dev.castellan.e2e.connect.ConnectFixture.NAMES;
import static dev.castellan.e2e.connect.ConnectFixture.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.connector.KafkaConnector;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.e2e.harness.Castellan;
import dev.castellan.e2e.harness.Command;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Metrics;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Captures a real PostgreSQL's changes through everything that can befall the workers. */
@Order(1)
class DebeziumTest {
  private static final int ROWS = 10_000;
  private static final int BATCH = 10;
  private static final String CONNECTOR = "orders";
  private static final String TOPIC = "shop.public.orders";
  private static final String FIRST_PASSWORD = "first-" + UUID.randomUUID();
  private static final String SECOND_PASSWORD = "second-" + UUID.randomUUID();

  private Postgres postgres;
  private int changed;

  @BeforeEach
  void start() throws IOException {
    ConnectFixture.start();
    postgres = new Postgres();
  }

  @AfterEach
  void stop() {
    try (Postgres stopped = postgres) {
      Kubernetes.delete(KafkaConnector.class, NAMESPACE, CONNECTOR);
      Kubernetes.awaitGone(KafkaConnector.class, NAMESPACE, CONNECTOR);
    }
  }

  @Test
  @Tag("slice")
  void everyChangeArrivesThroughAKillRotatedPasswordsAndARoll() {
    postgres.sql(
        """
        CREATE TABLE orders (id int PRIMARY KEY, state text);
        CREATE ROLE debezium LOGIN REPLICATION PASSWORD '%s';
        GRANT SELECT ON orders TO debezium;
        CREATE PUBLICATION dbz_publication FOR TABLE orders;
        """
            .formatted(FIRST_PASSWORD));
    ConnectFixture.topic(TOPIC, "partitions: 3");
    ConnectFixture.password("orders-db", FIRST_PASSWORD);
    // The example in the manual, on this database.
    Kubernetes.apply(
        NAMESPACE,
        example()
            .replace("postgres.shop.svc", "127.0.0.1")
            .replace("5432", Integer.toString(postgres.port())));
    Wait.until("the replication to start")
        .until(
            () ->
                postgres.sql("SELECT 1 FROM pg_stat_replication WHERE state = 'streaming'").size()
                    == 1);
    change(1000);
    awaitEveryChange();

    Pod holder =
        Wait.until("the task's worker").until(DebeziumTest::workerOfTheTask, Objects::nonNull);
    change(500);
    Pods.kill(holder);
    changeUntil(
        "the killed worker to be back",
        3500,
        () -> {
          Pod now = Kubernetes.get(Pod.class, NAMESPACE, holder.getMetadata().getName());
          return now.getStatus().getContainerStatuses().get(0).getRestartCount() > 0
              && Readiness.isPodReady(now);
        });
    awaitEveryChange();

    // The open connection ends too, so only the new password can bring further changes.
    postgres.sql(
        "ALTER ROLE debezium PASSWORD '%s'; SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'debezium';"
            .formatted(SECOND_PASSWORD));
    change(1000);
    ConnectFixture.password("orders-db", SECOND_PASSWORD);
    change(1000);
    awaitEveryChange();

    // A new password for Kafka cuts the workers off, and the operator rolls them.
    List<String> before = uids();
    Kubernetes.annotate(KafkaUser.class, NAMESPACE, NAMES.workers(), Annotations.ROTATE, "1");
    changeUntil("the roll", ROWS - 500, () -> Collections.disjoint(before, uids()));
    ConnectFixture.awaitReady();
    change(ROWS - changed);
    awaitEveryChange();

    assertThat(changed).isEqualTo(ROWS);
    Kubernetes.awaitReady(KafkaConnector.class, NAMESPACE, CONNECTOR);
    List<String> visible =
        new ArrayList<>(ConnectFixture.read("shop." + NAMES.workers() + "-configs"));
    visible.addAll(ConnectFixture.read("shop." + NAMES.workers() + "-status"));
    visible.add(
        Kubernetes.kubectl(
            "get", "castellan,events,pods,configmaps", "-n", NAMESPACE, "-o", "yaml"));
    visible.add(Castellan.log());
    ConnectFixture.workers()
        .forEach(pod -> visible.add(Pods.log(NAMESPACE, pod.getMetadata().getName())));
    assertThat(String.join("\n", visible))
        .contains("database.password")
        .doesNotContain(FIRST_PASSWORD, SECOND_PASSWORD);
  }

  /** Inserts rows and then updates them, which is two changes each. */
  private void change(int rows) {
    postgres.sql(
        """
        INSERT INTO orders SELECT id, 'placed' FROM generate_series(%1$d, %2$d) id;
        UPDATE orders SET state = 'paid' WHERE id BETWEEN %1$d AND %2$d;
        """
            .formatted(changed + 1, changed + rows));
    changed += rows;
  }

  /** Changes rows while it waits, and then the rest of those up to the limit. */
  private void changeUntil(String what, int limit, Callable<Boolean> done) {
    Wait.until(what)
        .atMost(Duration.ofMinutes(5))
        .until(
            () -> {
              change(Math.min(BATCH, limit - changed));
              return done.call();
            });
    change(limit - changed);
  }

  private void awaitEveryChange() {
    Wait.until("the changes of " + changed + " rows")
        .pollInterval(Duration.ofSeconds(2))
        .untilAsserted(
            () -> {
              Set<String> missing =
                  IntStream.rangeClosed(1, changed)
                      .boxed()
                      .flatMap(id -> Stream.of("c " + id + " placed", "u " + id + " paid"))
                      .collect(Collectors.toCollection(HashSet::new));
              var json = new ObjectMapper();
              for (String value : ConnectFixture.read(TOPIC)) {
                JsonNode change = json.readTree(value);
                missing.remove(
                    change.path("op").asText()
                        + " "
                        + change.at("/after/id")
                        + " "
                        + change.at("/after/state").asText());
              }
              assertThat(missing.size()).as("changes that are missing").isZero();
            });
  }

  private static Pod workerOfTheTask() {
    return ConnectFixture.workers().stream()
        .filter(pod -> Metrics.ofNode(pod).sum("kafka_connect_tasks") > 0)
        .findFirst()
        .orElse(null);
  }

  private static List<String> uids() {
    return ConnectFixture.workers().stream().map(pod -> pod.getMetadata().getUid()).toList();
  }

  private static String example() {
    return Command.run("cat", "manifests/connect/debezium.yaml");
  }
}
