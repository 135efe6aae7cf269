package dev.castellan.operator.workload;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Map;

/** Small changes that cannot conflict with other writers. */
public final class MergePatches {
  public static final int UNPROCESSABLE = 422;

  private MergePatches() {}

  public static <T extends HasMetadata> T merge(
      KubernetesClient client, T object, Map<String, ?> change) {
    return client
        .resource(object)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            client.getKubernetesSerialization().asJson(change));
  }

  /** Replaces whole values, each named by its JSON pointer. */
  public static <T extends HasMetadata> T set(
      KubernetesClient client, T object, Map<String, ?> values) {
    List<Map<String, Object>> patch =
        values.entrySet().stream()
            .map(
                value ->
                    Map.<String, Object>of(
                        "op", "add", "path", value.getKey(), "value", value.getValue()))
            .toList();
    return client
        .resource(object)
        .patch(PatchContext.of(PatchType.JSON), client.getKubernetesSerialization().asJson(patch));
  }

  public static <T extends HasMetadata> T annotate(
      KubernetesClient client, T object, Map<String, String> annotations) {
    return metadata(client, object, Map.of("annotations", annotations));
  }

  public static <T extends HasMetadata> T metadata(
      KubernetesClient client, T object, Map<String, ?> change) {
    return merge(client, object, Map.of("metadata", change));
  }

  /** The API server's own words, without the request that the client adds. */
  public static String cause(KubernetesClientException failure) {
    return String.valueOf(
        failure.getStatus() == null ? failure.getMessage() : failure.getStatus().getMessage());
  }
}
