package dev.castellan.operator.kubernetes;

import dev.castellan.core.workload.ReadyCondition;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Adds and removes one finalizer on the resources of a kind, where that changes anything. */
public record FinalizerWriter<R extends HasMetadata>(
    String name, KubernetesClient client, ApiWriteQueue writes, ResourceCache<R> cache) {

  /**
   * Through the write queue, so that a burst of resources does not hold up a lone one.
   *
   * @param onFailure gets, on another thread, what the status should say while the write fails
   */
  public void add(R resource, Consumer<ReadyCondition> onFailure) {
    submit(resource, true, onFailure);
  }

  /** See {@link #add}. */
  public void remove(R resource, Consumer<ReadyCondition> onFailure) {
    submit(resource, false, onFailure);
  }

  /** Waits for the API server. Throws if it refuses, or if this copy is outdated. */
  public void addNow(R resource) {
    patch(resource, true);
  }

  /** See {@link #addNow}. */
  public void removeNow(R resource) {
    patch(resource, false);
  }

  private void submit(R resource, boolean on, Consumer<ReadyCondition> onFailure) {
    if (needsChange(resource, on)) {
      String id = ResourceCache.idOf(resource);
      String uid = resource.getMetadata().getUid();
      writes.submit(
          resource.getMetadata().getNamespace(),
          "the finalizer of " + resource.getKind() + " " + id,
          on ? WritePriority.INTAKE : WritePriority.URGENT,
          () -> patchLatest(id, uid, on),
          failure ->
              onFailure.accept(
                  ApiFailures.condition((on ? "add" : "remove") + " its finalizer", failure)));
    }
  }

  /** The queue repeats the call after a conflict, by when the cache has the newer version. */
  private void patchLatest(String id, String uid, boolean on) {
    try {
      cache
          .get(id)
          .filter(latest -> uid.equals(latest.getMetadata().getUid()))
          .ifPresent(latest -> patch(latest, on));
    } catch (KubernetesClientException failure) {
      if (failure.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
        throw failure;
      }
    }
  }

  private boolean needsChange(R resource, boolean on) {
    return resource.hasFinalizer(name) != on && !(on && resource.isMarkedForDeletion());
  }

  private void patch(R resource, boolean on) {
    if (!needsChange(resource, on)) {
      return;
    }
    List<String> finalizers = new ArrayList<>(resource.getFinalizers());
    finalizers.removeIf(name::equals);
    if (on) {
      finalizers.add(name);
    }
    String version = resource.getMetadata().getResourceVersion();
    List<Map<String, Object>> patch =
        List.of(
            Map.of("op", "replace", "path", "/metadata/resourceVersion", "value", version),
            Map.of("op", "add", "path", "/metadata/finalizers", "value", finalizers));
    String json = client.getKubernetesSerialization().asJson(patch);
    client.resource(resource).patch(PatchContext.of(PatchType.JSON), json);
  }
}
