package dev.castellan.e2e.deletion;

import static dev.castellan.e2e.deletion.DeletionFixture.CLUSTER;
import static dev.castellan.e2e.deletion.DeletionFixture.NAMESPACE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import dev.castellan.e2e.harness.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** A broker is down during a deletion, with a replica of the topic and a group's offsets. */
@Order(5)
class BrokerDownTest {
  @Test
  void itsDirectoriesAndStaleOffsetsGoWhenItReturns() throws IOException {
    DeletionFixture.ensure();
    DeletionFixture.filled("bystander", "one");
    DeletionFixture.filled("outage", "1", "2", "3", "4", "5");
    DeletionFixture.consume("outage", "stranded");
    int coordinator =
        Wait.result(CLUSTER.admin().describeConsumerGroups(List.of("stranded")).all())
            .get("stranded")
            .coordinator()
            .id();
    String pod = "main-nodes-" + coordinator;
    Path volume = CLUSTER.volumes().get("data-" + pod);
    Path replica =
        CLUSTER.directories("outage").stream()
            .filter(dir -> dir.startsWith(volume))
            .findFirst()
            .orElseThrow();
    Path otherStray =
        Files.createDirectory(
            replica.resolveSibling("someone-0.0123456789abcdef0123456789abcdef-stray"));
    String node = Kubernetes.CLIENT.nodes().list().getItems().get(0).getMetadata().getName();

    // The pod's successor cannot be scheduled while the only Node in its volume's zone is cordoned.
    Kubernetes.kubectl("cordon", node);
    try {
      Kubernetes.kubectl("delete", "pod", "-n", NAMESPACE, pod);
      Files.writeString(
          otherStray.resolve("partition.metadata"), "version: 0\ntopic_id: " + Uuid.randomUuid());
      Files.setAttribute(otherStray, "unix:uid", Files.getAttribute(replica, "unix:uid"));
      DeletionFixture.delete("outage");
      DeletionFixture.awaitDeleted("outage");
      Kubernetes.apply(NAMESPACE, TestCluster.manifest("KafkaTopic", "outage", "partitions: 1"));
      DeletionFixture.awaitReason("outage", "WaitingForDeletion", "__consumer_offsets");
      assertThat(replica).exists();
    } finally {
      Kubernetes.kubectl("uncordon", node);
    }

    DeletionFixture.awaitReason("outage", "InSync");
    Kubernetes.awaitEvent(NAMESPACE, "main", "OffsetsRemoved", "outage", "group \"stranded\"");
    CLUSTER.write("outage", "a", "b", "c", "d", "e", "f", "g");
    assertThat(DeletionFixture.consume("outage", "stranded"))
        .containsExactly("a", "b", "c", "d", "e", "f", "g");
    Wait.until("only the new topic's directories to be left")
        .untilAsserted(
            () ->
                assertThat(CLUSTER.directories("outage"))
                    .hasSize(3)
                    .allMatch(dir -> dir.endsWith("outage-0")));
    assertThat(CLUSTER.log(pod)).contains("left by the deleted topic id");
    assertThat(otherStray).exists();
    assertThat(CLUSTER.directories("bystander")).hasSize(3);
  }
}
