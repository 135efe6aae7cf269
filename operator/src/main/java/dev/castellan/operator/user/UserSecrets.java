package dev.castellan.operator.user;

import dev.castellan.core.access.ClusterSecret;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.UserDecision;
import dev.castellan.core.access.UserSecretData;
import dev.castellan.core.access.UserState;
import dev.castellan.core.marker.UserCertificates;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.crds.user.KafkaUserSpec;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.Kube;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.workload.WorkloadOwner;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Works out what each user's Secret should hold. The Secret is where a password is kept; Kafka only
 * gets a copy.
 */
final class UserSecrets {
  static final Map<String, String> LABELS =
      Map.of(Labels.USER, "true", Labels.MANAGED_BY, Labels.CASTELLAN);

  /** The iterations that Kafka has when it has the Secret's password. */
  private static final String ITERATIONS = "castellan.dev/scram-iterations";

  private static final SecureRandom RANDOM = new SecureRandom();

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
    @Nullable Instant expires() {
      return credential == null ? null : credential.expires();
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

  /** Checking a certificate costs milliseconds, too much for every user in every pass. */
  private record Checked(List<Object> inputs, Instant until, CertificateAndKey credential) {
    @Override
    public String toString() {
      return credential.toString();
    }
  }

  private final Kube kube;
  private final Function<KafkaUser, Optional<Secret>> cache;
  private final Map<String, Checked> checked = new ConcurrentHashMap<>();

  /**
   * @param cache finds the Secret of a user's name among those that carry {@link #LABELS}
   */
  UserSecrets(Kube kube, Function<KafkaUser, Optional<Secret>> cache) {
    this.kube = kube;
    this.cache = cache;
  }

  /**
   * Writes nothing.
   *
   * @param held what Kafka has for the principal
   * @throws InvalidAccessException when spec.passwordSecret is unusable
   */
  Wanted plan(
      KafkaUser user, UserDecision.Apply decision, UserState held, ClusterCertificateReader trust) {
    Secret current = current(user);
    String rotation = Annotations.get(user, Annotations.ROTATE);
    boolean keep =
        current != null
            && isOwn(current, user)
            && (rotation == null || rotation.equals(Annotations.get(current, Annotations.ROTATE)));
    Map<String, String> kept = keep ? Secrets.text(current) : Map.of();
    UserSecretData files = trust.files(decision.listener());
    if (user.spec().authentication() == KafkaUserSpec.Authentication.MTLS) {
      CertificateAndKey credential = certificate(user, decision.principal(), kept, trust);
      return new Wanted(
          current,
          secret(
              user,
              current,
              files.mtls(Pem.of(credential.key()), Pem.of(credential.chain())),
              null),
          null,
          credential);
    }
    forget(user);
    Map<String, String> text = files.scram(decision.principal(), password(user, kept));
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
      kube.client().resource(wanted.secret()).create();
    } else {
      kube.client().resource(wanted.secret()).update();
    }
  }

  void forget(KafkaUser user) {
    checked.remove(user.getMetadata().getUid());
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
            || kube.clusters()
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
    return cache
        .apply(user)
        .orElseGet(
            () ->
                kube.client()
                    .secrets()
                    .inNamespace(user.getMetadata().getNamespace())
                    .withName(user.getMetadata().getName())
                    .get());
  }

  private static boolean isOfAUser(Secret secret) {
    return secret.getMetadata().getLabels().entrySet().containsAll(LABELS.entrySet());
  }

  /** The Secret of an earlier user of this name, still on its way out, must pass nothing on. */
  private static boolean isOwn(Secret secret, KafkaUser user) {
    return secret.getMetadata().getOwnerReferences().stream()
        .allMatch(owner -> owner.getUid().equals(user.getMetadata().getUid()));
  }

  private String password(KafkaUser user, Map<String, String> kept) {
    String source = user.spec().passwordSecret();
    if (source == null) {
      return Optional.ofNullable(kept.get(UserSecretData.PASSWORD))
          .filter(password -> UserSecretData.passwordProblem(password).isEmpty())
          .orElseGet(UserSecrets::randomText);
    }
    String password =
        Secrets.named(
                kube.client(), user.getMetadata().getNamespace(), "spec.passwordSecret", source)
            .getOrDefault(UserSecretData.PASSWORD, "");
    UserSecretData.passwordProblem(password)
        .ifPresent(
            problem -> {
              throw new InvalidAccessException(
                  "spec.passwordSecret: the key \"password\" of the Secret "
                      + source
                      + " "
                      + problem
                      + ". Correct the Secret.");
            });
    return password;
  }

  private CertificateAndKey certificate(
      KafkaUser user, String principal, Map<String, String> kept, ClusterCertificateReader trust) {
    CertificateAuthority ca = trust.clientsCa();
    Duration validity = trust.validity();
    Instant now = kube.clock().instant();
    List<Object> inputs = List.of(kept, ca.signer().certificate(), ca.bridges(), validity);
    Checked last = checked.get(user.getMetadata().getUid());
    if (last == null
        || kept.isEmpty()
        || !last.inputs().equals(inputs)
        || now.isAfter(last.until())) {
      Optional<CertificateAndKey> held =
          CertificateAndKey.read(kept)
              .filter(
                  one ->
                      one.isFor(CertificateSubject.client(principal))
                          && ca.isOwnKind(one.certificate()));
      // A renewal keeps the id, and so the certificates before it stay valid.
      String id = held.isPresent() ? UserCertificates.idOf(held.get().certificate()) : randomText();
      last =
          new Checked(
              inputs,
              now.plus(validity.dividedBy(100)),
              ca.keepOrIssue(held, CertificateSubject.user(principal, id), now, validity));
      checked.put(user.getMetadata().getUid(), last);
    }
    return last.credential();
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

  private static String randomText() {
    byte[] bytes = new byte[20];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
