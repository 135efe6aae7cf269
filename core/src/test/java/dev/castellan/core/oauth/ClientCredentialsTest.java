package dev.castellan.core.oauth;

import static dev.castellan.core.oauth.ClientCredentialsHandler.CLIENT_ID;
import static dev.castellan.core.oauth.ClientCredentialsHandler.CLIENT_SECRET;
import static dev.castellan.core.oauth.ClientCredentialsHandler.TOKEN_URL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.castellan.core.access.ClientConfigText;
import dev.castellan.core.access.ExternalSettings;
import dev.castellan.core.access.InvalidAccessException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import javax.security.auth.callback.Callback;
import org.apache.kafka.common.security.auth.SaslExtensionsCallback;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** From an external cluster's Secret to a token, with a provider whose answers are scripted. */
class ClientCredentialsTest {
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private HttpServer provider;
  private String url;
  private volatile int status = 200;
  private volatile String answer = "{\"access_token\": \"first\", \"expires_in\": 300}";

  @BeforeEach
  void start() throws IOException {
    provider = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    url = "http://localhost:" + provider.getAddress().getPort() + "/token/" + UUID.randomUUID();
    provider.createContext(
        "/",
        call -> {
          String basic = call.getRequestHeaders().getFirst("Authorization").substring(6);
          requests.add(
              new String(Base64.getDecoder().decode(basic), UTF_8)
                  + " "
                  + new String(call.getRequestBody().readAllBytes(), UTF_8));
          call.getResponseHeaders().add("Location", url + "/moved");
          call.sendResponseHeaders(status, 0);
          call.getResponseBody().write(answer.getBytes(UTF_8));
          call.close();
        });
    provider.start();
  }

  @AfterEach
  void stop() {
    provider.stop(0);
  }

  @Test
  void aKafkaServicesPropertiesFileWorksAndClientsShareItsToken() throws Exception {
    String file =
        """
        sasl.mechanism=OAUTHBEARER
        sasl.oauthbearer.token.endpoint.url=%s
        sasl.login.callback.handler.class=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler
        sasl.jaas.config=%s required clientId='a:b' clientSecret='c&d' scope='x y' extension_logicalCluster='lkc';
        """
            .formatted(url, ClientConfigText.OAUTH_MODULE);
    Map<String, String> settings =
        ExternalSettings.of(
            Map.of("client.properties", file, "oauth.audience", "kafka\n"), List.of(url));
    assertThat(settings)
        .containsEntry("security.protocol", "SASL_SSL")
        .doesNotContainKey("sasl.login.callback.handler.class");
    ClientCredentialsHandler handler = handler(settings);

    assertThat(List.of(token(handler), token(handler(settings)))).containsOnly("first");
    assertThat(requests)
        .containsExactly("a%3Ab:c%26d grant_type=client_credentials&scope=x+y&audience=kafka");
    settings.put(CLIENT_SECRET, "another");
    token(handler(settings));
    assertThat(requests).hasSize(2);
    var extensions = new SaslExtensionsCallback();
    handler.handle(new Callback[] {extensions});
    assertThat(extensions.extensions().map()).isEqualTo(Map.of("logicalCluster", "lkc"));
  }

  @Test
  void aTokenIsKeptWhileTheProviderFailsAndRenewedOnceItIsBack() throws Exception {
    answer = "{\"access_token\": \"first\", \"expires_in\": \"300\"}";
    AtomicLong seconds = new AtomicLong();
    var source =
        new AccessTokenSource(
            ExternalSettings.of(secret(), List.of(url)),
            () -> Instant.ofEpochSecond(seconds.get()));
    source.validToken();
    status = 503;
    seconds.set(150);
    assertThat(source.validToken().value()).isEqualTo("first");
    assertThat(requests).hasSize(2);

    status = 200;
    answer = "{\"access_token\": \"second\"}";
    seconds.set(152);
    assertThat(source.validToken().value()).isEqualTo("second");
    assertThat(requests).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      302 | {}                                                          | a redirect
      307 | {}                                                          | a redirect
      401 | {"error": "invalid_client", "error_description": "Hidden"}  | 401, invalid_client
      500 | {"error": "Hidden"}                                         | status 500
      200 | Hidden                                                      | no JSON
      200 | {"id_token": "Hidden"}                                      | no access_token
      """)
  void aFailureIsNamedAfterOneCallAndQuotesNothing(int code, String body, String message) {
    status = code;
    answer = body;
    ClientCredentialsHandler handler = handler(ExternalSettings.of(secret(), List.of(url)));

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> token(handler))
          .hasMessageContainingAll(url, message)
          .hasMessageNotContaining("Hidden");
    }
    assertThat(requests).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      sasl.oauthbearer.token.endpoint.url | URL/Hidden     | oauthTokenUrls
      sasl.oauthbearer.token.endpoint.url | file:///Hidden | oauthTokenUrls
      sasl.oauthbearer.client.credentials.client.id | ''   | OAuth needs
      sasl.login.callback.handler.class   | Hidden         | is not a connection setting
      sasl.client.callback.handler.class  | Hidden         | is not a connection setting
      sasl.castellan.extension.other      | Hidden         | is not a connection setting
      sasl.jaas.config | Hidden required;                  | must be one OAuthBearerLoginModule
      sasl.jaas.config | MODULE required ssl.truststore.location="/Hidden"; | must be one OAuthBearerLoginModule
      password                            | Hidden         | one kind of login
      sasl.mechanism                      | PLAIN          | one kind of login
      oauth.ca.crt                        | Hidden         | no PEM certificate
      """)
  void aSecretNamesNoClassNoFileAndNoOtherAddress(String key, String value, String message) {
    Map<String, String> secret = secret();
    secret.put(key, value.replace("URL", url).replace("MODULE", ClientConfigText.OAUTH_MODULE));

    assertThatThrownBy(() -> ExternalSettings.of(secret, List.of(url)))
        .isInstanceOf(InvalidAccessException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("Hidden");
  }

  @Test
  void byDefaultNoAddressIsAllowed() {
    assertThatThrownBy(() -> ExternalSettings.of(secret())).hasMessageContaining("oauthTokenUrls");
  }

  private Map<String, String> secret() {
    return new HashMap<>(Map.of(TOKEN_URL, url, CLIENT_ID, "app", CLIENT_SECRET, "Hidden"));
  }

  private static ClientCredentialsHandler handler(Map<String, String> settings) {
    ClientCredentialsHandler handler = new ClientCredentialsHandler();
    handler.configure(settings, ClientConfigText.OAUTHBEARER, List.of());
    return handler;
  }

  private static String token(ClientCredentialsHandler handler) throws Exception {
    var asked = new OAuthBearerTokenCallback();
    handler.handle(new Callback[] {asked});
    return asked.token().value();
  }
}
