package dev.castellan.operator.user;

import dev.castellan.core.access.ClusterSecret;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.UserDecision;
import dev.castellan.core.access.UserSecretData;
import dev.castellan.core.access.UserState;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.crds.user.KafkaUserSpec;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.workload.WorkloadOwner;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Works out what each user's Secret should hold. The Secret is where a password is kept; Kafka only
 * gets a copy.
 *
 * @param cache those that carry {@link #LABELS}
 */
record UserSecrets(
    KubernetesClient client,
    ResourceCache<Secret> cache,
    ClusterCache clusters,
    UserCredentials credentials) {
  static final Map<String, String> LABELS =
      Map.of(Labels.USER, "true", Labels.MANAGED_BY, Labels.CASTELLAN);

  /** The iterations that Kafka has when it has the Secret's password. */
  private static final String ITERATIONS = "castellan.dev/scram-iterations";

  /**
   * A Secret as it should be.
   *
   * @param current as it is
   */
  record Wanted(
      @Nullable Secret current,
      Secret secret,
      @Nullable Integer iterations,
      @Nullable CertificateAndKey credential) {
    @Nullable String expires() {
      return credential == null ? null : credential.expires().toString();
    }

    boolean differs() {
      return !secret.equals(current);
    }

    /** Whether only certificates change, and nobody asked for that. */
    boolean isRenewal() {
      return current != null
          && UserSecretData.isRenewal(Secrets.text(current), Secrets.text(secret))
          && Objects.equals(
              Annotations.get(current, Annotations.ROTATE),
              Annotations.get(secret, Annotations.ROTATE));
    }

    @Nullable String password() {
      return Secrets.text(secret).get(UserSecretData.PASSWORD);
    }

    @Override
    public String toString() {
      return secret.getMetadata().getName();
    }
  }

  /** A Secret of the user's name that is, or may become, someone else's. */
  static final class TakenException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    TakenException(String message) {
      super(message);
    }
  }

  /**
   * Writes nothing.
   *
   * @param held what Kafka has for the principal
   * @throws InvalidAccessException when spec.passwordSecret is unusable
   */
  Wanted plan(
      KafkaUser user,
      UserDecision.Apply decision,
      UserState held,
      ClusterCertificateReader certificates) {
    Secret current = current(user);
    String rotation = Annotations.get(user, Annotations.ROTATE);
    boolean keep =
        current != null
            && isOwn(current, user)
            && (rotation == null || rotation.equals(Annotations.get(current, Annotations.ROTATE)));
    Map<String, String> kept = keep ? Secrets.text(current) : Map.of();
    UserSecretData files = certificates.files(decision.listener());
    if (user.spec().authentication() == KafkaUserSpec.Authentication.MTLS) {
      CertificateAndKey credential =
          credentials.certificate(user, decision.principal(), kept, certificates);
      Map<String, String> text = files.mtls(Pem.of(credential.key()), Pem.of(credential.chain()));
      return new Wanted(current, secret(user, current, text, null), null, credential);
    }
    Map<String, String> text = files.scram(decision.principal(), credentials.password(user, kept));
    Integer iterations =
        Optional.ofNullable(current)
            .map(secret -> Annotations.get(secret, ITERATIONS))
            .filter(value -> value.matches("4[1-5]\\d\\d|409[7-9]"))
            .map(Integer::valueOf)
            .orElse(null);
    if (iterations == null || !text.equals(Secrets.text(current))) {
      iterations = held.nextIterations(iterations);
    }
    return new Wanted(current, secret(user, current, text, iterations), iterations, null);
  }

  /** The same with other iterations, so that Kafka is given the password again. */
  Wanted withNextIterations(KafkaUser user, Wanted wanted, UserState held) {
    int iterations = held.nextIterations(wanted.iterations());
    Secret secret = secret(user, wanted.current(), Secrets.text(wanted.secret()), iterations);
    return new Wanted(wanted.current(), secret, iterations, null);
  }

  /** The Secret with the user's present credentials, if it has one. */
  @Nullable Secret own(KafkaUser user) {
    Secret secret = find(user);
    return secret != null && isOfAUser(secret) && isOwn(secret, user) ? secret : null;
  }

  /** Fails with a conflict when the plan was made from an outdated copy. */
  void write(Wanted wanted) {
    if (wanted.current() == null) {
      client.resource(wanted.secret()).create();
    } else {
      client.resource(wanted.secret()).update();
    }
  }

  private @Nullable Secret current(KafkaUser user) {
    Secret secret = find(user);
    if (secret != null && isOfAUser(secret)) {
      return secret;
    }
    String name = user.getMetadata().getName();
    String cluster = ClusterSecret.clusterOf(name).orElse(null);
    // A user that release 0.1.0 gave such a name gets its Secret again, while no cluster needs it.
    if (cluster != null
        && (secret != null
            || user.status().principal() == null
            || clusters
                .get(new ClusterKey(user.getMetadata().getNamespace(), cluster))
                .isPresent())) {
      throw new TakenException(ClusterSecret.refusal(name, cluster));
    }
    if (secret != null) {
      throw new TakenException(
          "The Secret "
              + name
              + " exists and was not made for this user, so the operator will not overwrite it. Give the KafkaUser another name.");
    }
    return null;
  }

  private @Nullable Secret find(KafkaUser user) {
    var secrets = client.secrets().inNamespace(user.getMetadata().getNamespace());
    return cache
        .get(ResourceCache.idOf(user))
        .orElseGet(() -> secrets.withName(user.getMetadata().getName()).get());
  }

  private static boolean isOfAUser(Secret secret) {
    return secret.getMetadata().getLabels().entrySet().containsAll(LABELS.entrySet());
  }

  /** The Secret of an earlier user of this name, still on its way out, must pass nothing on. */
  private static boolean isOwn(Secret secret, KafkaUser user) {
    return secret.getMetadata().getOwnerReferences().stream()
        .allMatch(owner -> owner.getUid().equals(user.getMetadata().getUid()));
  }

  private static Secret secret(
      KafkaUser user,
      @Nullable Secret current,
      Map<String, String> text,
      @Nullable Integer iterations) {
    SecretBuilder secret = current == null ? new SecretBuilder() : new SecretBuilder(current);
    var metadata =
        secret
            .withData(Secrets.data(text))
            .editOrNewMetadata()
            .withNamespace(user.getMetadata().getNamespace())
            .withName(user.getMetadata().getName())
            .addToLabels(LABELS)
            .withOwnerReferences(WorkloadOwner.referenceTo(user));
    if (iterations != null) {
      metadata.addToAnnotations(ITERATIONS, iterations.toString());
    }
    String rotation = Annotations.get(user, Annotations.ROTATE);
    if (rotation != null) {
      metadata.addToAnnotations(Annotations.ROTATE, rotation);
    }
    return metadata.endMetadata().build();
  }
}
