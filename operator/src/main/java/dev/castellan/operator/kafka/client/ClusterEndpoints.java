package dev.castellan.operator.kafka.client;

import dev.castellan.core.access.Address;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.Pool;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where the ports of a cluster that Castellan runs are found. */
public interface ClusterEndpoints {
  /** Kubernetes' own DNS names. */
  ClusterEndpoints IN_CLUSTER =
      new ClusterEndpoints() {
        @Override
        public String brokers(KafkaCluster cluster) {
          return ClusterNames.of(cluster).bootstrapHost() + ":" + ClusterNames.INTERNAL_PORT;
        }

        @Override
        public String controllers(KafkaCluster cluster) {
          ClusterNames names = ClusterNames.of(cluster);
          Stream<String> pods =
              Objects.requireNonNullElse(cluster.spec().pools(), List.<Pool>of()).stream()
                  .filter(pool -> pool.has(Pool.Role.CONTROLLER))
                  .flatMap(
                      pool ->
                          IntStream.range(0, pool.replicas())
                              .mapToObj(ordinal -> names.podHost(names.pod(pool.name(), ordinal))));
          // A client drops the names that do not resolve when it is made; the Service's name covers
          // the pods that come later.
          return Stream.concat(pods, Stream.of(names.headlessHost()))
              .map(host -> host + ":" + ClusterNames.CONTROLLER_PORT)
              .collect(Collectors.joining(","));
        }

        @Override
        public Address pod(KafkaCluster cluster, String pod, int port) {
          return new Address(ClusterNames.of(cluster).podHost(pod), port);
        }
      };

  /** The value of bootstrap.servers for the internal listener. */
  String brokers(KafkaCluster cluster);

  /** The value of bootstrap.controllers. */
  String controllers(KafkaCluster cluster);

  /** One port of one pod. */
  Address pod(KafkaCluster cluster, String pod, int port);
}
