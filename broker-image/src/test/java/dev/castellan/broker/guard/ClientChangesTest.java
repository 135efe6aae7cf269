package dev.castellan.broker.guard;

import static dev.castellan.broker.guard.GuardedKafka.eventually;
import static dev.castellan.broker.testing.EmbeddedKafka.DEDICATED_CONTROLLER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.marker.ChangeRefusal;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Owner;
import dev.castellan.core.marker.Marker.Policy;
import dev.castellan.core.marker.RefusalReport;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.ClusterAuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.AlterConfigsRequest;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What a client may change on an open cluster, whose controller is a node of its own. */
class ClientChangesTest {
  private static final ConfigResource ALL_BROKERS = broker("");
  private static final String OFFSETS = "__consumer_offsets";

  private static EmbeddedKafka kafka;
  private static GuardedKafka guarded;
  private static Clients clients;
  private static Admin client;

  /** What a user might name in spec.config. */
  public static final class NoGzip implements AlterConfigPolicy {
    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void validate(RequestMetadata request) {
      if ("gzip".equals(request.configs().get("compression.type"))) {
        throw new PolicyViolationException("No gzip here.");
      }
    }

    @Override
    public void close() {}
  }

  @BeforeAll
  static void start() {
    kafka =
        EmbeddedKafka.builder()
            .dedicatedController()
            .setting("log.retention.check.interval.ms", "200")
            .setting("alter.config.policy.class.name", NoGzip.class.getName())
            .start();
    guarded = new GuardedKafka(kafka);
    clients = Clients.of(kafka);
    client = kafka.clientAdmin();
  }

  @AfterAll
  static void stop() {
    kafka.close();
  }

  @Test
  void aShortRetentionEmptiesOnlyATopicThatNoResourceManages() throws Exception {
    managed("orders", false, false);
    guarded.create("loose");
    clients.write("loose", "one");

    for (ConfigResource brokers : List.of(ALL_BROKERS, broker("0"))) {
      assertRefused(alter(client, brokers, set("log.retention.ms", "1")), "KafkaCluster");
      assertRefused(alter(client, brokers, set("log.cleanup.policy", "compact")), "KafkaCluster");
    }
    assertRefused(
        alter(client, topic("orders"), set("retention.ms", "1")), "KafkaTopic shop/orders");
    assertThat(replaceSettings(topic("orders"))).containsExactly(Errors.TOPIC_AUTHORIZATION_FAILED);
    assertThat(replaceSettings(ALL_BROKERS)).containsExactly(Errors.CLUSTER_AUTHORIZATION_FAILED);
    assertThat(replaceSettings(topic("loose"))).containsExactly(Errors.NONE);
    alter(client, topic("loose"), set("retention.ms", "1")).get();

    eventually().until(() -> guarded.records("loose") == 0);
    assertThat(guarded.records("orders")).isEqualTo(2);
    assertThat(refused(DEDICATED_CONTROLLER))
        .contains(
            "alter retention.ms of topic orders",
            "alter log.retention.ms of all brokers",
            "alter log.retention.ms of broker 0",
            "replace all settings of topic orders");
  }

  @Test
  void everyOperationOnAKeyIsJudgedByItsResult() throws Exception {
    guarded.mark(new Owner("table", "shop", "table", null, Set.of(), false, false));
    guarded.create(
        new NewTopic("table", 1, (short) 1)
            .configs(Map.of("cleanup.policy", "compact", "retention.ms", "-1")));

    for (AlterConfigOp operation :
        List.of(
            operation(OpType.APPEND, "cleanup.policy", "delete"),
            operation(OpType.SUBTRACT, "cleanup.policy", "compact"),
            operation(OpType.DELETE, "cleanup.policy", null),
            operation(OpType.DELETE, "retention.ms", null),
            set("retention.ms", "999999999999"),
            set("unclean.leader.election.enable", "true"))) {
      assertRefused(alter(client, topic("table"), operation), operation.configEntry().name());
    }
    assertRefused(
        client
            .incrementalAlterConfigs(
                Map.of(topic("table"), List.of(set("retention.bytes", "1"))),
                new AlterConfigsOptions().validateOnly(true))
            .all(),
        "retention.bytes");
  }

  @Test
  void harmlessSettingsAndThrottlesPassAndTheUsersPolicyStillHolds() throws Exception {
    managed("tuned", true, false);

    alter(
            client,
            topic("tuned"),
            set("max.message.bytes", "2000000"),
            set("compression.type", "lz4"),
            set("retention.ms", "999999999999"),
            set("leader.replication.throttled.replicas", "0:0"))
        .get();
    alter(client, broker("0"), set("leader.replication.throttled.rate", "1000000")).get();
    alter(client, ALL_BROKERS, set("log.cleaner.delete.retention.ms", "999999999999")).get();
    client.createPartitions(Map.of("tuned", NewPartitions.increaseTo(2))).all().get();

    assertRefused(alter(client, topic("tuned"), set("compression.type", "gzip")), "No gzip");
  }

