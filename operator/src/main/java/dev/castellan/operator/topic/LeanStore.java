package dev.castellan.operator.topic;

import dev.castellan.crds.topic.KafkaTopic;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Caches KafkaTopics without the bookkeeping of their writers, which is most of their size. The
 * operator only ever patches them, so none of it is lost.
 */
public final class LeanStore extends BasicItemStore<KafkaTopic> {
  public LeanStore() {
    super(Cache::metaNamespaceKeyFunc);
  }

  @Override
  public @Nullable KafkaTopic put(String key, KafkaTopic resource) {
    resource.getMetadata().setManagedFields(List.of());
    if (resource.getMetadata().getAnnotations() != null) {
      resource
          .getMetadata()
          .getAnnotations()
          .remove("kubectl.kubernetes.io/last-applied-configuration");
    }
    return super.put(key, resource);
  }
}
