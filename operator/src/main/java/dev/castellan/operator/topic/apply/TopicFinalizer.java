package dev.castellan.operator.topic.apply;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kubernetes.ApiWriteQueue;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.kubernetes.WritePriority;
import dev.castellan.operator.topic.state.TrackedTopic;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Adds and removes the finalizer through the write queue, so that a burst of resources does not
 * hold up a lone one.
 */
public record TopicFinalizer(
    KubernetesClient client, ApiWriteQueue writes, ResourceCache<KafkaTopic> topics) {

  public void add(KafkaTopic resource) {
    set(resource, true);
  }

  public void remove(KafkaTopic resource) {
    set(resource, false);
  }

  private void set(KafkaTopic resource, boolean on) {
    if (needsChange(resource, on)) {
      String id = ResourceCache.idOf(resource);
      String uid = resource.getMetadata().getUid();
      // The queue repeats the call after a conflict, by when the cache has the newer version.
      writes.submit(
          resource.getMetadata().getNamespace(),
          "the finalizer of KafkaTopic " + id,
          on ? WritePriority.INTAKE : WritePriority.URGENT,
          () -> topics.get(id).ifPresent(latest -> patch(latest, uid, on)));
    }
  }

  private static boolean needsChange(KafkaTopic resource, boolean on) {
    return TrackedTopic.hasFinalizer(resource) != on && !(on && resource.isMarkedForDeletion());
  }

  private void patch(KafkaTopic resource, String uid, boolean on) {
    if (!uid.equals(resource.getMetadata().getUid()) || !needsChange(resource, on)) {
      return;
    }
    List<String> finalizers = new ArrayList<>(resource.getMetadata().getFinalizers());
    finalizers.remove(TrackedTopic.FINALIZER);
    if (on) {
      finalizers.add(TrackedTopic.FINALIZER);
    }
    String version = resource.getMetadata().getResourceVersion();
    List<Map<String, Object>> patch =
        List.of(
            Map.of("op", "replace", "path", "/metadata/resourceVersion", "value", version),
            Map.of("op", "add", "path", "/metadata/finalizers", "value", finalizers));
    try {
      client
          .resource(resource)
          .patch(
              PatchContext.of(PatchType.JSON), client.getKubernetesSerialization().asJson(patch));
    } catch (KubernetesClientException failure) {
      if (failure.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
        throw failure;
      }
    }
  }
}
