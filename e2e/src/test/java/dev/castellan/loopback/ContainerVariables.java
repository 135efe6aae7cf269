package dev.castellan.loopback;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretKeySelector;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The environment variables that a container's spec declares. */
final class ContainerVariables {
  /** A variable's Secret or key is not there, so the container cannot start. */
  static final class MissingSecret extends RuntimeException {
    MissingSecret(String message) {
      super(message);
    }
  }

  private static final Pattern REFERENCE = Pattern.compile("\\$\\$|\\$\\(([^)]*)\\)");

  private ContainerVariables() {}

  static Map<String, String> of(
      Cache cache, Pod pod, Container container, UnaryOperator<String> rewritePaths) {
    Map<String, String> variables = new LinkedHashMap<>();
    for (EnvVar variable : container.getEnv()) {
      var from = variable.getValueFrom();
      if (from == null) {
        String text = rewritePaths.apply(Objects.requireNonNullElse(variable.getValue(), ""));
        variables.put(variable.getName(), expand(text, variables));
      } else if (from.getSecretKeyRef() != null) {
        secretValue(cache, pod, from.getSecretKeyRef())
            .ifPresent(value -> variables.put(variable.getName(), value));
      } else {
        variables.put(
            variable.getName(),
            DownwardApi.value(pod, from.getFieldRef(), from.getResourceFieldRef()));
      }
    }
    return variables;
  }

  /** Replaces each $(NAME) that names a variable, and $$ by $. */
  static String expand(String text, Map<String, String> variables) {
    return REFERENCE
        .matcher(text)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(1) == null
                        ? "$"
                        : variables.getOrDefault(found.group(1), found.group())));
  }

  private static Optional<String> secretValue(Cache cache, Pod pod, SecretKeySelector wanted) {
    String namespace = pod.getMetadata().getNamespace();
    Optional<Secret> secret = cache.get(Secret.class, namespace, wanted.getName());
    Optional<String> value = secret.map(found -> found.getData().get(wanted.getKey()));
    if (value.isEmpty() && !Boolean.TRUE.equals(wanted.getOptional())) {
      throw new MissingSecret(
          secret.isEmpty()
              ? "secret \"%s\" not found".formatted(wanted.getName())
              : "couldn't find key %s in Secret %s/%s"
                  .formatted(wanted.getKey(), namespace, wanted.getName()));
    }
    return value.map(encoded -> new String(Base64.getDecoder().decode(encoded), UTF_8));
  }
}
