package dev.castellan.operator.connect;

import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.connect.KafkaConnect;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import io.javaoperatorsdk.operator.api.reconciler.IndexedResourceCache;
import io.javaoperatorsdk.operator.processing.event.Event;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import java.util.Set;

/** Wakes the KafkaConnects of a KafkaCluster that has changed, and those that have none yet. */
final class ClusterChanges extends AbstractEventSource<KafkaCluster, KafkaConnect> {
  private final ClusterCache clusters;
  private final IndexedResourceCache<KafkaConnect> connects;

  ClusterChanges(ClusterCache clusters, IndexedResourceCache<KafkaConnect> connects) {
    super(KafkaCluster.class);
    this.clusters = clusters;
    this.connects = connects;
  }

  @Override
  public void start() {
    super.start();
    clusters.onChange(this::wake);
  }

  @Override
  public Set<KafkaCluster> getSecondaryResources(KafkaConnect connect) {
    return Set.of();
  }

  private void wake(ClusterKey changed) {
    if (isRunning()) {
      connects
          .list(
              connect ->
                  connect.status().cluster() == null
                      || changed.toRef().equals(connect.status().cluster()))
          .forEach(
              connect ->
                  getEventHandler().handleEvent(new Event(ResourceID.fromResource(connect))));
    }
  }
}
