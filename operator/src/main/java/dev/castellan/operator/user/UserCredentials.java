package dev.castellan.operator.user;

import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.access.UserSecretData;
import dev.castellan.core.marker.UserCertificates;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps, reads or makes a user's password or certificate. For any thread. */
final class UserCredentials {
  private static final SecureRandom RANDOM = new SecureRandom();

  /** Checking a certificate costs milliseconds, too much for every user in every reconcile. */
  private record Checked(List<Object> inputs, Instant until, CertificateAndKey credential) {
    @Override
    public String toString() {
      return credential.toString();
    }
  }

  private final KubernetesClient client;
  private final Clock clock;
  private final Map<String, Checked> checked = new ConcurrentHashMap<>();

  UserCredentials(KubernetesClient client, Clock clock) {
    this.client = client;
    this.clock = clock;
  }

  /**
   * @param kept the keys of its Secret; none when it must get new credentials
   * @throws InvalidAccessException when spec.passwordSecret is unusable
   */
  String password(KafkaUser user, Map<String, String> kept) {
    forget(user);
    String source = user.spec().passwordSecret();
    if (source == null) {
      return Optional.ofNullable(kept.get(UserSecretData.PASSWORD))
          .filter(password -> UserSecretData.passwordProblem(password).isEmpty())
          .orElseGet(UserCredentials::randomText);
    }
    String password =
        Secrets.named(client, user.getMetadata().getNamespace(), "spec.passwordSecret", source)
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

  CertificateAndKey certificate(
      KafkaUser user,
      String principal,
      Map<String, String> kept,
      ClusterCertificateReader certificates) {
    CertificateAuthority ca = certificates.clientsCa();
    Duration validity = certificates.validity();
    Instant now = clock.instant();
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

  /**
   * The password of a user's PKCS12 stores. A rotation keeps it, since an application may have it
   * in a variable and the stores in files.
   *
   * @param own the keys of its Secret
   */
  static String storePassword(Map<String, String> own) {
    return Optional.ofNullable(own.get(UserSecretData.STORE_PASSWORD))
        .filter(password -> password.matches("[!-~]{6,400}"))
        .orElseGet(UserCredentials::randomText);
  }

  void forget(KafkaUser user) {
    checked.remove(user.getMetadata().getUid());
  }

  private static String randomText() {
    byte[] bytes = new byte[20];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
