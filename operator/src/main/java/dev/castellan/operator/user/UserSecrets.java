package dev.castellan.operator.user;

import dev.castellan.core.access.ClientListener;
import dev.castellan.core.access.ClusterSecret;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.UserChange;
import dev.castellan.core.access.UserDecision;
import dev.castellan.core.access.UserSecretData;
import dev.castellan.core.access.UserSecretTemplate;
import dev.castellan.core.access.UserState;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.Labels;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.crds.user.KafkaUserSpec;
import dev.castellan.operator.kubernetes.ClusterCache;
import dev.castellan.operator.kubernetes.ClusterKey;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.kubernetes.SecretRedaction;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.workload.WorkloadOwner;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

  // The keys that came from spec.secretTemplate, so that those of other tools stay.
  private static final String TEMPLATE_LABELS = "castellan.dev/template-labels";
  private static final String TEMPLATE_ANNOTATIONS = "castellan.dev/template-annotations";

  /**
   * A Secret as it should be.
   *
   * @param current as it is
   * @param secret without the PKCS12 stores that have yet to be made; null if there should be none
   */
  record Wanted(
      @Nullable Secret current,
      @Nullable Secret secret,
      @Nullable Integer iterations,
      @Nullable CertificateAndKey credential) {
    @Nullable String expires() {
      return credential == null ? null : credential.expires().toString();
    }

    boolean differs() {
      return secret == null
          ? current != null
          : !secret.equals(current) || !Pkcs12Stores.areComplete(secret);
    }

    boolean isRemoval() {
      return secret == null && current != null;
    }

    /** The steps for the Secret and for Kafka, in words; empty if there are none. */
    String describeWith(UserChange change) {
      String own = isRemoval() ? "delete the Secret" : differs() ? "write the Secret" : "";
      return Stream.of(own, change.describe())
          .filter(step -> !step.isEmpty())
          .collect(Collectors.joining(", "));
    }

    /** Whether only certificates change, and nobody asked for that. */
    boolean isRenewal() {
      return current != null
          && secret != null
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
      return "a user's Secret";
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
    ClientListener listener = decision.listener();
    if (listener == null) {
      return planNone(user);
    }
    Secret current = current(user);
    UserSecretData files = certificates.files(listener);
    if (user.spec().authentication() == KafkaUserSpec.Authentication.MTLS) {
      CertificateAndKey credential =
          credentials.certificate(user, decision.principal(), kept(user, current), certificates);
      Map<String, String> text = files.mtls(Pem.of(credential.key()), Pem.of(credential.chain()));
      return new Wanted(current, secret(user, current, text, null), null, credential);
    }
    return planScram(user, current, decision.principal(), files, held, null);
  }

  /**
   * See {@link #plan}. Iterations are all that tells passwords apart on an external cluster, so
   * each resource starts from its own.
   */
  Wanted planExternal(KafkaUser user, String principal, UserSecretData files, UserState held) {
    return user.spec().hasCredentials()
        ? planScram(
            user, current(user), principal, files, held, user.getMetadata().getUid().hashCode())
        : planNone(user);
  }

  /** A Secret is left only from before the user's authentication became none. */
  private Wanted planNone(KafkaUser user) {
    credentials.forget(user);
    Secret left =
        cache
            .get(ResourceCache.idOf(user))
            .filter(one -> one.hasOwnerReferenceFor(user))
            .orElse(null);
    return new Wanted(left, null, null, null);
  }

  /**
   * @param seed what the first iterations follow from
   */
  private Wanted planScram(
      KafkaUser user,
      @Nullable Secret current,
      String principal,
      UserSecretData files,
      UserState held,
      @Nullable Integer seed) {
    Map<String, String> text =
        files.scram(principal, credentials.password(user, kept(user, current)));
    Map<String, String> before = Secrets.text(current);
    Integer iterations =
        Optional.ofNullable(current)
            .map(secret -> Annotations.get(secret, ITERATIONS))
            .filter(value -> value.matches("\\d{4}"))
            .map(Integer::valueOf)
            .filter(UserState::isChosenByOperator)
            .orElse(null);
    // After an edit of the key password, client.properties still has the one that Kafka knows.
    if (iterations == null
        || Stream.of(UserSecretData.PASSWORD, UserSecretData.PROPERTIES)
            .anyMatch(key -> !Objects.equals(text.get(key), before.get(key)))) {
      iterations = held.nextIterations(iterations == null ? seed : iterations);
    }
    return new Wanted(current, secret(user, current, text, iterations), iterations, null);
  }

  /** The keys of the Secret, unless the user must get new credentials. */
  private static Map<String, String> kept(KafkaUser user, @Nullable Secret current) {
    String rotation = Annotations.get(user, Annotations.ROTATE);
    boolean keep =
        current != null
            && isOwn(current, user)
            && (rotation == null || rotation.equals(Annotations.get(current, Annotations.ROTATE)));
    return keep ? Secrets.text(current) : Map.of();
  }

  /** The same with other iterations, so that Kafka is given the password again. */
  static Wanted withNextIterations(Wanted wanted, UserState held) {
    int iterations = held.nextIterations(wanted.iterations());
    Secret secret =
        new SecretBuilder(wanted.secret())
            .editMetadata()
            .addToAnnotations(ITERATIONS, Integer.toString(iterations))
            .endMetadata()
            .build();
    return new Wanted(wanted.current(), secret, iterations, null);
  }

  /** The Secret with the user's present credentials, if it has one. */
  @Nullable Secret own(KafkaUser user) {
    Secret secret = find(user);
    return secret != null && isOfAUser(secret) && isOwn(secret, user) ? secret : null;
  }

  /** Fails with a conflict when the plan was made from an outdated copy. */
  void write(Wanted wanted) {
    Secret current = wanted.current();
    Secret secret =
        wanted.secret() == null
            ? Objects.requireNonNull(current)
            : Pkcs12Stores.complete(wanted.secret());
    try {
      if (wanted.isRemoval()) {
        client.resource(secret).delete();
      } else if (current == null) {
        client.resource(secret).create();
      } else {
        client.resource(secret).update();
      }
    } catch (KubernetesClientException failure) {
      // An admission webhook's answer can quote the Secret, as it is or as it would be.
      throw new SecretRedaction(key -> key.endsWith("password") || key.endsWith("jaas.config"))
          .of(failure, current, secret);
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
    Map<String, String> own =
        current != null && isOwn(current, user) ? Secrets.text(current) : Map.of();
    Secret secret =
        (current == null ? new SecretBuilder() : new SecretBuilder(current))
            .withData(
                Secrets.data(
                    UserSecretData.withStorePassword(text, UserCredentials.storePassword(own))))
            .editOrNewMetadata()
            .withNamespace(user.getMetadata().getNamespace())
            .withName(user.getMetadata().getName())
            .addToLabels(LABELS)
            .withOwnerReferences(WorkloadOwner.referenceTo(user))
            .endMetadata()
            .build();
    Map<String, String> annotations = new HashMap<>(secret.getMetadata().getAnnotations());
    secret.getMetadata().setAnnotations(annotations);
    UserSecretTemplate template = UserSecretTemplate.of(user.spec());
    applyTemplate(
        secret.getMetadata().getLabels(), template.labels(), annotations, TEMPLATE_LABELS);
    applyTemplate(annotations, template.annotations(), annotations, TEMPLATE_ANNOTATIONS);
    if (iterations != null) {
      annotations.put(ITERATIONS, iterations.toString());
    }
    String rotation = Annotations.get(user, Annotations.ROTATE);
    if (rotation != null) {
      annotations.put(Annotations.ROTATE, rotation);
    }
    Pkcs12Stores.keep(secret, current);
    return secret;
  }

  /**
   * @param listedIn the annotation that lists the template's keys
   */
  private static void applyTemplate(
      Map<String, String> target,
      Map<String, String> template,
      Map<String, String> annotations,
      String listedIn) {
    Stream.ofNullable(annotations.remove(listedIn))
        .flatMap(keys -> Stream.of(keys.split(",")))
        .filter(key -> !LABELS.containsKey(key))
        .forEach(target::remove);
    target.putAll(template);
    if (!template.isEmpty()) {
      annotations.put(listedIn, String.join(",", template.keySet()));
    }
  }
}