  @Test
  void recordsAreDeletedOnlyWhereTheResourceOrThePolicyAllowsIt() throws Exception {
    managed("plain", false, false);
    managed("ledger", true, false);
    managed("trimmed", true, true);

    assertDenied(trim("plain"));
    assertDenied(trim("ledger"));
    trim("trimmed").get();
    assertThat(guarded.records("plain")).isEqualTo(2);
    assertThat(guarded.records("trimmed")).isEqualTo(1);
    assertThat(refused(0)).contains("delete records of topic plain");

    AclBinding lenient = guarded.mark(new Policy(false, Duration.ofDays(7), List.of(), false));
    try {
      trim("plain").get();
      eventually()
          .until(() -> alter(client, topic("plain"), set("retention.ms", "9")).get() == null);
      assertDenied(trim("ledger"));
      assertRefused(alter(client, topic("ledger"), set("retention.ms", "1")), "shop/ledger");
      assertRefused(alter(client, ALL_BROKERS, set("log.retention.ms", "1")), "inherit");
      assertThat(guarded.records("ledger")).isEqualTo(2);
    } finally {
      kafka.admin().deleteAcls(List.of(lenient.toFilter())).all().get();
      eventually().until(() -> guarded.markers().policy().protectManaged());
    }
  }

  @Test
  void aClosedTopicCannotBeChangedAtAll() throws Exception {
    String id = managed("closed", false, true);
    guarded.mark(new Closed("closed", id, "shop", "closed", Instant.now(), Instant.now()));

    assertDenied(trim("closed"));
    assertDenied(alter(client, topic("closed"), set("retention.ms", "1")));

    assertThat(guarded.records("closed")).isEqualTo(2);
    assertThat(refused(DEDICATED_CONTROLLER)).contains("alter the settings of topic closed");
  }

  @Test
  void offsetsSurviveEverythingButTheDeletionOfTheirGroup() throws Exception {
    managed("read", false, false);
    assertDenied(client.createTopics(List.of(new NewTopic(OFFSETS, 1, (short) 1))).all());
    clients.with("group.id", "billing").read("read", 2);

    assertDenied(client.deleteTopics(List.of(OFFSETS)).all());
    assertDenied(client.createPartitions(Map.of(OFFSETS, NewPartitions.increaseTo(9))).all());
    assertDenied(trim(OFFSETS));
    assertRefused(alter(client, topic(OFFSETS), set("cleanup.policy", "delete")), "internal");
    assertThat(replaceSettings(topic(OFFSETS))).containsExactly(Errors.TOPIC_AUTHORIZATION_FAILED);
    assertThatThrownBy(() -> clients.named("__admin_client").write(OFFSETS, "no"))
        .hasCauseInstanceOf(TopicAuthorizationException.class);
    assertThatThrownBy(() -> client.unregisterBroker(0).all().get())
        .hasCauseInstanceOf(ClusterAuthorizationException.class);

    var offsets = client.listConsumerGroupOffsets("billing").partitionsToOffsetAndMetadata().get();
    assertThat(offsets.get(new TopicPartition("read", 0)).offset()).isEqualTo(2);
    client.deleteConsumerGroups(List.of("billing")).all().get();
  }

  @Test
  void aClientIsNeverTakenForTheOperatorThatAltersTheSameResource() throws Exception {
    managed("contested", false, false);
    List<KafkaFuture<Void>> ofClient = new ArrayList<>();
    List<KafkaFuture<Void>> ofTopic = new ArrayList<>();
    List<KafkaFuture<Void>> ofBrokers = new ArrayList<>();
    // A broker forwards one request at a time, so only one that goes around it can overlap.
    Admin operator =
        Admin.create(Map.of("bootstrap.controllers", kafka.controllerBootstrapServers()));
    alter(operator, topic("contested"), set("retention.ms", "600000001")).get();
    for (int i = 0; i < 100; i++) {
      String shorter = Long.toString(600_000_000L - i);
      ofClient.add(alter(client, topic("contested"), set("retention.ms", "1")));
      ofTopic.add(alter(operator, topic("contested"), set("retention.ms", shorter)));
      ofClient.add(alter(client, ALL_BROKERS, set("log.retention.ms", "1")));
      ofBrokers.add(alter(operator, ALL_BROKERS, set("log.retention.ms", shorter)));
    }
    operator.close();

    for (KafkaFuture<Void> refused : ofClient) {
      assertThatThrownBy(refused::get)
          .cause()
          .isInstanceOfAny(PolicyViolationException.class, RetriableException.class);
    }
    for (KafkaFuture<Void> made : ofTopic) {
      made.get();
    }
    for (KafkaFuture<Void> madeOrPutOff : ofBrokers) {
      try {
        madeOrPutOff.get();
      } catch (ExecutionException e) {
        assertThat(e).hasCauseInstanceOf(RetriableException.class);
      }
    }
    alter(kafka.admin(), ALL_BROKERS, operation(OpType.DELETE, "log.retention.ms", null)).get();
    assertThat(guarded.records("contested")).isEqualTo(2);
  }

