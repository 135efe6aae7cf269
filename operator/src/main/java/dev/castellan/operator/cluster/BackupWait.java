package dev.castellan.operator.cluster;

import dev.castellan.core.cluster.InheritedSettingsChange;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.text.NameList;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.BackupCheck;
import dev.castellan.operator.kafka.BrokerDefaultsImpactReader;
import dev.castellan.operator.kafka.client.ClusterUnavailableException;
import dev.castellan.operator.kafka.client.KafkaConnections;
import java.util.List;
import java.util.TreeMap;
import org.apache.kafka.common.KafkaException;

/** Holds back an approved change of the brokers' defaults until the backup has what it discards. */
record BackupWait(KafkaConnections kafka, BackupCheck backup) {
  /**
   * @throws SpecRefusedException while the change must wait
   */
  void require(KafkaCluster cluster, InheritedSettingsChange change) {
    if (cluster.spec().backup() == null || change.risks().isEmpty()) {
      return;
    }
    TreeMap<String, String> waiting;
    try {
      var topics =
          new BrokerDefaultsImpactReader(() -> kafka.admin(cluster))
              .endangered(change.before(), change.after());
      waiting = new TreeMap<>(backup.waiting(cluster, kafka.admin(cluster), topics));
      if (waiting.isEmpty()) {
        backup.forget(topics);
      }
    } catch (KafkaException | ClusterUnavailableException unanswered) {
      throw waitFor("Kafka does not say which records those are.");
    }
    if (!waiting.isEmpty()) {
      throw waitFor(
          "It waits for %s. %s"
              .formatted(
                  NameList.some(List.copyOf(waiting.keySet())), waiting.firstEntry().getValue()));
    }
  }

  private static SpecRefusedException waitFor(String cause) {
    return new SpecRefusedException(
        Reason.WAITING_FOR_BACKUP,
        "The approved change of spec.config can discard records, so it is made once the backup holds them. %s %s"
            .formatted(cause, BackupCheck.WAY_OUT));
  }
}
