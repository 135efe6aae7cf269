package dev.castellan.operator.user;

import static dev.castellan.core.access.UserSecretData.KEY_STORE;
import static dev.castellan.core.access.UserSecretData.STORE_PASSWORD;
import static dev.castellan.core.access.UserSecretData.TRUST_STORE;

import dev.castellan.core.cluster.Digest;
import dev.castellan.crds.Annotations;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the PKCS12 copies of the PEM files in a user's Secret. Making or opening one is slow, and
 * no two are alike, so an annotation tells whether a store still matches what it was made from.
 */
final class Pkcs12Stores {
  /** For each store, the key that it copies. */
  private static final Map<String, String> SOURCES =
      Map.of(TRUST_STORE, Secrets.CA_CRT, KEY_STORE, Secrets.TLS_CRT);

  private Pkcs12Stores() {}

  /** Gives a Secret those of its present stores that still match. */
  static void keep(Secret wanted, @Nullable Secret present) {
    for (String store : SOURCES.keySet()) {
      String content = present == null ? null : present.getData().get(store);
      if (content != null
          && digest(wanted, store, content).equals(Annotations.get(wanted, annotation(store)))) {
        wanted.getData().put(store, content);
      } else {
        wanted.getMetadata().getAnnotations().remove(annotation(store));
      }
    }
  }

  static boolean areComplete(Secret secret) {
    return SOURCES.keySet().stream().noneMatch(store -> lacks(secret, store));
  }

  /** A copy with the stores that were missing. */
  static Secret complete(Secret secret) {
    SecretBuilder complete = new SecretBuilder(secret);
    for (String store : SOURCES.keySet()) {
      if (lacks(secret, store)) {
        String content = Base64.getEncoder().encodeToString(make(secret, store));
        complete
            .addToData(store, content)
            .editMetadata()
            .addToAnnotations(annotation(store), digest(secret, store, content))
            .endMetadata();
      }
    }
    return complete.build();
  }

  private static boolean lacks(Secret secret, String store) {
    return secret.getData().containsKey(SOURCES.get(store)) && !secret.getData().containsKey(store);
  }

  private static byte[] make(Secret secret, String name) {
    Map<String, String> files = Secrets.text(secret);
    char[] password = Objects.requireNonNull(files.get(STORE_PASSWORD)).toCharArray();
    try {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      if (name.equals(KEY_STORE)) {
        CertificateAndKey credential = CertificateAndKey.read(files).orElseThrow();
        X509Certificate[] chain = credential.chain().toArray(X509Certificate[]::new);
        store.setKeyEntry(secret.getMetadata().getName(), credential.key(), password, chain);
      } else {
        for (X509Certificate ca : Pem.certificates(files.get(Secrets.CA_CRT))) {
          store.setCertificateEntry("ca-" + store.size(), ca);
        }
      }
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      store.store(bytes, password);
      return bytes.toByteArray();
    } catch (GeneralSecurityException | IOException failure) {
      throw new IllegalStateException("Cannot make " + name, failure);
    }
  }

  /** The store's random salt is part of the text, so the digest tells nothing of the password. */
  private static String digest(Secret secret, String store, String content) {
    Map<String, String> data = secret.getData();
    return Digest.of(content + " " + data.get(SOURCES.get(store)) + " " + data.get(STORE_PASSWORD));
  }

  private static String annotation(String store) {
    return "castellan.dev/" + store + "-digest";
  }
}
