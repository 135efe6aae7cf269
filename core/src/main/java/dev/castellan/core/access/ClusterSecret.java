package dev.castellan.core.access;

import java.util.Arrays;
import java.util.Optional;

/**
 * The Secrets that each KafkaCluster has. A KafkaUser's Secret has the user's name, so these names
 * are closed to users, also before there is such a cluster.
 */
public enum ClusterSecret {
  AUTHORITIES("-ca"),
  PUBLIC_CA("-ca-cert"),
  NODES("-node-tls"),
  NODE_CONFIG("-node-config"),
  OPERATOR("-operator-tls");

  private final String suffix;

  ClusterSecret(String suffix) {
    this.suffix = suffix;
  }

  public String of(String cluster) {
    return cluster + suffix;
  }

  /** The name of the KafkaCluster that would have a Secret of this name. */
  public static Optional<String> clusterOf(String secret) {
    return Arrays.stream(values())
        .filter(kind -> secret.endsWith(kind.suffix))
        .map(kind -> secret.substring(0, secret.length() - kind.suffix.length()))
        .findFirst();
  }

  /** Why a KafkaUser cannot be named like a Secret of this cluster. */
  public static String refusal(String user, String cluster) {
    return "metadata.name is reserved: a user's Secret has the user's name, and the Secret %s is for a KafkaCluster named %s. Give the KafkaUser another name, which does not end in -ca, -ca-cert, -node-tls, -node-config or -operator-tls."
        .formatted(user, cluster);
  }
}
