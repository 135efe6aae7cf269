package dev.castellan.operator.cluster.access;

import dev.castellan.core.access.ClusterSecret;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.launch.PodLayout;
import dev.castellan.core.marker.ClientText;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.SecretSetting;
import dev.castellan.crds.cluster.ClusterNames;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.workload.OwnedResourceWriter;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.common.config.provider.DirectoryConfigProvider;

/**
 * The values of spec.configFrom, copied into one Secret that the nodes mount. Their settings only
 * name its files, and a node can start even when the user's Secret is gone.
 *
 * @param revision changes with the values. It is random, since a digest would let the readers of
 *     the ConfigMap test guesses.
 */
record ConfigSecret(String name, Set<String> keys, String revision) {
  static final String VOLUME = "castellan-config";
  private static final String REVISION = "castellan.dev/revision";
  private static final String PROVIDERS = "config.providers";

  static ConfigSecret ensure(
      OwnedResourceWriter objects, ClusterNames names, Map<String, String> values) {
    String name = ClusterSecret.NODE_CONFIG.of(names.cluster());
    if (values.isEmpty()) {
      // The operator deletes no Secret, so it empties this one.
      objects
          .findOwn(Secret.class, name)
          .filter(secret -> !Secrets.text(secret).isEmpty() && !isMounted(objects))
          .ifPresent(secret -> objects.writeSecret(secret, secret.getMetadata().edit(), Map.of()));
      return new ConfigSecret(name, Set.of(), "");
    }
    Secret current = objects.get(Secret.class, name);
    String revision =
        Optional.ofNullable(current)
            .filter(secret -> Secrets.text(secret).equals(values))
            .map(secret -> Annotations.get(secret, REVISION))
            .orElseGet(() -> UUID.randomUUID().toString());
    objects.writeSecret(
        current,
        objects.owner().metadata(name, current).addToAnnotations(REVISION, revision),
        values);
    return new ConfigSecret(name, Set.copyOf(values.keySet()), revision);
  }

  /** Adds the settings that make Kafka read the values from the mounted files. */
  void addTo(Map<String, String> settings) {
    settings.merge(PROVIDERS, "secret", (others, ours) -> others + "," + ours);
    settings.put(PROVIDERS + ".secret.class", DirectoryConfigProvider.class.getName());
    settings.put(PROVIDERS + ".secret.param.allowed.paths", PodLayout.SECRET_SETTINGS_DIR);
    keys.forEach(
        key -> settings.put(key, "${secret:" + PodLayout.SECRET_SETTINGS_DIR + ":" + key + "}"));
  }

  private static boolean isMounted(OwnedResourceWriter objects) {
    return Stream.concat(
            objects.list(Pod.class).stream().map(Pod::getSpec),
            objects.list(StatefulSet.class).stream()
                .map(set -> set.getSpec().getTemplate().getSpec()))
        .flatMap(pod -> pod.getVolumes().stream())
        .anyMatch(volume -> volume.getName().equals(VOLUME));
  }

  /**
   * The values, by setting.
   *
   * @throws InvalidAccessException when a Secret or its key is missing
   */
  static Map<String, String> read(OwnedResourceWriter objects, KafkaClusterSpec spec) {
    Map<String, String> values = new TreeMap<>();
    Map<String, Map<String, String>> secrets = new HashMap<>();
    for (SecretSetting setting :
        Objects.requireNonNullElse(spec.configFrom(), List.<SecretSetting>of())) {
      String field = "spec.configFrom[" + values.size() + "]";
      String value =
          secrets
              .computeIfAbsent(
                  setting.secret(), name -> objects.namedSecret(field + ".secret", name))
              .get(setting.secretKey());
      if (value == null) {
        throw new InvalidAccessException(
            "%s.secretKey: the Secret %s has no key %s. Add it, or correct the name."
                .formatted(field, setting.secret(), ClientText.quote(setting.secretKey())));
      }
      if (value.indexOf(0xFFFD) >= 0) {
        throw new InvalidAccessException(
            "%s.secretKey: that key of the Secret %s is not UTF-8, and a setting is text. Save it as UTF-8."
                .formatted(field, setting.secret()));
      }
      // Editors and echo add a byte order mark and a line break, which are no part of the value.
      values.put(setting.key(), value.replaceAll("^\\uFEFF|[\\r\\n]+\\z", ""));
    }
    return values;
  }
}
