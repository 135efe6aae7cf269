package dev.castellan.operator.user;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.castellan.core.access.UserSecretData;
import dev.castellan.core.marker.Marker.ClientsCa;
import dev.castellan.core.marker.Marker.User;
import dev.castellan.core.marker.UserCertificates;
import dev.castellan.core.marker.UserCertificates.WithId;
import dev.castellan.core.marker.UserCertificates.WithoutId;
import dev.castellan.core.marker.UserPassword;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.api.model.Secret;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out the markers that tell the guard which credentials are valid. A user's follows its
 * Secret, so a Secret that is restored from a backup brings its credentials back.
 */
final class UserMarkerBuilder {
  /** Nodes trust a retired CA until the kubelet has refreshed their files. */
  private static final int RETIRED_CAS_KEPT = 4;

  private UserMarkerBuilder() {}

  /**
   * @param secret null while it has none
   * @param credential the one in that Secret
   * @param before the principal's present marker
   */
  static User of(
      UserBatch batch,
      KafkaUser user,
      String principal,
      @Nullable Secret secret,
      @Nullable CertificateAndKey credential,
      @Nullable User before) {
    return new User(
        principal,
        user.getMetadata().getNamespace(),
        user.getMetadata().getName(),
        batch.prefix(user),
        secret == null ? null : password(user, principal, secret, batch.certificates),
        credential == null ? null : certificates(user, credential, before),
        null);
  }

  static boolean hasCredentials(User marker) {
    return marker.password() != null || marker.certificates() != null;
  }

  static ClientsCa of(CertificateAuthority ca, @Nullable ClientsCa before) {
    List<String> trusted =
        ca.trusted().stream()
            .map(one -> Base64.getEncoder().encodeToString(one.getPublicKey().getEncoded()))
            .toList();
    return new ClientsCa(
        Stream.concat(trusted.stream(), before == null ? Stream.empty() : before.keys().stream())
            .distinct()
            .limit((long) trusted.size() + RETIRED_CAS_KEPT)
            .toList());
  }

  /** Clients may read markers, so the digest is keyed. */
  private static @Nullable UserPassword password(
      KafkaUser user, String principal, Secret secret, ClusterCertificateReader certificates) {
    String password = Secrets.text(secret).get(UserSecretData.PASSWORD);
    if (password == null) {
      return null;
    }
    String source = user.getMetadata().getUid() + "/" + Annotations.get(secret, Annotations.ROTATE);
    return new UserPassword(
        UUID.nameUUIDFromBytes(source.getBytes(UTF_8)).toString(),
        certificates.clientsCa().signer().digest(principal + "\n" + password));
  }

  /** Without an id, those issued since the resource was created, or since its restored one was. */
  private static UserCertificates certificates(
      KafkaUser user, CertificateAndKey credential, @Nullable User before) {
    String id = UserCertificates.idOf(credential.certificate());
    if (id != null) {
      return new WithId(id);
    }
    Instant notBefore = credential.certificate().getNotBefore().toInstant();
    Instant earliest =
        before != null && before.certificates() instanceof WithoutId known
            ? known.earliest()
            : Instant.parse(user.getMetadata().getCreationTimestamp())
                .minus(Duration.between(notBefore, credential.issued()));
    return new WithoutId(Collections.min(List.of(earliest, notBefore)));
  }
}
