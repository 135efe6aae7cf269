package dev.castellan.operator.kubernetes;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.net.HttpURLConnection;
import java.time.Duration;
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
  private static final long UNWRITTEN = Long.MAX_VALUE;

  /** A deleted namespace takes its RoleBinding along, so a write to it is refused for ever. */
  private static final Duration RETRY_AFTER_FORGET = Duration.ofMinutes(10);

  /**
   * @param version the resource's version from which on it should hold this status
   * @param seen the newest copy given to {@link #seen} while the write is under way
   */
  private record Wanted(Object status, long version, @Nullable CustomResource<?, ?> seen) {}

  private final KubernetesClient client;
  private final ApiWriteQueue writes;
  private final Map<String, Wanted> wantedByUid = new ConcurrentHashMap<>();

  public StatusWriter(KubernetesClient client, ApiWriteQueue writes) {
    this.client = client;
    this.writes = writes;
  }

  /** The status last given to this writer, or else the resource's own. */
  @SuppressWarnings("unchecked")
  public <S> @Nullable S latest(CustomResource<?, S> resource) {
    Wanted wanted = wantedByUid.get(resource.getMetadata().getUid());
    return wanted == null ? resource.getStatus() : (S) wanted.status();
  }

  /** Replaces the status, soon. Never blocks. */
  public <S> void write(CustomResource<?, S> resource, WritePriority priority, S status) {
    update(resource, priority, status, latest -> status);
  }

  /**
   * Changes part of the status, soon, and atomically with other callers. Never blocks.
   *
   * @param empty what the change starts from when there is no status yet
   */
  public <S> void update(
      CustomResource<?, S> resource, WritePriority priority, S empty, UnaryOperator<S> change) {
    wantedByUid.compute(
        resource.getMetadata().getUid(),
        (uid, wanted) -> {
          S before = latest(resource);
          S changed = change.apply(before == null ? empty : before);
          if (wanted != null && changed.equals(before)) {
            return wanted;
          }
          S after = StatusSanitizer.of(changed);
          if (!after.equals(before)) {
            return submit(resource, priority, after);
          }
          return wanted != null
              ? wanted
              : compare(new Wanted(after, versionOf(resource), null), resource);
        });
  }

  /**
   * Takes note of a newer copy of a resource, and puts its status back if another has replaced it.
   * A write that timed out, or one of the previous leader, can arrive after a newer one.
   */
  public void seen(CustomResource<?, ?> resource) {
    wantedByUid.computeIfPresent(
        resource.getMetadata().getUid(), (uid, wanted) -> compare(wanted, resource));
  }

  /** Frees what is remembered of a resource that is gone. */
  public void forget(HasMetadata resource) {
    wantedByUid.remove(resource.getMetadata().getUid());
  }

  private Wanted compare(Wanted wanted, CustomResource<?, ?> resource) {
    Object status = wanted.status();
    if (wanted.version() == UNWRITTEN) {
      return new Wanted(status, UNWRITTEN, resource);
    }
    return !status.equals(resource.getStatus()) && versionOf(resource) > wanted.version()
        ? submit(resource, WritePriority.DETAIL, status)
        : wanted;
  }

  private Wanted submit(CustomResource<?, ?> resource, WritePriority priority, Object status) {
    long submittedAt = System.nanoTime();
    writes.submit(
        resource.getMetadata().getNamespace(),
        "the status of " + describe(resource),
        priority,
        () -> patch(resource, status, submittedAt));
    return new Wanted(status, UNWRITTEN, null);
  }

  private void patch(CustomResource<?, ?> resource, Object status, long submittedAt) {
    String uid = resource.getMetadata().getUid();
    // The test keeps a late write off a new resource of the same name.
    List<Map<String, Object>> patch =
        List.of(
            Map.of("op", "test", "path", "/metadata/uid", "value", uid),
            Map.of("op", "add", "path", "/status", "value", status));
    try {
      String json = client.getKubernetesSerialization().asJson(patch);
      long version =
          versionOf(
              client
                  .resource(resource)
                  .subresource("status")
                  .patch(PatchContext.of(PatchType.JSON), json));
      wantedByUid.computeIfPresent(
          uid, (any, wanted) -> wanted.status().equals(status) ? written(wanted, version) : wanted);
    } catch (KubernetesClientException failure) {
      boolean abandoned =
          !wantedByUid.containsKey(uid)
              && System.nanoTime() - submittedAt > RETRY_AFTER_FORGET.toNanos();
      if (!abandoned
          && failure.getCode() != HttpURLConnection.HTTP_NOT_FOUND
          && (failure.getCode() != 422 || stillExists(resource))) {
        throw failure;
      }
      wantedByUid.remove(uid);
    }
  }

  private Wanted written(Wanted wanted, long version) {
    Wanted written = new Wanted(wanted.status(), version, null);
    return wanted.seen() == null ? written : compare(written, wanted.seen());
  }

  /** A version that is no number counts as never newer. */
  private static long versionOf(HasMetadata resource) {
    try {
      return Long.parseLong(resource.getMetadata().getResourceVersion());
    } catch (NumberFormatException opaque) {
      return 0;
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
