package dev.castellan.operator.topic;

import static dev.castellan.operator.topic.TopicFeatureTest.rig;
import static dev.castellan.operator.topic.TopicFeatureTest.tools;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.Annotations;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** KafkaTopics in other namespaces than their cluster's. */
abstract class TenantCases {
  private static final String MAIN = "cluster: {name: main, namespace: kafka}";

  @Test
  void aNamespaceIsAdmittedOnceItHasTheLabel() {
    rig.api.createNamespace("late", Map.of());
    TopicResource topic = rig.topic("late", "late.events").apply(MAIN);
    topic.awaitReason("NotAllowed", "spec.tenants", "late");

    rig.api.editNamespaceLabels("late", labels -> labels.put("kafka", "main"));

    topic.awaitReady();
  }

  @Test
  void aTopicAtRestShowsThatItsNamespaceHasLostTheLabel() {
    rig.api.createNamespace("former", Map.of("kafka", "main"));
    TopicResource topic = rig.topic("former", "former.events").apply(MAIN);
    topic.awaitReady();

    rig.api.editNamespaceLabels("former", labels -> labels.remove("kafka"));

    topic.awaitReason("NotAllowed", "spec.tenants", "former");
    assertThat(tools.list()).contains("former.events");
  }

  @Test
  void aTenantCannotTouchATopicOutsideItsPrefix() {
    rig.api.createNamespace("nosy", Map.of("kafka", "main"));
    tools.create("payroll", 1, 1, Map.of());
    TopicResource topic = rig.topic("nosy", "payroll").apply(MAIN + ", partitions: 2");

    topic.awaitReason("NotAllowed", "\"nosy.\"");
    assertThat(topic.status().partitionStates()).isNull();
    topic.delete().awaitGone();
    assertThat(tools.replicas("payroll")).hasSize(1);
  }

  @Test
  void aTenantCannotTakeAnothersTopicEvenUnderASharedPrefix() {
    rig.api.createNamespace("red", Map.of("kafka", "shared"));
    rig.api.createNamespace("blue", Map.of("kafka", "shared"));
    String id = rig.topic("red", "shared.log").apply(MAIN).awaitReady().topicId();

    TopicResource other =
        rig.topic("blue", "shared.log").apply(MAIN).annotate(Annotations.APPROVE_ADOPTION, id);

    other.awaitReason("NameConflict", "Another namespace has the topic shared.log");
    other.delete().awaitGone();
    assertThat(tools.describe("shared.log").topicId().toString()).isEqualTo(id);
  }

  @Test
  void underAPrefixThatOverlapsAnothersATenantCreatesButNeverAdopts() {
    rig.api.createNamespace("shop", Map.of("kafka", "dashed"));
    tools.create("shop-eu-orders", 1, 1, Map.of());
    TopicResource theirs = rig.topic("shop", "shop-eu-orders").apply(MAIN);

    rig.topic("shop", "shop-orders").apply(MAIN).awaitReady();
    theirs.awaitReason("NotAllowed", "another tenant's");
    theirs.delete().awaitGone();
    assertThat(tools.list()).contains("shop-eu-orders");
  }

  @Test
  void thePartitionLimitCountsAllOfANamespaceAndFreesUpAgain() {
    rig.api.createNamespace("small", Map.of("kafka", "main"));
    TopicResource first = rig.topic("small", "small.a").apply(MAIN + ", partitions: 3");
    first.awaitReady();
    TopicResource second = rig.topic("small", "small.b").apply(MAIN + ", partitions: 3");

    second.awaitReason("NotAllowed", "limit of 5");
    first.apply(MAIN + ", partitions: 6").awaitReason("NotAllowed");

    first.delete().awaitGone();
    second.awaitReady();
    tools.awaitAbsent("small.a");
  }
}
