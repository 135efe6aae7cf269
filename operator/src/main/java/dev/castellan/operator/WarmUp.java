package dev.castellan.operator;

import dev.castellan.core.cluster.ClusterPlanner;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.ClusterAuthorities;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/**
 * Loads the classes that the first cluster needs, which would otherwise take CPU from its nodes as
 * they start. It calls nothing outside the process, and its results are thrown away.
 */
final class WarmUp {
  private static final String CLUSTER =
      """
      {"metadata": {"name": "a", "namespace": "a"},
       "spec": {"pools": [{"name": "a", "roles": ["controller", "broker"], "replicas": 3}]}}
      """;

  private static final String STATEFUL_SET =
      """
      {"metadata": {"ownerReferences": [{}]},
       "spec": {"volumeClaimTemplates": [{"spec": {}}], "template": {"spec": {
         "affinity": {}, "securityContext": {}, "topologySpreadConstraints": [{}], "volumes": [{}],
         "containers": [{"env": [{}], "ports": [{}], "readinessProbe": {}, "securityContext": {}}]}}}}
      """;

  private WarmUp() {}

  static void run(KubernetesSerialization json) {
    Instant now = Instant.now();
    Duration day = Duration.ofDays(1);
    var authority =
        ClusterAuthorities.read(ClusterAuthorities.create(now, day).files())
            .orElseThrow()
            .cluster();
    authority.issue(CertificateSubject.node(Set.of("a")), now, day).tls(authority.trusted());

    KafkaCluster cluster = json.unmarshal(CLUSTER, KafkaCluster.class);
    ClusterPlanner.plan(cluster, null, Map.of(), ClusterPlanner::randomClusterId)
        .persisted()
        .toJson();
    json.asJson(json.unmarshal(STATEFUL_SET, StatefulSet.class).edit().build());
    List.of(Event.class, NetworkPolicy.class, PersistentVolume.class)
        .forEach(kind -> json.asJson(json.unmarshal("{}", kind)));

    ApiKeys.clientApis();
    AdminClientConfig.configNames();
    Errors.forCode((short) 0);
  }
}
