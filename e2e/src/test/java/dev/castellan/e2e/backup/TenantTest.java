package dev.castellan.e2e.backup;

import static dev.castellan.e2e.backup.BackupFixture.CLUSTER;
import static dev.castellan.e2e.backup.BackupFixture.NAMESPACE;
import static dev.castellan.e2e.backup.BackupFixture.bucket;
import static dev.castellan.e2e.backup.BackupFixture.commit;
import static dev.castellan.e2e.harness.StoredRecord.readAs;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Backups;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(4)
class TenantTest {
  private static final String SHOP = "shop";
  private static final String MAIN = "cluster: {name: main, namespace: " + NAMESPACE + "}";

  @BeforeAll
  static void start() {
    BackupFixture.ensure();
    for (String tenant : List.of(SHOP, "bank")) {
      String topic = tenant + ".ledger";
      Kubernetes.namespace(tenant, Map.of("kafka", "main"));
      Kubernetes.apply(tenant, TestCluster.manifest("KafkaTopic", topic, MAIN + "\npartitions: 1"));
      Kubernetes.awaitReady(KafkaTopic.class, tenant, topic);
      CLUSTER.write(topic, tenant + " 1", tenant + " 2");
    }
    commit("shop.till", "shop.ledger", 1);
    commit("bank.audit", "shop.ledger", 1);
  }

  @Test
  void aTenantRestoresItsOwnTopicAndOnlyItsOwnGroups() {
    Backups.restore(SHOP, "own", MAIN + "\ntopics: [{name: shop.ledger, as: shop.copy}]");

    assertThat(CLUSTER.read("shop.copy")).containsExactly("shop 1", "shop 2");
    assertThat(readAs("shop.till", CLUSTER, "shop.copy").get(0)).hasSize(1);
    assertThat(readAs("bank.audit", CLUSTER, "shop.copy").get(0)).hasSize(2);
    assertThat(Kubernetes.CLIENT.secrets().inNamespace(SHOP).list().getItems()).isEmpty();
  }

  @Test
  void anotherTenantsTopicOrPrefixIsRefusedAndSoIsAnotherStore() {
    Backups.apply(SHOP, "theirs", MAIN + "\ntopics: [{name: bank.ledger, as: shop.theirs}]");
    Backups.apply(SHOP, "outside", MAIN + "\ntopics: [{name: shop.ledger, as: bank.outside}]");
    Backups.apply(
        SHOP,
        "source",
        MAIN
            + "\ntopics: [{name: shop.ledger, as: shop.source}]\nsource: {%s}"
                .formatted(bucket().accessFrom(NAMESPACE)));

    Backups.awaitRefusal(SHOP, "theirs", "bank.ledger");
    Backups.awaitRefusal(SHOP, "outside", "bank.outside");
    Backups.awaitRefusal(SHOP, "source", "spec.source");
    assertThat(CLUSTER.topicNames()).doesNotContain("shop.theirs", "bank.outside", "shop.source");
    Kubernetes.kubectl("delete", "-n", SHOP, "kafkarestores", "theirs", "outside", "source");
  }
}
