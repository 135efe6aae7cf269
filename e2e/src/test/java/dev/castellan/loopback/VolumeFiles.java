package dev.castellan.loopback;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.DownwardAPIVolumeFile;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeProjection;
import io.fabric8.kubernetes.api.model.authentication.TokenRequestBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The files that one pod's volumes take from the API server. */
final class VolumeFiles {
  private final KubernetesClient client;
  private final Cache cache;
  private final UnaryOperator<String> rewritePaths;
  private String token;

  VolumeFiles(KubernetesClient client, Cache cache, UnaryOperator<String> rewritePaths) {
    this.client = client;
    this.cache = cache;
    this.rewritePaths = rewritePaths;
  }

  static Volume volumeOf(Pod pod, VolumeMount mount) {
    return pod.getSpec().getVolumes().stream()
        .filter(volume -> volume.getName().equals(mount.getName()))
        .findFirst()
        .orElseThrow();
  }

  /** By name. Empty while a source is missing. */
  Optional<Map<String, String>> of(Pod pod, Volume volume) {
    if (volume.getConfigMap() != null) {
      return configMap(pod, volume.getConfigMap().getName());
    }
    if (volume.getSecret() != null) {
      return cache
          .get(Secret.class, pod.getMetadata().getNamespace(), volume.getSecret().getSecretName())
          .map(
              secret ->
                  withValues(
                      secret.getData(),
                      value -> new String(Base64.getDecoder().decode(value), UTF_8)));
    }
    if (volume.getDownwardAPI() != null) {
      return Optional.of(fields(pod, volume.getDownwardAPI().getItems()));
    }
    Map<String, String> files = new HashMap<>();
    for (VolumeProjection source : volume.getProjected().getSources()) {
      Optional<Map<String, String>> more = projected(pod, source);
      if (more.isEmpty()) {
        return more;
      }
      files.putAll(more.get());
    }
    return Optional.of(files);
  }

  private Optional<Map<String, String>> projected(Pod pod, VolumeProjection source) {
    if (source.getConfigMap() != null) {
      return configMap(pod, source.getConfigMap().getName());
    }
    if (source.getDownwardAPI() != null) {
      return Optional.of(fields(pod, source.getDownwardAPI().getItems()));
    }
    var wanted = source.getServiceAccountToken();
    if (token == null) {
      token = requestToken(pod, wanted.getExpirationSeconds());
    }
    return Optional.of(Map.of(wanted.getPath(), token));
  }

  /** The API server extends the life that admission asks for to a year, so it is never renewed. */
  private String requestToken(Pod pod, long seconds) {
    return client
        .serviceAccounts()
        .inNamespace(pod.getMetadata().getNamespace())
        .withName(pod.getSpec().getServiceAccountName())
        .tokenRequest(
            new TokenRequestBuilder()
                .withNewSpec()
                .withExpirationSeconds(seconds)
                .withNewBoundObjectRef(
                    "v1", "Pod", pod.getMetadata().getName(), pod.getMetadata().getUid())
                .endSpec()
                .build())
        .getStatus()
        .getToken();
  }

  private Optional<Map<String, String>> configMap(Pod pod, String name) {
    return cache
        .get(ConfigMap.class, pod.getMetadata().getNamespace(), name)
        .map(map -> withValues(map.getData(), rewritePaths));
  }

  private static Map<String, String> fields(Pod pod, List<DownwardAPIVolumeFile> items) {
    return items.stream()
        .collect(
            Collectors.toMap(
                DownwardAPIVolumeFile::getPath,
                item -> DownwardApi.value(pod, item.getFieldRef(), item.getResourceFieldRef())));
  }

  private static Map<String, String> withValues(
      Map<String, String> files, UnaryOperator<String> change) {
    Map<String, String> changed = new HashMap<>(files);
    changed.replaceAll((name, text) -> change.apply(text));
    return changed;
  }
}
