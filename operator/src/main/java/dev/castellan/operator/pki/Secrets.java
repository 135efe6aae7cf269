package dev.castellan.operator.pki;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.castellan.core.access.ClusterSecret;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.crds.cluster.ClusterNames;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The names of a cluster's Secrets, and the text inside any Secret. */
public final class Secrets {
  public static final String CA_CRT = "ca.crt";
  public static final String TLS_CRT = "tls.crt";
  public static final String TLS_KEY = "tls.key";

  private Secrets() {}

  /** Both CAs with their keys. Only the operator reads it. */
  public static String authorities(ClusterNames names) {
    return ClusterSecret.AUTHORITIES.of(names.cluster());
  }

  /** What clients trust, and nothing private. */
  public static String publicCa(ClusterNames names) {
    return ClusterSecret.PUBLIC_CA.of(names.cluster());
  }

  /** What the pods mount. */
  public static String nodes(ClusterNames names) {
    return ClusterSecret.NODES.of(names.cluster());
  }

  /** The operator's own certificate for this cluster. */
  public static String operator(ClusterNames names) {
    return ClusterSecret.OPERATOR.of(names.cluster());
  }

  /** A Secret's keys as text; none when there is no Secret. */
  public static Map<String, String> text(@Nullable Secret secret) {
    Map<String, String> text = new TreeMap<>();
    if (secret != null && secret.getData() != null) {
      secret
          .getData()
          .forEach(
              (key, value) ->
                  text.put(
                      key,
                      new String(
                          Base64.getDecoder().decode(Objects.requireNonNullElse(value, "")),
                          UTF_8)));
    }
    return text;
  }

  /** Text as a Secret's data. */
  public static Map<String, String> data(Map<String, String> text) {
    Map<String, String> data = new TreeMap<>(text);
    data.replaceAll((key, value) -> Base64.getEncoder().encodeToString(value.getBytes(UTF_8)));
    return data;
  }

  /**
   * The text of a Secret that a spec names.
   *
   * @throws InvalidAccessException when it does not exist
   */
  public static Map<String, String> named(
      KubernetesClient client, String namespace, String field, String name) {
    Secret secret = find(client, namespace, name).orElse(null);
    if (secret == null) {
      throw new InvalidAccessException(
          field
              + " names the Secret "
              + name
              + ", which does not exist in namespace "
              + namespace
              + ". Create it, or correct the name.");
    }
    return text(secret);
  }

  /** A Secret by a name that a user has typed, which becomes part of a URL. */
  public static Optional<Secret> find(KubernetesClient client, String namespace, String name) {
    return name.matches("[a-z0-9]([-a-z0-9.]*[a-z0-9])?")
        ? Optional.ofNullable(client.secrets().inNamespace(namespace).withName(name).get())
        : Optional.empty();
  }
}
