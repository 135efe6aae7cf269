package dev.castellan.broker.oauth;

import com.fasterxml.jackson.databind.JsonNode;
import dev.castellan.core.marker.ClientText;
import dev.castellan.core.oauth.ProviderHttpClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jose4j.jwk.JsonWebKey;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.PublicJsonWebKey;
import org.jose4j.lang.JoseException;
import org.jspecify.annotations.Nullable;

/**
 * Where a provider publishes its keys.
 *
 * @param url that of the keys, or of the document that announces them
 * @param caFile read for each call, since it may be renewed; null for the JVM's CAs
 */
record JwksEndpoint(String issuer, String url, @Nullable String caFile) {

  /** Only public keys: anyone could sign with a shared secret that is published. */
  List<JsonWebKey> fetch() throws IOException, JoseException {
    ProviderHttpClient provider =
        ProviderHttpClient.trusting(caFile == null ? null : Files.readString(Path.of(caFile)));
    JsonNode document = provider.get(url);
    if (url.endsWith(ProviderHttpClient.DISCOVERY_PATH)) {
      document = provider.get(announcedUrl(document));
    }
    if (!document.path("keys").isArray()) {
      throw new IOException("its answer is no JSON Web Key Set");
    }
    return new JsonWebKeySet(document.toString())
        .getJsonWebKeys().stream().filter(PublicJsonWebKey.class::isInstance).toList();
  }

  private String announcedUrl(JsonNode description) throws IOException {
    String announced = description.path("issuer").asText();
    if (!announced.equals(issuer)) {
      throw new IOException("it calls itself " + ClientText.quote(announced));
    }
    String keys = description.path("jwks_uri").asText();
    if (url.startsWith("https://") && !keys.startsWith("https://")) {
      throw new IOException("its jwks_uri " + ClientText.quote(keys) + " is no https URL");
    }
    return keys;
  }
}
