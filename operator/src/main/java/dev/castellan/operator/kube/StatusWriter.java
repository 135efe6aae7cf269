package dev.castellan.operator.kube;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The one writer of status. It remembers the latest value per resource, so callers may hold a stale
 * copy of the resource, and it writes only what differs. The SDK's own status update is not used,
 * because it can swallow a user's edit that lands during a reconcile.
 */
public final class StatusWriter {
  private final KubernetesClient client;
  private final WriteQueue writes;
  private final Map<String, Object> latestByUid = new ConcurrentHashMap<>();

  StatusWriter(KubernetesClient client, WriteQueue writes) {
    this.client = client;
    this.writes = writes;
  }

  /** The status last given to this writer, or else the resource's own. */
  @SuppressWarnings("unchecked")
  public <S> @Nullable S latest(CustomResource<?, S> resource) {
    return (S) latestByUid.getOrDefault(resource.getMetadata().getUid(), resource.getStatus());
  }

  /** Replaces the status, soon. Never blocks. */
  public <S> void write(CustomResource<?, S> resource, Priority priority, S status) {
    update(resource, priority, status, latest -> status);
  }

  /**
   * Changes part of the status, soon, and atomically with other callers. Never blocks.
   *
   * @param empty what the change starts from when there is no status yet
   */
  public <S> void update(
      CustomResource<?, S> resource, Priority priority, S empty, UnaryOperator<S> change) {
    latestByUid.compute(
        resource.getMetadata().getUid(),
        (uid, remembered) -> {
          S before = latest(resource);
          S after = change.apply(before == null ? empty : before);
          if (!after.equals(before)) {
            writes.submit(
                "the status of " + describe(resource), priority, () -> patch(resource, after));
          }
          return after.equals(resource.getStatus()) ? resource.getStatus() : after;
        });
  }

  /** Takes note of a newer copy of a resource, so that a status that has arrived is held once. */
  public void seen(CustomResource<?, ?> resource) {
    latestByUid.computeIfPresent(
        resource.getMetadata().getUid(),
        (uid, remembered) ->
            remembered.equals(resource.getStatus()) ? resource.getStatus() : remembered);
  }

  /** Frees what is remembered of a resource that is gone. */
  public void forget(HasMetadata resource) {
    latestByUid.remove(resource.getMetadata().getUid());
  }

  private void patch(CustomResource<?, ?> resource, Object status) {
    String uid = resource.getMetadata().getUid();
    // The test keeps a late write off a new resource of the same name.
    List<Map<String, Object>> patch =
        List.of(
            Map.of("op", "test", "path", "/metadata/uid", "value", uid),
            Map.of("op", "add", "path", "/status", "value", status));
    try {
      new LeanCalls(client).patchStatus(resource, patch);
    } catch (KubernetesClientException failure) {
      if (failure.getCode() != HttpURLConnection.HTTP_NOT_FOUND
          && (failure.getCode() != 422 || stillExists(resource))) {
        throw failure;
      }
      latestByUid.remove(uid);
    }
  }

  private boolean stillExists(HasMetadata resource) {
    HasMetadata now = client.resource(resource).get();
    return now != null && now.getMetadata().getUid().equals(resource.getMetadata().getUid());
  }

  private static String describe(HasMetadata resource) {
    return resource.getKind()
        + " "
        + resource.getMetadata().getNamespace()
        + "/"
        + resource.getMetadata().getName();
  }
}
