package dev.castellan.operator.topic.deletion;

import static dev.castellan.operator.topic.TopicRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.testing.Clients;
import dev.castellan.broker.testing.EmbeddedKafka;
import dev.castellan.core.deletion.DeletionPlanner;
import dev.castellan.crds.topic.KafkaTopicStatus.ConsumerGroup;
import dev.castellan.operator.kafka.GroupReader;
import dev.castellan.operator.kafka.KafkaResult;
import dev.castellan.operator.kafka.client.KafkaFutures;
import dev.castellan.operator.topic.TopicResource;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListGroupsResult;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.AuthenticationContext;
import org.apache.kafka.common.security.auth.KafkaPrincipal;
import org.apache.kafka.common.security.authenticator.DefaultKafkaPrincipalBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Without the guard, only repeated readings of the groups protect a topic that is being read. */
class ExternalConsumersTest {
  private static final Duration WINDOW = Duration.ofSeconds(8);
  private static final String NO_GRACE = "topics: {inUseWindow: 8s, gracePeriod: 0s}";

  private static EmbeddedKafka kafka;

  @BeforeAll
  static void start() {
    kafka = EmbeddedKafka.builder().withoutGuard().start();
  }

  @AfterAll
  static void stop() {
    kafka.close();
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aRestartOfTheConsumerOrOfTheOperatorDeletesNothing() throws Exception {
    try (DeletionTestCluster scene = scene(kafka, NO_GRACE)) {
      TopicResource topic = scene.filled("restarted").get(0);
      Clients billing = scene.clients.with("group.id", "billing");
      try (var consumer = billing.consumer()) {
        join(consumer, "restarted");
        topic.delete().awaitReason("InUse", "has members", "watched for long enough");
        eventually()
            .until(
                () ->
                    message(topic).startsWith("Group \"billing\" has members on it. The deletion"));
      }
      topic.awaitReason("InUse", "Group \"billing\" read it lately");

      try (var consumer = billing.consumer()) {
        join(consumer, "restarted");
        topic.awaitReason("InUse", "has members");
        scene.rig.stop();
      }
      Instant left = Instant.now();
      assertThat(scene.clients.read("restarted", 1)).containsExactly("one");
      scene.rig.start();

      scene.awaitDeleted("restarted");
      assertThat(Instant.now()).isAfter(left.plus(WINDOW));
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void byDefaultRecordsAreKeptForADayAndATopicThatWasNeverWrittenGoesAtOnce() throws Exception {
    try (DeletionTestCluster scene = scene(kafka, "topics: {}")) {
      TopicResource full = scene.filled("full").get(0);
      TopicResource unused = scene.rig.topic("unused").apply("");
      unused.awaitReady();
      Instant asked = Instant.now().minusSeconds(1);

      full.delete();
      unused.delete().awaitGone();

      scene.awaitDeleted("unused");
      assertThat(awaitNotBefore(full)).isAfter(asked.plus(Duration.ofHours(24)));
      assertThat(scene.clients.read("full", 1)).containsExactly("one");
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aReadDuringTheGracePeriodStartsItAgainAlsoForTheNextOperator() throws Exception {
    try (DeletionTestCluster scene = scene(kafka, "topics: {inUseWindow: 4s}")) {
      TopicResource topic = scene.filled("nightly").get(0);
      topic.delete().awaitReason("GracePeriod");

      Instant read = Instant.now().minusSeconds(1);
      scene.clients.with("group.id", "report").read("nightly", 1);
      topic.awaitReason("GracePeriod", "grace period started again");
      Instant end = awaitNotBefore(topic);
      assertThat(end).isAfter(read.plus(Duration.ofHours(24)));

      scene.restart();
      topic.awaitReason("InUse", "watched for long enough");
      topic.awaitReason("GracePeriod", "grace period started again");
      assertThat(awaitNotBefore(topic)).isEqualTo(end);
      assertThat(scene.clients.read("nightly", 1)).containsExactly("one");
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aRebalancingGroupWithOffsetsOnTheTopicHoldsIt() throws Exception {
    try (DeletionTestCluster scene = scene(kafka, "topics: {inUseWindow: 0s, gracePeriod: 0s}")) {
      TopicResource topic = scene.filled("rebalanced", "beside").get(0);
      Clients slow = scene.clients.with("group.id", "slow");
      slow.read("rebalanced", 1);
      try (var joining = slow.consumer();
          var stuck = slow.consumer()) {
        // The rebalance lasts until the first member polls again, or leaves.
        join(stuck, "beside");
        joining.subscribe(List.of("beside"));
        eventually()
            .until(
                () -> {
                  joining.poll(Duration.ofMillis(100));
                  return GroupReader.read(kafka.admin()).rebalancing().contains("slow");
                });

        topic.delete().awaitReason("InUse", "Group \"slow\" is rebalancing");
        assertThat(scene.clients.read("rebalanced", 1)).containsExactly("one");
      }
      scene.awaitDeleted("rebalanced");
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void groupsThatTheOperatorMayNotSeeHoldRecordsButNeitherStatusNorCreation() throws Exception {
    AtomicReference<Runnable> afterNextListing = new AtomicReference<>();
    try (EmbeddedKafka strict =
            EmbeddedKafka.builder()
                .withoutGuard()
                .setting(
                    "authorizer.class.name",
                    "org.apache.kafka.metadata.authorizer.StandardAuthorizer")
                .setting("allow.everyone.if.no.acl.found", "true")
                .setting("principal.builder.class", ByListener.class.getName())
                .setting("super.users", "User:CONTROLLER;User:INTERNAL")
                .start();
        DeletionTestCluster scene =
            new DeletionTestCluster(
                strict,
                admin -> afterListingGroups(admin, afterNextListing),
                external(strict),
                "topics: {inUseWindow: 0s, gracePeriod: 0s}")) {
      TopicResource topic = scene.filled("orders").get(0);
      scene.clients.with("group.id", "secret").read("orders", 1);
      AclBinding noCluster = denyDescribe(ResourceType.CLUSTER, "kafka-cluster");
      AclBinding noGroup = denyDescribe(ResourceType.GROUP, "secret");
      AclBinding theRest =
          acl(ResourceType.CLUSTER, "kafka-cluster", AclOperation.ALL, AclPermissionType.ALLOW);
      strict.admin().createAcls(List.of(theRest, noCluster, noGroup)).all().get();
      eventually().until(() -> !GroupReader.mayListAll(strict.clientAdmin()));

      scene.clients.with("group.id", "open").read("orders", 1);
      topic.awaitStatus(
          status ->
              assertThat(status.consumerGroups())
                  .containsExactly(new ConsumerGroup("open", "Empty", 0)));
      topic.delete().awaitReason("InUse", "Describe on the cluster", "force-delete", "Retain");
      Instant burstEnd = Instant.now().plus(DeletionPlanner.BURST_WINDOW);

      TopicResource unused = scene.rig.topic("unused").apply("");
      String id = unused.awaitReady().topicId();
      unused.delete().awaitGone();
      assertThat(unused.apply("").awaitReady().topicId()).isNotEqualTo(id);

      // With nothing else to wait for, the permission comes after a listing that hid the group.
      eventually().until(() -> Instant.now().isAfter(burstEnd));
      afterNextListing.set(
          () -> {
            KafkaFutures.await(strict.admin().deleteAcls(List.of(noCluster.toFilter())).all());
            strict.awaitMetadata();
          });
      topic.awaitReason("InUse", "refuses to describe", "\"secret\"", "inUseIgnore");
      assertThat(scene.clients.read("orders", 1)).containsExactly("one");

      strict.admin().deleteAcls(List.of(noGroup.toFilter())).all().get();
      scene.awaitDeleted("orders");
    }
  }

  /** Makes each listener a user, so that ACLs bind the operator and not the nodes themselves. */
  public static final class ByListener extends DefaultKafkaPrincipalBuilder {
    public ByListener() {
      super(null, null);
    }

    @Override
    public KafkaPrincipal build(AuthenticationContext context) {
      return new KafkaPrincipal(KafkaPrincipal.USER_TYPE, context.listenerName());
    }
  }

  private static DeletionTestCluster scene(EmbeddedKafka kafka, String rules) {
    return new DeletionTestCluster(kafka, external(kafka), rules);
  }

  private static String external(EmbeddedKafka kafka) {
    return "external: {bootstrapServers: '%s'}".formatted(kafka.bootstrapServers());
  }

  /** Runs the step once, when Kafka has next listed its groups for the topic controller. */
  private static Admin afterListingGroups(Admin admin, AtomicReference<Runnable> step) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          Object result = method.invoke(admin, arguments);
          if (result instanceof ListGroupsResult listing
              && Thread.currentThread().getName().startsWith("topics-")) {
            KafkaResult.to(listing.all());
            Optional.ofNullable(step.getAndSet(null)).ifPresent(Runnable::run);
          }
          return result;
        };
    return (Admin)
        Proxy.newProxyInstance(Admin.class.getClassLoader(), new Class<?>[] {Admin.class}, handler);
  }

  private static void join(Consumer<String, String> consumer, String topic) {
    consumer.subscribe(List.of(topic));
    eventually().until(() -> !consumer.poll(Duration.ofMillis(100)).isEmpty());
  }

  private static String message(TopicResource topic) {
    return topic.ready().map(ready -> ready.message()).orElse("");
  }

  private static Instant awaitNotBefore(TopicResource topic) {
    return Instant.parse(
        eventually()
            .until(() -> topic.status().deletion(), deletion -> deletion != null)
            .notBefore());
  }

  private static AclBinding denyDescribe(ResourceType type, String name) {
    return acl(type, name, AclOperation.DESCRIBE, AclPermissionType.DENY);
  }

  private static AclBinding acl(
      ResourceType type, String name, AclOperation operation, AclPermissionType permission) {
    return new AclBinding(
        new ResourcePattern(type, name, PatternType.LITERAL),
        new AccessControlEntry("User:*", "*", operation, permission));
  }
}
