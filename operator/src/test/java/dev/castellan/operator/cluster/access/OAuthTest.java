package dev.castellan.operator.cluster.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import dev.castellan.broker.oauth.TokenValidator;
import dev.castellan.broker.testing.Clients;
import dev.castellan.core.access.ClientConfigText;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.marker.UserPassword;
import dev.castellan.core.oauth.ClientCredentialsHandler;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.operator.kafka.TopicReader;
import dev.castellan.operator.kafka.client.SecretKafkaConnections;
import dev.castellan.operator.kafka.guard.MarkerCache;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.pki.CertificateAndKey;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.testing.GroupLagFixture;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.SecureKafka;
import dev.castellan.operator.testing.TestOperator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AccessControlEntryFilter;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.apache.kafka.common.security.oauthbearer.internals.secured.BasicOAuthBearerToken;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** OAuth listeners and super users, with the generated settings on real nodes. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class OAuthTest {
  private static final String CLUSTER =
      """
      metadata: {name: main, namespace: kafka}
      spec:
        pools: [{name: nodes, roles: [controller, broker], replicas: 2}]
        superUsers: [ops, 'OU=on call,O=shop', shop.admin]
        listeners:
          - name: sso
            port: 9093
            tls: true
            authentication: oauth
            oauth: {issuer: '%s', audience: kafka, caSecret: provider-ca}
          - name: partner
            port: 9094
            tls: false
            authentication: oauth
            oauth: {issuer: 'urn:partner', audience: events, principalClaim: email, jwksUrl: '%s/jwks'}
      """;

  private static String providerCa;
  private static OidcServer sso;
  private static OidcServer partner;
  private static MockApi api;
  private static TestOperator operator;
  private static SecureKafka kafka;

  /** Neither provider runs yet. */
  @BeforeAll
  static void start() throws Exception {
    api = new MockApi();
    sso = new OidcServer(certificateFromNewCa());
    partner = new OidcServer(null);
    api.apply(KafkaCluster.class, CLUSTER.formatted(sso.issuer(), partner.issuer()));
    var settings =
        new OperatorSettings(
            "0.1.0",
            "castellan",
            Set.of(),
            "example.test",
            List.of(),
            30,
            List.of(tokenUrl()),
            false);
    operator = new TestOperator(api, settings, Clock.systemUTC(), () -> true);
    kafka = new SecureKafka(operator.kube());
    kafka.admin().createTopics(List.of(topic("orders"), topic("private"))).all().get();
    List<AclBinding> acls = new ArrayList<>();
    for (String user : List.of("app", "ann@partner", "etl-connect", "shop.admin", "ANONYMOUS")) {
      acls.add(acl(user, AclPermissionType.ALLOW));
    }
    acls.add(acl("ops", AclPermissionType.DENY));
    kafka.admin().createAcls(acls).all().get();
  }

  @AfterAll
  static void stop() throws Exception {
    kafka.close();
    operator.close();
    api.close();
    sso.stop();
    partner.stop();
  }

  @Test
  @Order(1)
  void aClientThatCameWhileTheProviderWasDownGetsInOnceItIsBack() throws Exception {
    try (Admin early = Admin.create(as("app").settings())) {
      KafkaFuture<Set<String>> topics = early.listTopics().names();
      patiently().until(() -> metric(early, "connection-close-total") > 0);

      sso.start();
      partner.start();

      assertThat(topics.get()).containsExactly("orders");
    }
  }

  @Test
  void eachListenerTakesTheTokensOfItsOwnProviderAndAclsBindThem() throws Exception {
    String theirs =
        partner.sign(
            partner
                .claims("ops")
                .issuer("urn:partner")
                .audience(List.of("other", "events"))
                .claim("email", "ann@partner"));

    as("app").write("orders", "one");
    assertThat(topics(onPartner(theirs))).containsExactly("orders");
    assertThat(topics(as("stranger"))).isEmpty();
    assertRefused(onSso(theirs));
    assertRefused(onPartner(sso.sign(sso.claims("app").claim("email", "ann@partner"))));
  }

  @Test
  void invalidTokensAreRefusedAndTheLogSaysWhyWithoutThem(@TempDir Path files) throws Exception {
    SignedJWT symmetric =
        new SignedJWT(new JWSHeader(JWSAlgorithm.HS256), sso.claims("app").build());
    symmetric.sign(new MACSigner(sso.key().toPublicKey().getEncoded()));
    String noKey = "none of the provider's keys has signed it";
    String unsigned = new PlainJWT(sso.claims("app").build()).serialize();
    Map<String, String> reasons =
        new HashMap<>(
            Map.of(
                sso.sign(sso.claims("app").issueTime(in(-900)).expirationTime(in(-600))),
                    "it has expired",
                sso.sign(sso.claims("app").issueTime(in(-900)).expirationTime(in(-2))),
                    "it has expired",
                sso.sign(sso.claims("app").expirationTime(null)), "it has no exp",
                sso.sign(sso.claims("app").notBeforeTime(in(300))), "it is not valid yet",
                sso.sign(sso.claims("app").audience("other")), "its aud lacks",
                sso.sign(sso.claims("app").issuer(partner.issuer())), "its iss is not",
                sso.sign(sso.claims(null)), "oauth.principalClaim",
                partner.sign(sso.claims("app")), noKey,
                symmetric.serialize(), noKey));
    reasons.put(unsigned, "it is no signed JWT");
    reasons.put(unsigned + "c2lnbmF0dXJl", noKey);
    for (String type : List.of("ID", "Refresh", "Offline")) {
      reasons.put(sso.sign(sso.claims("app").claim("typ", type)), "its typ marks it as an ID or");
    }
    reasons.put(sso.sign(sso.claims("app").claim("token_use", "id")), "its token_use marks it");
    try (TokenValidator validator = new TokenValidator()) {
      validator.configure(validatorSettings(files), ClientConfigText.OAUTHBEARER, List.of());
      String valid = sso.sign(sso.claims("app"));
      patiently().ignoreExceptions().untilAsserted(() -> validator.validate(valid));

      reasons.forEach(
          (token, reason) -> {
            assertRefused(onSso(token));
            patiently()
                .pollDelay(Duration.ZERO)
                .untilAsserted(
                    () ->
                        assertThatThrownBy(() -> validator.validate(token))
                            .hasMessageContainingAll("Refused an OAuth token", reason)
                            .hasMessageNotContaining(token)
                            .hasNoCause());
          });
    }
  }

  @Test
  void aTokenThatIsMarkedAsAnAccessTokenLogsIn() throws Exception {
    String keycloak = sso.sign(sso.claims("app").claim("typ", "Bearer"));
    String cognito = sso.sign(sso.claims("app").claim("token_use", "access"));

    assertThat(topics(onSso(keycloak))).contains("orders");
    assertThat(topics(onSso(cognito))).contains("orders");
  }

  @Test
  void aNewKeyAndCaArePickedUpAndOutlastAnOutage() throws Exception {
    Clients before = as("app");
    sso.stop();
    sso.rotateKey("second");
    sso.serve(certificateFromNewCa());
    kafka.reconcile();
    sso.start();

    for (int node = 0; node < 2; node++) {
      Clients after = as("app").with("bootstrap.servers", kafka.address(node, 9093));
      patiently().ignoreExceptions().until(() -> topics(after).contains("orders"));
    }
    assertRefused(before);
    sso.stop();
    try {
      as("app").write("orders", "during the outage");
    } finally {
      sso.start();
    }
  }

  @Test
  void aNewKeyOfASlowProviderGetsInOnceItIsReadAndKnownKeysLogInMeanwhile() throws Exception {
    Clients known = asAnn();
    partner.pause();
    partner.rotateKey("second");
    try (Admin rotated = Admin.create(asAnn().settings())) {
      KafkaFuture<Set<String>> topics = rotated.listTopics().names();
      patiently().until(partner::hasWaitingRequest);
      patiently().until(() -> metric(rotated, "connection-close-total") > 0);
      assertThat(topics(known)).containsExactly("orders");
      partner.resume();

      assertThat(topics.get()).containsExactly("orders");
    } finally {
      partner.resume();
    }
  }

  /** A tombstone is lifted once its topic is confirmed to exist. */
  @Test
  void aFailedLoginDoesNotConfirmThatATopicExists() throws Exception {
    List<String> names = List.of("orders", "absent");
    assertThat(new TopicReader(kafka.admin()).confirmExisting(names)).containsExactly("orders");

    try (Admin refused = Admin.create(onSso("no-token").settings())) {
      assertThat(new TopicReader(refused).confirmExisting(names)).isEmpty();
    }
  }

  @Test
  void aSessionEndsWithItsToken() throws Exception {
    try (Admin admin = patiently().ignoreExceptions().until(OAuthTest::briefSession, any -> true)) {
      patiently()
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> admin.listTopics().names().get())
                      .hasCauseInstanceOf(SaslAuthenticationException.class));
    }
  }

  @Test
  void aTokenPassesForNoneOfCastellansOwnIdentities() throws Exception {
    assertThat(topics(as("etl-connect"))).contains("orders");
    var password = new UserPassword("id", "digest");
    mark(new Marker.User("etl-connect", "kafka", "etl-connect", null, password, null, null));
    mark(new Marker.User("app", "kafka", "app", null, null, null, null));

    patiently().until(() -> topics(as("etl-connect")).isEmpty());
    for (String name : List.of("operator", "node", "admin", "backup", "restore")) {
      assertThat(topics(as("castellan:" + name))).as(name).isEmpty();
    }
    assertThat(topics(as("ANONYMOUS"))).isEmpty();
    assertThat(topics(as("app"))).contains("orders");
  }

  @Test
  void theGuardBindsASuperUserAndAclsDoNot() throws Exception {
    String id = kafka.admin().createTopics(List.of(topic("kept"))).topicId("kept").get().toString();
    mark(new Marker.Owner("kept", "kafka", "kept", id, Set.of(), false, false));
    as("ops").write("orders", "despite a DENY");
    assertThat(topics(as("OU=on call,O=shop"))).contains("private");

    try (Admin ops = Admin.create(as("ops").settings())) {
      ops.createTopics(List.of(topic("scratch"))).all().get();
      ops.deleteTopics(List.of("scratch")).all().get();
      assertThatThrownBy(() -> ops.deleteTopics(List.of("kept")).all().get())
          .hasCauseInstanceOf(TopicAuthorizationException.class);
      var markers = new ResourcePatternFilter(ResourceType.DELEGATION_TOKEN, null, PatternType.ANY);
      var filter = new AclBindingFilter(markers, AccessControlEntryFilter.ANY);
      assertThat(ops.deleteAcls(List.of(filter)).all().get()).isEmpty();
      assertThat(MarkerCache.read(kafka.admin()).owner("kept")).isNotNull();
      mark(new Marker.Tombstone("gone", "id", Instant.now(), true, true, List.of()));
      assertThatThrownBy(() -> ops.createTopics(List.of(topic("gone"))).all().get())
          .hasCauseInstanceOf(TopicAuthorizationException.class);
    }
  }

  @Test
  void aTenantWithASuperUsersNameHasOnlyItsAcls() throws Exception {
    assertThat(topics(as("shop.admin"))).contains("private");

    mark(new Marker.User("shop.admin", "shop", "admin", "shop.", null, null, null));

    patiently().untilAsserted(() -> assertThat(topics(as("shop.admin"))).containsExactly("orders"));
  }

  @Test
  void theOperatorLogsInToAnExternalClusterWithClientCredentials() throws Exception {
    Map<String, String> secret =
        new HashMap<>(
            Map.of(
                ClientCredentialsHandler.TOKEN_URL,
                tokenUrl(),
                ClientCredentialsHandler.CLIENT_ID,
                "app",
                ClientCredentialsHandler.CLIENT_SECRET,
                "Hidden",
                ClientCredentialsHandler.SCOPE,
                "kafka",
                "ca.crt",
                kafka.secret("main-ca-cert").get("ca.crt")));
    SecretKafkaConnections connections = kafka.connections();
    Admin untrusting = connections.admin(external("untrusting", secret));
    assertThatThrownBy(() -> untrusting.listTopics().names().get())
        .hasMessageContainingAll("No OAuth token from " + tokenUrl(), "SSLHandshakeException")
        .hasMessageNotContaining("Hidden");
    untrusting.close(Duration.ZERO);

    secret.put("oauth.ca.crt", providerCa);
    assertThat(connections.admin(external("theirs", secret)).listTopics().names().get())
        .containsExactly("orders");
    as("ops").write("orders", "unread");
    var lag = new GroupLagFixture(connections, external("theirs", secret), "orders");
    assertThat(lag.read(lag.commit(kafka.admin(), 0)).oldestUnread()).isNotNull();

    secret.put(ClientCredentialsHandler.TOKEN_URL, partner.issuer() + "/token");
    assertThatThrownBy(() -> connections.admin(external("unlisted", secret)))
        .hasMessageContaining("oauthTokenUrls");
  }

  /** Logs in with the token in the setting test.token, whatever it is. */
  public static final class GivenToken implements AuthenticateCallbackHandler {
    private String token;

    @Override
    public void configure(Map<String, ?> configs, String name, List<AppConfigurationEntry> jaas) {
      token = (String) configs.get("test.token");
    }

    @Override
    public void handle(Callback[] callbacks) throws UnsupportedCallbackException {
      if (!(callbacks[0] instanceof OAuthBearerTokenCallback asked)) {
        throw new UnsupportedCallbackException(callbacks[0]);
      }
      asked.token(new BasicOAuthBearerToken(token, Set.of(), Long.MAX_VALUE, "test", null));
    }

    @Override
    public void close() {}
  }

  /** Also puts that CA in the listener's caSecret. */
  private static CertificateAndKey certificateFromNewCa() {
    var ca = CertificateAuthority.create("Provider", Instant.now(), Duration.ofDays(1));
    providerCa = Pem.of(ca.trusted());
    api.putSecret("kafka", "provider-ca", Map.of("ca.crt", providerCa));
    var subject = CertificateSubject.listener("provider", Set.of("localhost"));
    return ca.issue(subject, Instant.now(), Duration.ofDays(1));
  }

  private static Clients as(String subject) throws Exception {
    return onSso(sso.sign(sso.claims(subject)));
  }

  /** Fails if the token expires before the login, as it may on a busy machine. */
  private static Admin briefSession() throws Exception {
    Admin admin = Admin.create(onSso(sso.sign(sso.claims("app").expirationTime(in(4)))).settings());
    try {
      assertThat(admin.listTopics().names().get()).contains("orders");
      return admin;
    } catch (ExecutionException refused) {
      admin.close(Duration.ZERO);
      throw refused;
    }
  }

  private static Clients asAnn() throws Exception {
    var claims = partner.claims("ann").issuer("urn:partner").audience("events");
    return onPartner(partner.sign(claims.claim("email", "ann@partner")));
  }

  private static Clients onSso(String token) {
    return onPartner(token)
        .with("bootstrap.servers", kafka.address(0, 9093))
        .with("security.protocol", "SASL_SSL")
        .with("ssl.truststore.type", "PEM")
        .with("ssl.truststore.certificates", kafka.secret("main-ca-cert").get("ca.crt"));
  }

  private static Clients onPartner(String token) {
    return new Clients(
        Map.of(
            "bootstrap.servers",
            kafka.address(0, 9094),
            "security.protocol",
            "SASL_PLAINTEXT",
            "sasl.mechanism",
            ClientConfigText.OAUTHBEARER,
            "sasl.jaas.config",
            ClientConfigText.OAUTH_MODULE + " required;",
            "sasl.client.callback.handler.class",
            GivenToken.class,
            "test.token",
            token));
  }

  private static Map<String, Object> validatorSettings(Path files) throws IOException {
    Path ca = Files.writeString(files.resolve("ca.crt"), providerCa);
    return new ConfigDef()
        .withClientSslSupport()
        .withClientSaslSupport()
        .parse(
            Map.of(
                "ssl.truststore.location",
                ca.toString(),
                "sasl.oauthbearer.jwks.endpoint.url",
                sso.issuer() + "/jwks",
                "sasl.oauthbearer.expected.issuer",
                sso.issuer(),
                "sasl.oauthbearer.expected.audience",
                "kafka"));
  }

  private static KafkaCluster external(String name, Map<String, String> secret) {
    api.putSecret("kafka", name, secret);
    return api.apply(
        KafkaCluster.class,
        "metadata: {name: %s, namespace: kafka}\nspec: {external: {bootstrapServers: '%s', clientSecret: %1$s}}"
            .formatted(name, kafka.address(0, 9093)));
  }

  private static Set<String> topics(Clients clients) throws Exception {
    try (Admin admin = Admin.create(clients.settings())) {
      return admin.listTopics().names().get();
    }
  }

  private static void assertRefused(Clients clients) {
    assertThatThrownBy(() -> topics(clients)).hasCauseInstanceOf(SaslAuthenticationException.class);
  }

  private static void mark(Marker marker) {
    MarkerCache.require(MarkerCache.inKafka(kafka::admin).put(List.of(marker)));
  }

  private static double metric(Admin admin, String name) {
    return admin.metrics().values().stream()
        .filter(metric -> metric.metricName().name().equals(name))
        .mapToDouble(metric -> (double) metric.metricValue())
        .sum();
  }

  private static AclBinding acl(String user, AclPermissionType permission) {
    return new AclBinding(
        new ResourcePattern(ResourceType.TOPIC, "orders", PatternType.LITERAL),
        new AccessControlEntry("User:" + user, "*", AclOperation.ALL, permission));
  }

  private static NewTopic topic(String name) {
    return new NewTopic(name, 1, (short) 1);
  }

  private static String tokenUrl() {
    return sso.issuer() + "/token";
  }

  private static Date in(int seconds) {
    return Date.from(Instant.now().plusSeconds(seconds));
  }

  private static ConditionFactory patiently() {
    return await().atMost(Duration.ofSeconds(60)).pollInSameThread();
  }
}
