package dev.castellan.operator.topic;

import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.kube.Kube;
import dev.castellan.operator.kube.LeanCalls;
import dev.castellan.operator.kube.Priority;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Adds and removes the finalizer through the write queue, so that a burst of resources does not
 * hold up a lone one.
 */
final class Finalizer {
  private static final String NAME = "castellan.dev/topic";

  private final Kube kube;

  Finalizer(Kube kube) {
    this.kube = kube;
  }

  static boolean isOn(KafkaTopic resource) {
    return resource.getMetadata().getFinalizers().contains(NAME);
  }

  void add(KafkaTopic resource) {
    set(resource, true);
  }

  void remove(KafkaTopic resource) {
    set(resource, false);
  }

  private void set(KafkaTopic resource, boolean on) {
    if (needsChange(resource, on)) {
      String id = Member.idOf(resource);
      String uid = resource.getMetadata().getUid();
      // The queue repeats the call after a conflict, by when the cache has the newer version.
      kube.writes()
          .submit(
              resource.getMetadata().getNamespace(),
              "the finalizer of KafkaTopic " + id,
              on ? Priority.INTAKE : Priority.URGENT,
              () ->
                  kube.topics()
                      .get(id)
                      .filter(
                          latest ->
                              uid.equals(latest.getMetadata().getUid()) && needsChange(latest, on))
                      .ifPresent(latest -> patch(latest, on)));
    }
  }

  private static boolean needsChange(KafkaTopic resource, boolean on) {
    return isOn(resource) != on && !(on && resource.isMarkedForDeletion());
  }

  private void patch(KafkaTopic resource, boolean on) {
    List<String> finalizers = new ArrayList<>(resource.getMetadata().getFinalizers());
    finalizers.remove(NAME);
    if (on) {
      finalizers.add(NAME);
    }
    List<Map<String, Object>> patch =
        List.of(
            Map.of(
                "op",
                "replace",
                "path",
                "/metadata/resourceVersion",
                "value",
                resource.getMetadata().getResourceVersion()),
            Map.of("op", "add", "path", "/metadata/finalizers", "value", finalizers));
    try {
      new LeanCalls(kube.client()).patch(resource, patch);
    } catch (KubernetesClientException failure) {
      if (failure.getCode() != HttpURLConnection.HTTP_NOT_FOUND) {
        throw failure;
      }
    }
  }
}
