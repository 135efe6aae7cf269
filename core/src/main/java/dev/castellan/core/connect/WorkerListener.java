package dev.castellan.core.connect;

import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.ClientListener;
import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.crds.Reason;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus.ListenerAddress;
import dev.castellan.crds.cluster.Listener;
import dev.castellan.crds.user.KafkaUserSpec;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the listener through which workers reach a cluster that Castellan runs. */
public record WorkerListener(ClientListener listener, ListenerAddress address) {
  private static final Comparator<ClientListener> PREFERENCE =
      Comparator.comparing((ClientListener one) -> one.type() != Listener.Type.INTERNAL)
          .thenComparing(one -> !hasLogin(one))
          .thenComparing(one -> !one.tls());

  /**
   * @param named spec.listener
   * @throws SpecRefusedException if none suits, or none that suits has an address yet
   */
  public static WorkerListener choose(KafkaCluster cluster, @Nullable String named) {
    String name = cluster.getMetadata().getName();
    List<ClientListener> candidates =
        ClientAccess.listenersForUsers(cluster).stream()
            .filter(one -> named == null || one.name().equals(named))
            .toList();
    if (candidates.isEmpty()) {
      throw new SpecRefusedException(
          "spec.listener names no listener of the KafkaCluster %s. Correct it, or remove it."
              .formatted(name));
    }
    boolean needsLogin = ClientAccess.enforcesAcls(cluster);
    List<ClientListener> usable =
        candidates.stream()
            .filter(one -> hasLogin(one) || (!needsLogin && !takesTokens(one)))
            .sorted(PREFERENCE)
            .toList();
    if (usable.isEmpty()) {
      throw new SpecRefusedException(
          "The KafkaCluster %s %s, so the workers need a listener with scram-sha-512 or mtls. %s"
              .formatted(
                  name,
                  needsLogin ? "enforces ACLs" : "cannot give them OAuth tokens",
                  named == null ? "Add one to it." : "Name one in spec.listener."));
    }
    return usable.stream()
        .flatMap(
            one ->
                Stream.ofNullable(cluster.status().listeners())
                    .flatMap(List::stream)
                    .filter(at -> at.name().equals(one.name()) && at.bootstrapServers() != null)
                    .map(at -> new WorkerListener(one, at)))
        .findFirst()
        .orElseThrow(
            () ->
                new SpecRefusedException(
                    Reason.CLUSTER_UNAVAILABLE,
                    "The listener %s of the KafkaCluster %s has no address yet. The cluster's status says why."
                        .formatted(usable.get(0).name(), name)));
  }

  /** Empty for a listener without a login. */
  public Optional<KafkaUserSpec.Authentication> login() {
    return switch (listener.authentication()) {
      case NONE, OAUTH -> Optional.empty();
      case SCRAM_SHA_512 -> Optional.of(KafkaUserSpec.Authentication.SCRAM_SHA_512);
      case MTLS -> Optional.of(KafkaUserSpec.Authentication.MTLS);
    };
  }

  /** Whether it has a login that a KafkaUser can give the workers. */
  private static boolean hasLogin(ClientListener listener) {
    return listener.authentication() != Listener.Authentication.NONE && !takesTokens(listener);
  }

  private static boolean takesTokens(ClientListener listener) {
    return listener.authentication() == Listener.Authentication.OAUTH;
  }
}
