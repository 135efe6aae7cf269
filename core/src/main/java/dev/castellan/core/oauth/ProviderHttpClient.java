package dev.castellan.core.oauth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.util.Map;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.jspecify.annotations.Nullable;

/**
 * Asks an OAuth provider for JSON. It follows no redirect, so it calls only the URL that it is
 * given, and its failures quote nothing of an answer but the status and OAuth's error code.
 */
public final class ProviderHttpClient {
  /** Where an OpenID provider describes itself, below its issuer. */
  public static final String DISCOVERY_PATH = "/.well-known/openid-configuration";

  private static final int TIMEOUT_MS = 5_000;
  private static final int MAX_BYTES = 1 << 20;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final SSLSocketFactory sockets;

  private ProviderHttpClient(SSLSocketFactory sockets) {
    this.sockets = sockets;
  }

  /**
   * @param ca PEM certificates; null for the JVM's
   */
  public static ProviderHttpClient trusting(@Nullable String ca) throws IOException {
    if (ca == null) {
      return new ProviderHttpClient(HttpsURLConnection.getDefaultSSLSocketFactory());
    }
    Map<String, String> pem =
        Map.of(
            SslConfigs.SSL_TRUSTSTORE_TYPE_CONFIG,
            "PEM",
            SslConfigs.SSL_TRUSTSTORE_CERTIFICATES_CONFIG,
            ca);
    try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
      factory.configure(new ConfigDef().withClientSslSupport().parse(pem));
      return new ProviderHttpClient(factory.sslContext().getSocketFactory());
    } catch (KafkaException unreadable) {
      throw new IOException("the provider's CA is no PEM certificate");
    }
  }

  /** The JDK's messages need their class: that of an unknown host is only the host. */
  public static String describe(Exception failure) {
    return failure.getClass() == IOException.class
        ? String.valueOf(failure.getMessage())
        : failure.toString();
  }

  public JsonNode get(String url) throws IOException {
    HttpURLConnection connection = open(url);
    try {
      return answer(connection);
    } finally {
      connection.disconnect();
    }
  }

  JsonNode post(String url, String authorization, String form) throws IOException {
    HttpURLConnection connection = open(url);
    try {
      connection.setRequestProperty("Authorization", authorization);
      connection.setRequestProperty("Content-Type", "application/x-www-form-urlencoded");
      connection.setDoOutput(true);
      try (OutputStream body = connection.getOutputStream()) {
        body.write(form.getBytes(UTF_8));
      }
      return answer(connection);
    } finally {
      connection.disconnect();
    }
  }

  private HttpURLConnection open(String url) throws IOException {
    if (!url.matches("https?://.+")) {
      throw new IOException("that is no http or https URL");
    }
    HttpURLConnection connection = (HttpURLConnection) new URL(url).openConnection();
    if (connection instanceof HttpsURLConnection https) {
      https.setSSLSocketFactory(sockets);
    }
    connection.setInstanceFollowRedirects(false);
    connection.setConnectTimeout(TIMEOUT_MS);
    connection.setReadTimeout(TIMEOUT_MS);
    connection.setRequestProperty("Accept", "application/json, */*");
    return connection;
  }

  private static JsonNode answer(HttpURLConnection connection) throws IOException {
    int status = connection.getResponseCode();
    if (status / 100 == 3) {
      throw new IOException("it answers with a redirect, which is not followed");
    }
    if (status != HttpURLConnection.HTTP_OK) {
      String error = json(connection.getErrorStream()).path("error").asText();
      throw new IOException(
          "it answers with status " + status + (error.matches("[a-z_]{1,40}") ? ", " + error : ""));
    }
    JsonNode answer = json(connection.getInputStream());
    if (!answer.isObject()) {
      throw new IOException("its answer is no JSON object of at most 1 MiB");
    }
    return answer;
  }

  private static JsonNode json(@Nullable InputStream body) throws IOException {
    try (body) {
      return body == null ? MissingNode.getInstance() : JSON.readTree(body.readNBytes(MAX_BYTES));
    } catch (JsonProcessingException malformed) {
      return MissingNode.getInstance();
    }
  }
}