  @Test
  void anInvalidRequestHoldsUpTheOperatorOnlyForAMoment() throws Exception {
    assertThatThrownBy(() -> alter(client, broker("0"), set("min.insync.replicas", "1")).get())
        .hasCauseInstanceOf(InvalidConfigurationException.class);

    AlterConfigOp remove = operation(OpType.DELETE, "log.retention.bytes", null);
    eventually().until(() -> alter(kafka.admin(), broker("0"), remove).get() == null);
  }

  @Test
  void aClientThatRetriesIsReportedOnceEvenToAnOperatorThatRestarts() throws Exception {
    managed("wanted", false, false);
    String cursor = guarded.refusals(0, null).cursor();
    assertDenied(trim("wanted"));
    RefusalReport first = guarded.refusals(0, cursor);
    assertDenied(trim("wanted"));

    assertThat(first.refusals())
        .singleElement()
        .extracting(refusal -> refusal.describe(null))
        .asString()
        .contains("wanted", "adminclient-", "User:ANONYMOUS", "127.0.0.1", "allowDeleteRecords");
    assertThat(guarded.refusals(0, first.cursor()).refusals()).isEmpty();
    assertThat(guarded.refusals(0, null).refusals()).isEmpty();
  }

  /** Makes a topic of two records, and returns its id. */
  private static String managed(String topic, boolean protect, boolean allowDeleteRecords)
      throws Exception {
    guarded.mark(new Owner(topic, "shop", topic, null, Set.of(), protect, allowDeleteRecords));
    String id = guarded.create(topic);
    clients.write(topic, "one", "two");
    return id;
  }

  private static List<String> refused(int node) throws Exception {
    return guarded.refusals(node, null).refusals().stream().map(ChangeRefusal::change).toList();
  }

  private static void assertRefused(KafkaFuture<?> change, String message) {
    assertThatThrownBy(change::get)
        .hasCauseInstanceOf(PolicyViolationException.class)
        .hasMessageContaining(message);
  }

  private static void assertDenied(KafkaFuture<?> change) {
    assertThatThrownBy(change::get).hasCauseInstanceOf(TopicAuthorizationException.class);
  }

  private static KafkaFuture<Void> trim(String topic) {
    return client
        .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(1)))
        .all();
  }

  private static KafkaFuture<Void> alter(
      Admin admin, ConfigResource resource, AlterConfigOp... operations) {
    return admin.incrementalAlterConfigs(Map.of(resource, List.of(operations))).all();
  }

  /** Java's client no longer has the legacy call. */
  private static Set<Errors> replaceSettings(ConfigResource resource) throws Exception {
    var settings =
        new AlterConfigsRequest.Config(
            List.of(new AlterConfigsRequest.ConfigEntry("compression.type", "lz4")));
    RequestHeader header = new RequestHeader(ApiKeys.ALTER_CONFIGS, (short) 1, "old-tool", 1);
    byte[] request =
        Utils.toArray(
            new AlterConfigsRequest.Builder(Map.of(resource, settings), false)
                .build(header.apiVersion())
                .serializeWithHeader(header));
    try (Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), Utils.getPort(kafka.bootstrapServers()))) {
      socket.setSoTimeout(60_000);
      DataOutputStream out = new DataOutputStream(socket.getOutputStream());
      out.writeInt(request.length);
      out.write(request);
      DataInputStream in = new DataInputStream(socket.getInputStream());
      ByteBuffer response = ByteBuffer.wrap(in.readNBytes(in.readInt()));
      return AbstractResponse.parseResponse(response, header).errorCounts().keySet();
    }
  }

  private static AlterConfigOp set(String key, String value) {
    return operation(OpType.SET, key, value);
  }

  private static AlterConfigOp operation(OpType type, String key, String value) {
    return new AlterConfigOp(new ConfigEntry(key, value), type);
  }

  private static ConfigResource topic(String name) {
    return new ConfigResource(ConfigResource.Type.TOPIC, name);
  }

  private static ConfigResource broker(String id) {
    return new ConfigResource(ConfigResource.Type.BROKER, id);
  }
}
