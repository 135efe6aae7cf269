package dev.castellan.core.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.core.access.SeenClients.Gap;
import dev.castellan.core.cluster.ClusterPlanner;
import dev.castellan.core.cluster.PersistedClusterState;
import dev.castellan.core.marker.SeenClient;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterSpec;
import dev.castellan.crds.cluster.Listener;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class AccessChangeTest {
  private static final String SCRAM = "{name: a, port: 9093, authentication: scram-sha-512}";
  private static final SeenClient STRANGER =
      new SeenClient(
          "CLIENT_PLAIN", "User:ANONYMOUS", "far", "10.9.0.1", false, List.of("read topic t"));
  private static final List<SeenClient> CLIENTS =
      List.of(
          new SeenClient("CLIENT_A", "User:app", "home", "10.1.0.1", false, List.of()),
          new SeenClient(
              "CLIENT_A", "User:app", "shop", "10.2.0.1", false, List.of("read group g")),
          new SeenClient("CLIENT_A", "User:ext", "outside", "203.0.113.9", true, List.of()));
  private static final Map<String, ClientPod> PODS =
      Map.of(
          "10.1.0.1", new ClientPod("kafka", "home-0", Map.of("app", "x"), Map.of()),
          "10.2.0.1", new ClientPod("shop", "shop-0", Map.of("app", "x"), Map.of("kafka", "main")));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      pools: []                                                                           | false
      listeners: [{name: a, port: 9093, tls: true}]                                       | false
      listeners: [{name: p, port: 9092}, {name: a, port: 9093, authentication: mtls}]     | true
      listeners: [{name: a, port: 9093, authentication: scram-sha-512}]                   | true
      listeners: [{name: a, port: 9093, authentication: mtls}], authorization: none       | false
      authorization: acl                                                                  | true
      """)
  void aclsAreEnforcedOnceAListenerAuthenticates(String spec, boolean acl) {
    assertThat(access(spec).acl()).isEqualTo(acl);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      port: 9093                                    | port: 9094                                  | home outside shop
      port: 9093                                    | port: 9093, tls: true                       | home outside shop
      port: 9093, authentication: scram-sha-512     | port: 9093                                  | home outside shop
      port: 9093                                    | port: 9093, type: nodeport                  | home outside shop
      port: 9093, tls: true                         | port: 9093, tls: true, certificateSecret: x | home outside shop
      port: 9093, tls: true, bootstrapHost: a.b     | port: 9093, tls: true                       | home outside shop
      port: 9093, tls: true                         | port: 9093, tls: true, bootstrapHost: a.b   |
      port: 9093, clientCaSecret: x                 | port: 9093                                  | outside
      port: 9093                                    | port: 9093, clientCaSecret: x               |
      port: 9093                                    | port: 9093, allowFrom: []                   | home outside shop
      port: 9093                                    | port: 9093, allowFrom: [{podSelector: {}}]  | outside shop
      port: 9093, allowFrom: [{podSelector: {}}]    | port: 9093                                  |
      port: 9093, allowFrom: [{podSelector: {}}]    | port: 9093, allowFrom: []                   | home outside
      port: 9093 | port: 9093, allowFrom: [{namespaceSelector: {}, podSelector: {matchLabels: {app: x}}}]      | outside
      port: 9093 | port: 9093, allowFrom: [{namespaceSelector: {matchLabels: {kafka: main}}}]                  | home outside
      port: 9093 | port: 9093, allowFrom: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.2.0.0/16]}}]                | shop
      port: 9093, type: loadbalancer | port: 9093, type: loadbalancer, allowFrom: [{ipBlock: {cidr: 203.0.113.0/24}}, {podSelector: {}}] | home shop
      port: 9093, type: nodeport, externalTrafficPolicy: Cluster     | port: 9093, type: nodeport, externalTrafficPolicy: Local | home outside shop
      port: 9093, type: nodeport, allowFrom: [{podSelector: {}}] | port: 9093, type: nodeport, allowFrom: [{podSelector: {}}], externalTrafficPolicy: Cluster | home outside shop
      port: 9093, type: loadbalancer, externalTrafficPolicy: Cluster | port: 9093, type: loadbalancer                           |
      """)
  void anEditOfAListenerWaitsForJustTheClientsThatItLocksOut(
      String before, String after, String lockedOut) {
    String spec = "authorization: none, listeners: [{name: a, %s}]";
    AccessChange.Decision decision =
        decide(access(spec.formatted(before)), spec.formatted(after), CLIENTS, null);

    List<String> named =
        Pattern.compile("\"(\\w+)\" \\(")
            .matcher(String.join(" ", decision.effects()))
            .results()
            .map(found -> found.group(1))
            .sorted()
            .toList();
    assertThat(String.join(" ", named)).isEqualTo(lockedOut == null ? "" : lockedOut);
    assertThat(decision.access())
        .isEqualTo(lockedOut == null ? access(spec.formatted(after)) : null);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      issuer: j, audience: k                         | oauth.issuer
      issuer: i, audience: l, principalClaim: email  | oauth.audience and oauth.principalClaim
      issuer: i, audience: k, jwksUrl: u             | oauth.jwksUrl
      issuer: i, audience: k, caSecret: c            | oauth.caSecret
      issuer: i, audience: k, principalClaim: sub    |
      """)
  void anotherProviderWaitsForTheListenersClients(String after, String changed) {
    String spec = "listeners: [{name: a, port: 9093, authentication: oauth, oauth: {%s}}]";
    ClientAccess before = access(spec.formatted("issuer: i, audience: k"));

    assertThat(decide(before, spec.formatted(after), CLIENTS, null).effects())
        .hasSize(changed == null ? 0 : 1)
        .allSatisfy(effect -> assertThat(effect).contains("gets another " + changed + ", which"));
    assertThat(decide(before, spec.formatted(after), List.of(STRANGER), null).effects()).isEmpty();
  }

  @Test
  void removingASuperUserWaitsOnlyWhileItIsSeen() {
    ClientAccess before = access("authorization: acl, superUsers: [ext, idle]");

    assertThat(decide(before, "authorization: acl, superUsers: [idle]", CLIENTS, null).effects())
        .singleElement()
        .asString()
        .contains("spec.superUsers no longer has \"ext\"", "outside")
        .doesNotContain("home");
    for (String harmless :
        List.of("authorization: acl, superUsers: [ext]", "authorization: none")) {
      assertThat(decide(before, harmless, CLIENTS, null).effects()).isEmpty();
    }
    assertThat(access("authorization: acl, superUsers: [idle, ext, idle]")).isEqualTo(before);
  }

  @Test
  void turningOnAclsDoesNotWaitForASuperUser() {
    assertThat(decide(access("pools: []"), "authorization: acl", CLIENTS, null).access()).isNull();
    assertThat(
            decide(access("pools: []"), "authorization: acl, superUsers: [app]", CLIENTS, null)
                .effects())
        .isEmpty();
  }

  @Test
  void aFirstListenerWithALoginWaitsForTheClientsThatNoAclAllows() {
    ClientAccess before = access("listeners: [{name: plain, port: 9092}]");
    String spec = "listeners: [{name: plain, port: 9092}, " + SCRAM + "]";

    AccessChange.Decision decision = decide(before, spec, List.of(STRANGER), null);
    assertThat(decision.access()).isNull();
    assertThat(decision.effects())
        .singleElement()
        .asString()
        .contains("\"far\" (User:ANONYMOUS, 10.9.0.1) from read topic t", "spec.authorization")
        .matches(AccessChange::isEffect);
    assertThat(decide(before, spec, List.of(), null).access().acl()).isTrue();
    assertThat(decide(before, spec + ", authorization: none", List.of(STRANGER), null).effects())
        .isEmpty();
  }

  @ParameterizedTest
  @EnumSource(Gap.class)
  void anEditWaitsWhileClientsCannotBeNamed(Gap gap) {
    AccessChange.Decision decision =
        decide(access("pools: []"), "authorization: acl", List.of(), gap);
    assertThat(decision.access()).isNull();
    assertThat(decision.effects()).singleElement().asString().contains("cannot be named");
  }

  @ParameterizedTest
  @CsvSource({"'', false", "', authorization: acl', true"})
  void aclsWaitForTheMaintenanceWindowUnlessTheSpecAsksForThem(String edit, boolean enforced) {
    String spec = "listeners: [" + SCRAM + "]";
    ClientAccess released = ofRelease01(spec, spec, false, "Cluster");
    ClientAccess decided = decide(released, spec + edit, List.of(), null).access();
    assertThat(decided.acl()).isTrue();

    ClientAccess meanwhile = AccessChange.of(cluster(spec + edit), released).outsideWindow(decided);

    assertThat(meanwhile.acl()).isEqualTo(enforced);
    assertThat(decide(meanwhile, spec + edit, List.of(), null).access()).isEqualTo(decided);
  }

  @Test
  void whatLoosensOrOnlyRenamesAsksNoNode() {
    String before = "authorization: acl, listeners: [{name: a, port: 9093, allowFrom: []}]";
    KafkaCluster after = cluster("listeners: [{name: b, port: 9093}, {name: c, port: 9094}]");
    AccessChange change = AccessChange.of(after, access(before));
    assertThat(change.risks()).isEmpty();
    assertThat(change.decide(() -> null).access()).isEqualTo(change.after());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      pools: []                                                                                       | "far"
      listeners: [{name: a, port: 9093, authentication: scram-sha-512}]                               | pod shop/shop-0
      listeners: [{name: a, port: 9093, type: nodeport, tls: false, authentication: none}]            | externalTrafficPolicy
      listeners: [{name: a, port: 9093, type: loadbalancer, allowFrom: [{ipBlock: {cidr: 10.0.0.0/8}}]}] | "outside"
      """)
  void aStricterDefaultWaitsAloneUntilItIsKnownToLockOutNobody(String spec, String words) {
    ClientAccess released = ofRelease01(spec, spec, false, "Cluster");

    AccessChange.Decision rolling = decide(released, spec, List.of(), Gap.OLD_IMAGE);
    ClientAccess meanwhile = rolling.access();
    assertThat(meanwhile).isNotNull().isNotEqualTo(access(spec));
    assertThat(rolling.effects()).isEmpty();
    assertThat(rolling.unchecked()).isNotEmpty();
    assertThat(AccessRestrictionFinder.between(released, meanwhile, cluster(spec))).isEmpty();

    List<SeenClient> all = Stream.concat(CLIENTS.stream(), Stream.of(STRANGER)).toList();
    AccessChange.Decision inUse = decide(meanwhile, spec, all, Gap.STARTED_RECENTLY);
    assertThat(inUse.access()).isEqualTo(meanwhile);
    assertThat(inUse.effects()).first().asString().contains(words);

    assertThat(decide(meanwhile, spec + ", image: pinned", List.of(), Gap.OLD_IMAGE).effects())
        .first()
        .asString()
        .contains("image is too old");
    assertThat(decide(meanwhile, spec, List.of(), null).access()).isEqualTo(access(spec));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      authentication: mtls                                          | scram-sha-512 to mtls
      authentication: scram-sha-512, type: nodeport                 | type internal to nodeport
      authentication: scram-sha-512, allowFrom: [{podSelector: {}}] | fewer peers
      """)
  void anEditThatComesWithTheUpgradeIsSeenInTheClustersObjects(String fields, String words) {
    String edited = "listeners: [{name: a, port: 9093, " + fields + "}]";
    ClientAccess released = ofRelease01("listeners: [" + SCRAM + "]", edited, true, "Cluster");

    AccessChange.Decision decision = decide(released, edited, List.of(), Gap.OLD_IMAGE);
    assertThat(decision.access()).isNull();
    assertThat(decision.effects()).singleElement().asString().contains(words);
  }

  @Test
  void aTrafficPolicyThatWasSetByHandStays() {
    String spec =
        "listeners: [{name: a, port: 9093, type: nodeport, allowFrom: [{ipBlock: {cidr: 10.0.0.0/8}}]}]";
    assertThat(
            decide(ofRelease01(spec, spec, false, "Local"), spec, CLIENTS, Gap.OLD_IMAGE).access())
        .isEqualTo(access(spec));
  }

  @Test
  void takingAuthorizationNoneOutIsAnEdit() {
    String spec = "listeners: [" + SCRAM + "]";
    assertThat(decide(access(spec + ", authorization: none"), spec, CLIENTS, null).access())
        .isNull();
  }

  @Test
  void usersKeepTheListenerInForceWhileItsEditWaits() {
    String pools = "pools: [{name: n, roles: [controller, broker], replicas: 1}], ";
    KafkaCluster cluster =
        cluster(
            pools + "listeners: [{name: a, port: 9093, tls: true, authentication: scram-sha-512}]");
    ClientAccess inForce = access("authorization: none, listeners: [" + SCRAM + "]");
    PersistedClusterState facts =
        ClusterPlanner.plan(cluster, null, Map.of(), () -> "id")
            .persisted()
            .withAccepted(new PersistedClusterState.Accepted(null, null, inForce));
    cluster.getMetadata().setAnnotations(Map.of(PersistedClusterState.ANNOTATION, facts.toJson()));

    assertThat(ClientAccess.listenersForUsers(cluster).get(0).protocol())
        .isEqualTo("SASL_PLAINTEXT");
    assertThat(ClientAccess.enforcesAcls(cluster)).isFalse();
  }

  /** From the objects that release 0.1 made for the first listener of a spec. */
  private static ClientAccess ofRelease01(
      String running, String spec, boolean acl, String trafficPolicy) {
    KafkaClusterSpec applied = cluster(running).spec();
    ClientListener listener = ClientListener.of(applied).get(0);
    Map<String, String> settings = new HashMap<>(ListenerSettings.shared(List.of(listener), acl));
    settings.put(
        "listeners", listener.kafkaName() + "://:" + listener.port() + ",INTERNAL://:9091");
    KubernetesSerialization json = new KubernetesSerialization();
    List<NetworkPolicyPeer> peers =
        applied.listeners() == null ? null : listener.spec().allowFrom();
    NetworkPolicy policy =
        json.unmarshal(
            "spec: {ingress: [{ports: [{port: %d}], from: %s}]}"
                .formatted(listener.port(), json.asJson(peers == null ? List.of() : peers)),
            NetworkPolicy.class);
    Service service =
        json.unmarshal(
            "spec: {type: %s, externalTrafficPolicy: %s}"
                .formatted(
                    listener.type() == Listener.Type.NODEPORT ? "NodePort" : "LoadBalancer",
                    trafficPolicy),
            Service.class);
    return new ClientAccessMigration(
            cluster(spec),
            settings,
            policy,
            listener.type() == Listener.Type.INTERNAL
                ? Map.of()
                : Map.of("main-a-bootstrap", service))
        .inForce();
  }

  @Test
  void theDefaultListenerAdmitsItsNamespaceAndItsTenants() {
    List<SeenClient> plain =
        CLIENTS.stream()
            .map(
                one ->
                    new SeenClient(
                        "CLIENT_PLAIN",
                        one.principal(),
                        one.clientId(),
                        one.address(),
                        false,
                        List.of()))
            .toList();
    String tenants = "tenants: [{namespaceSelector: {matchLabels: {kafka: main}}}]";
    assertThat(
            decide(access("listeners: [{name: plain, port: 9092}]"), tenants, plain, null)
                .effects())
        .singleElement()
        .asString()
        .contains("outside")
        .doesNotContain("home", "shop");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {ipBlock: {cidr: 10.0.0.7/24}}, {podSelector: {}}                       | 10.0.0.0/24
      {ipBlock: {cidr: 10.0.0.0/24, except: [10.0.0.0/26, 10.0.0.255/25]}}    | 10.0.0.64/26
      {ipBlock: {cidr: 10.0.0.0/30, except: [10.0.0.1/32]}}                   | 10.0.0.0/32 10.0.0.2/31
      {ipBlock: {cidr: "2001:db8::/32", except: ["2001:db8::/33"]}}           | 2001:db8:8000::/33
      {ipBlock: {cidr: 203.0.113.7/32}}                                       | 203.0.113.7/32
      {ipBlock: {cidr: 0.0.0.0/0}}                                            | 0.0.0.0/0
      {podSelector: {}}                                                       | 255.255.255.255/32
      ''                                                                      | 255.255.255.255/32
      """)
  void aLoadBalancerAdmitsTheIpBlocksAndNeverEveryoneByOmission(String peers, String ranges) {
    String spec = "listeners: [{name: a, port: 9093, type: loadbalancer, allowFrom: [%s]}]";
    assertThat(access(spec.formatted(peers)).listeners().get(0).sourceRanges())
        .containsExactly(ranges.split(" "));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tenants: [{namespaceSelector: {}}, {namespaceSelector: {matchExpressions: [{key: k, operator: Exists}]}}]",
        "superUsers: [ops], listeners: [{name: a, port: 9093, authentication: oauth, oauth: {issuer: 'https://id.example', audience: k}}]"
      })
  void whatIsInForceSurvivesTheFacts(String spec) {
    KafkaCluster cluster =
        cluster("pools: [{name: n, roles: [controller, broker], replicas: 1}], " + spec);
    PersistedClusterState facts =
        ClusterPlanner.plan(cluster, null, Map.of(), () -> "id")
            .persisted()
            .withAccepted(
                new PersistedClusterState.Accepted(null, null, ClientAccess.of(cluster.spec())));
    cluster.getMetadata().setAnnotations(Map.of(PersistedClusterState.ANNOTATION, facts.toJson()));
    assertThat(PersistedClusterState.on(cluster)).contains(facts);
  }

  private static AccessChange.Decision decide(
      ClientAccess before, String spec, List<SeenClient> clients, Gap gap) {
    return AccessChange.of(cluster(spec), before)
        .decide(
            () -> new SeenClients(clients, gap, address -> Optional.ofNullable(PODS.get(address))));
  }

  private static ClientAccess access(String spec) {
    return ClientAccess.of(cluster(spec).spec());
  }

  private static KafkaCluster cluster(String spec) {
    return new KubernetesSerialization()
        .unmarshal(
            "metadata: {name: main, namespace: kafka}\nspec: {" + spec + "}", KafkaCluster.class);
  }
}
