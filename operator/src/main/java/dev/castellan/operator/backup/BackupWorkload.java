package dev.castellan.operator.backup;

import dev.castellan.core.backup.BackupPod;
import dev.castellan.crds.Labels;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.restore.KafkaRestore;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.workload.WorkloadOwner;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.Map;
import java.util.TreeMap;

/**
 * Names and labels a cluster's workers, or one restore. Both run in the cluster's namespace and go
 * with the cluster. Neither has the label of the cluster's nodes.
 *
 * @param name that of the StatefulSet or Job
 * @param command the image's first argument
 * @param selector tells its pods from all others
 * @param identity by which a managed cluster knows it
 */
record BackupWorkload(
    KafkaCluster cluster,
    String name,
    String command,
    Map<String, String> selector,
    CertificateSubject identity) {
  /** Selects the pods of all workers and restores. */
  static final Map<String, String> ALL =
      Map.of(Labels.MANAGED_BY, Labels.CASTELLAN, "app.kubernetes.io/component", "backup");

  private static final String APP = "app.kubernetes.io/name";

  /** A Job's name becomes a label, of at most 63 characters. */
  private static final String JOB_NAME = "%.46s-restore-%.8s";

  static BackupWorkload workers(KafkaCluster cluster) {
    String name = cluster.getMetadata().getName();
    return new BackupWorkload(
        cluster,
        name + "-backup",
        BackupPod.WORKER,
        Map.of(APP, "kafka-backup", Labels.BACKUP, name),
        CertificateSubject.BACKUP);
  }

  static BackupWorkload restore(KafkaCluster cluster, KafkaRestore restore) {
    String uid = restore.getMetadata().getUid();
    return new BackupWorkload(
        cluster,
        JOB_NAME.formatted(cluster.getMetadata().getName(), uid),
        BackupPod.RESTORE,
        Map.of(APP, "kafka-restore", Labels.RESTORE, uid),
        CertificateSubject.RESTORE);
  }

  String namespace() {
    return cluster.getMetadata().getNamespace();
  }

  String secret() {
    return name + "-pod-config";
  }

  Map<String, String> labels() {
    Map<String, String> labels = new TreeMap<>(ALL);
    labels.putAll(selector);
    labels.put(Labels.BACKUP, cluster.getMetadata().getName());
    return labels;
  }

  WorkloadOwner owner(String specField) {
    return new WorkloadOwner(cluster, "cluster", Labels.BACKUP, labels(), specField);
  }

  boolean selects(Pod pod) {
    return namespace().equals(pod.getMetadata().getNamespace())
        && pod.getMetadata().getLabels().entrySet().containsAll(selector.entrySet());
  }
}
