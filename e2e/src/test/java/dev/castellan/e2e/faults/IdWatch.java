package dev.castellan.e2e.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Wait;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Remembers every topic id that a resource's status has shown. A second one means that its topic
 * was lost and made again, which the final state alone would hide.
 */
final class IdWatch implements ResourceEventHandler<KafkaTopic>, AutoCloseable {
  private record Resource(String name, String uid) {}

  private final Map<Resource, Set<String>> ids = new ConcurrentHashMap<>();
  private final SharedIndexInformer<KafkaTopic> informer;

  IdWatch(String namespace) {
    informer = Kubernetes.CLIENT.resources(KafkaTopic.class).inNamespace(namespace).inform(this);
  }

  /** The names are of resources that are Ready, so the watch must come to show them. */
  void assertEachResourceHadOneTopic(Set<String> names) {
    Wait.until("the watch to catch up")
        .untilAsserted(() -> assertThat(ids.keySet()).map(Resource::name).containsAll(names));
    assertThat(ids).allSatisfy((resource, seen) -> assertThat(seen).as("%s", resource).hasSize(1));
  }

  @Override
  public void onAdd(KafkaTopic topic) {
    String id = topic.status().topicId();
    if (id != null) {
      var resource = new Resource(topic.getMetadata().getName(), topic.getMetadata().getUid());
      ids.computeIfAbsent(resource, any -> ConcurrentHashMap.newKeySet()).add(id);
    }
  }

  @Override
  public void onUpdate(KafkaTopic before, KafkaTopic after) {
    onAdd(after);
  }

  @Override
  public void onDelete(KafkaTopic topic, boolean finalStateUnknown) {
    onAdd(topic);
  }

  @Override
  public void close() {
    informer.close();
  }
}
