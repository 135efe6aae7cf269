package dev.castellan.bench;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Pods;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A plain StatefulSet of Castellan's broker image, which the operator knows nothing of. */
record HandWritten(String name, int nodes, String jvmOptions) {
  static final String NAMESPACE = Rig.NAMESPACE;

  void apply(String... settings) {
    String image = System.getenv("CASTELLAN_BROKER_IMAGE");
    String voters =
        IntStream.range(0, nodes)
            .mapToObj(id -> id + "@" + host(id) + ":9090")
            .collect(Collectors.joining(","));
    try (InputStream template = HandWritten.class.getResourceAsStream("/bench/hand-written.yaml")) {
      Kubernetes.apply(
          NAMESPACE,
          new String(template.readAllBytes(), StandardCharsets.UTF_8)
              .replace("@NAME@", name)
              .replace("@NAMESPACE@", NAMESPACE)
              .replace("@NODES@", Integer.toString(nodes))
              .replace("@IMAGE@", image)
              .replace("@JVM@", System.getenv("CASTELLAN_BROKER_JVM") + " " + jvmOptions)
              .replace("@SETTINGS@", String.join("\n    ", settings))
              .replace("@VOTERS@", voters));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  void awaitReady() {
    Wait.until(name + " to be ready")
        .until(
            () ->
                Objects.equals(
                    Kubernetes.get(StatefulSet.class, NAMESPACE, name)
                        .getStatus()
                        .getReadyReplicas(),
                    nodes));
  }

  String host(int node) {
    return name + "-" + node + "." + name + "." + NAMESPACE + ".svc";
  }

  NodeProcess process(int node) {
    return NodeProcess.of(Kubernetes.get(Pod.class, NAMESPACE, name + "-" + node));
  }

  /** Ends every Kafka of the namespace at once, the operator's too. */
  static void removeAll() {
    Kubernetes.CLIENT.resources(KafkaCluster.class).inNamespace(NAMESPACE).delete();
    Kubernetes.CLIENT.apps().statefulSets().inNamespace(NAMESPACE).delete();
    Wait.until("the pods to go")
        .until(
            () -> {
              List<Pod> pods = Kubernetes.CLIENT.pods().inNamespace(NAMESPACE).list().getItems();
              for (Pod pod : pods) {
                Kubernetes.CLIENT.resource(pod).withGracePeriod(0).delete();
                Pods.kill(pod);
              }
              return pods.isEmpty();
            });
  }
}
