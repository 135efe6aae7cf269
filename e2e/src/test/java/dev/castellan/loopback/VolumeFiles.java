package dev.castellan.loopback;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.DownwardAPIVolumeFile;
import io.fabric8.kubernetes.api.model.KeyToPath;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeProjection;
import io.fabric8.kubernetes.api.model.authentication.TokenRequestBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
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
  Optional<Map<String, ByteBuffer>> of(Pod pod, Volume volume) {
    if (volume.getConfigMap() != null) {
      var source = volume.getConfigMap();
      return select(configMap(pod, source.getName()), source.getItems(), source.getOptional());
    }
    if (volume.getSecret() != null) {
      var source = volume.getSecret();
      return select(secret(pod, source.getSecretName()), source.getItems(), source.getOptional());
    }
    if (volume.getDownwardAPI() != null) {
      return Optional.of(fields(pod, volume.getDownwardAPI().getItems()));
    }
    Map<String, ByteBuffer> files = new HashMap<>();
    for (VolumeProjection source : volume.getProjected().getSources()) {
      Optional<Map<String, ByteBuffer>> more = projected(pod, source);
      if (more.isEmpty()) {
        return more;
      }
      files.putAll(more.get());
    }
    return Optional.of(files);
  }

  private Optional<Map<String, ByteBuffer>> projected(Pod pod, VolumeProjection projection) {
    if (projection.getConfigMap() != null) {
      var source = projection.getConfigMap();
      return select(configMap(pod, source.getName()), source.getItems(), source.getOptional());
    }
    if (projection.getSecret() != null) {
      var source = projection.getSecret();
      return select(secret(pod, source.getName()), source.getItems(), source.getOptional());
    }
    if (projection.getDownwardAPI() != null) {
      return Optional.of(fields(pod, projection.getDownwardAPI().getItems()));
    }
    var wanted = projection.getServiceAccountToken();
    if (token == null) {
      token = requestToken(pod, wanted.getExpirationSeconds());
    }
    return Optional.of(Map.of(wanted.getPath(), bytes(token)));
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

  private Optional<Map<String, ByteBuffer>> configMap(Pod pod, String name) {
    return cache
        .get(ConfigMap.class, pod.getMetadata().getNamespace(), name)
        .map(map -> withValues(map.getData(), text -> bytes(rewritePaths.apply(text))));
  }

  private Optional<Map<String, ByteBuffer>> secret(Pod pod, String name) {
    return cache
        .get(Secret.class, pod.getMetadata().getNamespace(), name)
        .map(
            secret ->
                withValues(
                    secret.getData(), text -> ByteBuffer.wrap(Base64.getDecoder().decode(text))));
  }

  /** The listed keys under their paths, or all of them if none is listed. */
  private static Optional<Map<String, ByteBuffer>> select(
      Optional<Map<String, ByteBuffer>> source, List<KeyToPath> items, Boolean optional) {
    Map<String, ByteBuffer> all = source.orElse(Map.of());
    List<KeyToPath> found = items.stream().filter(item -> all.containsKey(item.getKey())).toList();
    if (!Boolean.TRUE.equals(optional) && (source.isEmpty() || found.size() < items.size())) {
      return Optional.empty();
    }
    return Optional.of(
        items.isEmpty()
            ? all
            : found.stream()
                .collect(Collectors.toMap(KeyToPath::getPath, item -> all.get(item.getKey()))));
  }

  private static Map<String, ByteBuffer> fields(Pod pod, List<DownwardAPIVolumeFile> items) {
    return items.stream()
        .collect(
            Collectors.toMap(
                DownwardAPIVolumeFile::getPath,
                item ->
                    bytes(DownwardApi.value(pod, item.getFieldRef(), item.getResourceFieldRef()))));
  }

  private static ByteBuffer bytes(String text) {
    return ByteBuffer.wrap(text.getBytes(UTF_8));
  }

  private static Map<String, ByteBuffer> withValues(
      Map<String, String> files, Function<String, ByteBuffer> change) {
    Map<String, ByteBuffer> changed = new HashMap<>();
    files.forEach((name, text) -> changed.put(name, change.apply(text)));
    return changed;
  }
}
