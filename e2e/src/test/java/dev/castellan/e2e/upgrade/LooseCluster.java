package dev.castellan.e2e.upgrade;

import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.TestCluster;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import java.util.List;

/** A cluster of the previous release that relies on a default which has become stricter. */
record LooseCluster(TestCluster cluster) {
  static final String TOPIC = "orders";

  static LooseCluster start(String namespace, String spec) {
    TestCluster cluster =
        TestCluster.start(namespace, TestCluster.nodes(1) + "topics: {inUseWindow: 30s}\n" + spec);
    cluster.topic(TOPIC, "partitions: 1");
    return new LooseCluster(cluster);
  }

  void approve() {
    Kubernetes.annotate(
        KafkaCluster.class,
        cluster.namespace(),
        cluster.name(),
        Annotations.APPROVE_CHANGE,
        cluster.resource().status().pendingChange().id());
    cluster.awaitReady();
  }

  /** The NetworkPolicy's peers for the plain listener; none stands for everyone. */
  List<NetworkPolicyPeer> peers() {
    return Kubernetes.get(NetworkPolicy.class, cluster.namespace(), "main-kafka")
        .getSpec()
        .getIngress()
        .stream()
        .filter(rule -> rule.getPorts().get(0).getPort().getIntVal() == 9092)
        .findFirst()
        .orElseThrow()
        .getFrom();
  }
}
