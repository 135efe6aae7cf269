package dev.castellan.operator.connect;

import dev.castellan.core.connect.pod.WorkerPodLayout;
import dev.castellan.crds.Labels;
import dev.castellan.crds.connect.ConnectNames;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.operator.workload.IngressRules;
import dev.castellan.operator.workload.WorkloadOwner;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyBuilder;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetBuilder;
import java.util.List;
import java.util.Map;

/** Renders the Kubernetes objects of a KafkaConnect. */
record ConnectResourceBuilder(KafkaConnect connect) {
  static LabelSelector workers(ConnectNames names) {
    return new LabelSelector(List.of(), Map.of(Labels.CONNECT, names.connect()));
  }

  WorkloadOwner owner() {
    return new WorkloadOwner(
        connect, "KafkaConnect", Labels.CONNECT, Labels.ofConnect(names().connect()), "its spec");
  }

  /** The operator rolls the pods, since Kubernetes would not wait for those it has yet to reach. */
  StatefulSet statefulSet(PodTemplateSpec template) {
    return new StatefulSetBuilder()
        .withMetadata(metadata(names().workers()))
        .withNewSpec()
        .withReplicas(connect.spec().workers())
        .withServiceName(names().workers())
        .withPodManagementPolicy("Parallel")
        .withNewUpdateStrategy()
        .withType("OnDelete")
        .endUpdateStrategy()
        .withSelector(workers(names()))
        .withTemplate(template)
        .endSpec()
        .build();
  }

  /** Workers pass requests on to their leader by its pod's name, also before it is ready. */
  Service headlessService() {
    return service(names().workers())
        .editSpec()
        .withClusterIP("None")
        .withPublishNotReadyAddresses(true)
        .endSpec()
        .build();
  }

  Service apiService() {
    return service(names().apiService()).build();
  }

  ConfigMap deletedTopics(List<String> topics) {
    return new ConfigMapBuilder()
        .withMetadata(metadata(names().workers()))
        .addToData(WorkerPodLayout.DELETED_TOPICS, String.join("\n", topics))
        .build();
  }

  PodDisruptionBudget disruptionBudget() {
    return new PodDisruptionBudgetBuilder()
        .withMetadata(metadata(names().workers()))
        .withNewSpec()
        .withSelector(workers(names()))
        .withNewMaxUnavailable(1)
        .withUnhealthyPodEvictionPolicy("AlwaysAllow")
        .endSpec()
        .build();
  }

  NetworkPolicy networkPolicy(String operatorNamespace) {
    LabelSelector workers = workers(names());
    return new NetworkPolicyBuilder()
        .withMetadata(metadata(names().workers()))
        .withNewSpec()
        .withPodSelector(workers)
        .withPolicyTypes("Ingress")
        .withIngress(
            IngressRules.allow(
                IngressRules.podsAndOperator(workers, operatorNamespace),
                WorkerPodLayout.REST_PORT,
                WorkerPodLayout.HEALTH_PORT),
            IngressRules.allow(List.of(), WorkerPodLayout.METRICS_PORT))
        .endSpec()
        .build();
  }

  private ServiceBuilder service(String name) {
    return new ServiceBuilder()
        .withMetadata(metadata(name))
        .withNewSpec()
        .withSelector(workers(names()).getMatchLabels())
        .addNewPort()
        .withName("tcp-rest")
        .withPort(ConnectNames.REST_PORT)
        .endPort()
        .endSpec();
  }

  private ObjectMeta metadata(String name) {
    return owner().metadata(name).build();
  }

  private ConnectNames names() {
    return ConnectNames.of(connect);
  }
}
