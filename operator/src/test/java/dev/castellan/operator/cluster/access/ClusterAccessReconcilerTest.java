package dev.castellan.operator.cluster.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.castellan.core.access.ClientAccess;
import dev.castellan.core.access.InvalidAccessException;
import dev.castellan.core.cluster.ClusterNode;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.cluster.KafkaCluster;
import dev.castellan.crds.cluster.KafkaClusterStatus;
import dev.castellan.crds.cluster.Pool;
import dev.castellan.operator.kafka.client.ClusterEndpoints;
import dev.castellan.operator.pki.CertificateAuthority;
import dev.castellan.operator.pki.CertificateSubject;
import dev.castellan.operator.pki.ClusterAuthorities;
import dev.castellan.operator.pki.Pem;
import dev.castellan.operator.pki.Secrets;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.ShiftedClock;
import dev.castellan.operator.testing.TestOperator;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.api.model.ServiceSpec;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What the API server receives. The mock assigns no node ports or load balancers, so the tests do.
 */
class ClusterAccessReconcilerTest {
  private static final ShiftedClock CLOCK = new ShiftedClock(Duration.ZERO);
  private static MockApi api;
  private static TestOperator operator;
  private static int clusters;

  private final String namespace = "test" + clusters++;
  private final ClusterAccessProvisioner access = accessOf(operator);
  private KafkaCluster cluster;

  @BeforeAll
  static void start() {
    api = new MockApi();
    operator = new TestOperator(api, TestOperator.SETTINGS, CLOCK, () -> true);
  }

  @AfterAll
  static void stop() throws Exception {
    operator.close();
    api.close();
  }

  @Test
  void byDefaultThereIsAPlainListenerAndScalingWritesNoCertificate() {
    apply("");
    NodeConnectionConfig three = ensure(3);
    assertThat(three.nodeSettings().get(1))
        .containsEntry("listeners", "CLIENT_PLAIN://:9092,CONTROLLER://:9090,INTERNAL://:9091")
        .hasEntrySatisfying(
            "advertised.listeners",
            value ->
                assertThat(value)
                    .startsWith(
                        "CLIENT_PLAIN://main-nodes-1.main-headless." + namespace + ".svc:9092,"));
    assertThat(three.listeners())
        .containsExactly(
            new KafkaClusterStatus.ListenerAddress(
                "plain", "main-bootstrap." + namespace + ".svc:9092", null));
    int writes = api.writes().size();
    assertThat(ensure(3)).isEqualTo(three);
    assertThat(api.writes().stream().skip(writes))
        .noneMatch(write -> write.contains("/" + namespace + "/"));
    Map<String, String> files = Secrets.text(get(Secret.class, "main-node-tls"));
    NodeConnectionConfig five = ensure(5);
    assertThat(five.restartToken()).isEqualTo(three.restartToken());
    assertThat(five.settings()).isEqualTo(three.settings());
    assertThat(Secrets.text(get(Secret.class, "main-node-tls")))
        .isEqualTo(files)
        .containsOnlyKeys("node.pem", "admin.pem", "ca.crt");
  }

  @Test
  void theCasOutliveTheResourceAndAreReplacedOncePerRequestOrWhenDue() {
    apply("certificates: {validity: 1d, caValidity: 30d}");
    ensure(1);
    assertThat(get(Secret.class, "main-ca").getMetadata().getOwnerReferences()).isEmpty();
    assertThat(Secrets.text(get(Secret.class, "main-ca-cert"))).containsOnlyKeys("ca.crt");
    X509Certificate first = ca();
    api.client().resource(cluster).delete();
    apply("certificates: {validity: 1d, caValidity: 30d}");
    ensure(1);
    assertThat(ca()).isEqualTo(first);
    assertThat(get(Service.class, "main-bootstrap").getMetadata().getOwnerReferences())
        .extracting(OwnerReference::getUid)
        .containsExactly(cluster.getMetadata().getUid());

    cluster.getMetadata().getAnnotations().put(Annotations.REPLACE_CA, "1");
    ensure(1);
    X509Certificate second = ca();
    CLOCK.advance(Duration.ofDays(19));
    ensure(1);
    assertThat(ca()).isEqualTo(second).isNotEqualTo(first);
    CLOCK.advance(Duration.ofDays(2));
    ensure(1);
    assertThat(ca()).isNotEqualTo(second);
  }

  @Test
  void aRenewalReplacesCasThatAreDueAndTakesNothingFromTheSpec() {
    apply("certificates: {validity: 1d, caValidity: 30d}");
    ensure(1);
    X509Certificate first = ca();
    Map<String, String> files = Secrets.text(get(Secret.class, "main-node-tls"));

    apply("certificates: {validity: 2d, caValidity: 30d}");
    cluster.getMetadata().getAnnotations().put(Annotations.REPLACE_CA, "1");
    access.renew(cluster, List.of());
    assertThat(Secrets.text(get(Secret.class, "main-node-tls"))).isEqualTo(files);

    CLOCK.advance(Duration.ofDays(21));
    access.renew(cluster, List.of());
    assertThat(ca()).isNotEqualTo(first);
    assertThat(Secrets.text(get(Secret.class, "main-node-tls")))
        .containsOnlyKeys(files.keySet())
        .doesNotContainValue(files.get("node.pem"))
        .doesNotContainValue(files.get("admin.pem"));
  }

  @Test
  void expiryIsAMetricEvenForAClusterThatIsNeverReconciled() throws Exception {
    apply("");
    ensure(1);
    try (TestOperator restarted = new TestOperator(api)) {
      accessOf(restarted);
      await()
          .atMost(Duration.ofSeconds(60))
          .ignoreExceptions()
          .until(
              () ->
                  restarted
                          .kube()
                          .meters()
                          .get("castellan.certificate.expiry")
                          .tags("namespace", namespace, "certificate", "cluster-ca")
                          .gauge()
                          .value()
                      == ca().getNotAfter().toInstant().getEpochSecond());
    }
  }

  @Test
  void aDriftedOrDeletedServiceIsPutBack() {
    apply("");
    ensure(1);
    Service wanted = get(Service.class, "main-bootstrap");
    api.client()
        .resource(
            new ServiceBuilder(wanted)
                .editMetadata()
                .addToAnnotations("theirs", "kept")
                .endMetadata()
                .editSpec()
                .withSelector(Map.of("app", "other"))
                .withPorts(List.of())
                .endSpec()
                .build())
        .update();
    ensure(1);
    assertThat(get(Service.class, "main-bootstrap").getSpec()).isEqualTo(wanted.getSpec());
    assertThat(get(Service.class, "main-bootstrap").getMetadata().getAnnotations())
        .containsKey("theirs");
    api.client().resource(wanted).delete();
    ensure(1);
    assertThat(get(Service.class, "main-bootstrap").getSpec()).isEqualTo(wanted.getSpec());
  }

  @Test
  void aLoadBalancerListenerOpensOnceEveryBrokerHasAnAddress() throws Exception {
    apply(
        "listeners: [{name: plain, port: 9092}, {name: lb, port: 9094, type: loadbalancer, tls: true, serviceAnnotations: {dns: 'kafka-{nodeId}'}}]");
    NodeConnectionConfig pending = ensure(2);
    assertThat(pending.waitingFor()).contains("main-lb-bootstrap", "main-lb-0", "main-lb-1");
    assertThat(pending.nodeSettings().get(0).get("listeners"))
        .contains("CLIENT_PLAIN")
        .doesNotContain("CLIENT_LB");
    assertThat(get(Service.class, "main-lb-1").getMetadata().getAnnotations())
        .containsEntry("dns", "kafka-1");
    balance("main-lb-bootstrap", "{hostname: kafka.example}");
    balance("main-lb-0", "{ip: 192.0.2.10}");
    balance("main-lb-1", "{hostname: one.example}");
    NodeConnectionConfig open = ensure(2);
    assertThat(open.waitingFor()).isNull();
    assertThat(open.nodeSettings().get(0).get("advertised.listeners"))
        .contains("CLIENT_LB://192.0.2.10:9094");
    assertThat(open.listeners())
        .contains(
            new KafkaClusterStatus.ListenerAddress("lb", "kafka.example:9094", "main-ca-cert"));
    assertThat(names("listener-lb.pem")).contains("kafka.example", "192.0.2.10", "one.example");

    assertThat(ensure(3).nodeSettings())
        .as("a new broker waits for its address")
        .containsOnlyKeys(0, 1);
    balance("main-lb-2", "{hostname: two.example}");
    assertThat(ensure(3).restartToken()).isEqualTo(open.restartToken());
    assertThat(names("listener-lb.pem")).contains("two.example");
    balance("main-lb-0", "{ip: 192.0.2.11}");
    assertThat(ensure(2).restartToken()).isNotEqualTo(open.restartToken());
    assertThat(get(Service.class, "main-lb-2")).isNull();

    apply("");
    ensure(2);
    assertThat(api.client().services().inNamespace(namespace).list().getItems()).hasSize(1);
  }

  @Test
  void aDeletedNodePortServiceGetsItsPortBack() throws Exception {
    apply(
        "listeners: [{name: out, port: 9094, type: nodeport, tls: true, advertisedHost: 'b{nodeId}.example', bootstrapHost: all.example, certificateNames: ['*.old.example']}]");
    ensure(1);
    Map.of("main-out-0", 30_000, "main-out-bootstrap", 30_001)
        .forEach(
            (name, port) ->
                api.client()
                    .resource(
                        new ServiceBuilder(get(Service.class, name))
                            .editSpec()
                            .editFirstPort()
                            .withNodePort(port)
                            .endPort()
                            .endSpec()
                            .build())
                    .update());
    NodeConnectionConfig before = ensure(1);
    assertThat(before.nodeSettings().get(0).get("advertised.listeners"))
        .contains("CLIENT_OUT://b0.example:30000");
    assertThat(before.listeners().get(0).bootstrapServers()).isEqualTo("all.example:30001");
    assertThat(names("listener-out.pem")).contains("b0.example", "all.example", "*.old.example");
    api.client().resource(get(Service.class, "main-out-0")).delete();
    assertThat(ensure(1)).isEqualTo(before);
    assertThat(get(Service.class, "main-out-0").getSpec().getPorts().get(0).getNodePort())
        .isEqualTo(30_000);
  }

  @Test
  void theNetworkPolicyOpensTheInternalPortsToTheClusterAndTheOperatorOnly() {
    apply(
        "listeners: [{name: a, port: 9092}, {name: b, port: 9093, allowFrom: [{podSelector: {matchLabels: {app: x}}}]}, {name: c, port: 9094, allowFrom: []}]");
    ensure(1);
    assertThat(get(NetworkPolicy.class, "main-kafka").getSpec())
        .isEqualTo(
            Serialization.unmarshal(
                    """
        spec:
          podSelector: {matchLabels: {castellan.dev/cluster: main}}
          policyTypes: [Ingress]
          ingress:
            - ports: [{port: 9088, protocol: TCP}, {port: 9089, protocol: TCP}, {port: 9090, protocol: TCP}, {port: 9091, protocol: TCP}]
              from:
                - podSelector: {matchLabels: {castellan.dev/cluster: main}}
                - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: castellan}}
                  podSelector: {matchLabels: {app.kubernetes.io/name: castellan}}
            - ports: [{port: 9404, protocol: TCP}]
            - ports: [{port: 9091, protocol: TCP}]
              from: [{podSelector: {matchLabels: {castellan.dev/backup: main}}}]
            - ports: [{port: 9092, protocol: TCP}]
            - ports: [{port: 9093, protocol: TCP}]
              from: [{podSelector: {matchLabels: {app: x}}}]
        """,
                    NetworkPolicy.class)
                .getSpec());
  }

  @Test
  void metricsAllowFromClosesTheMetricsPortToAllOthers() {
    apply("metricsAllowFrom: [{podSelector: {matchLabels: {app: prometheus}}}]");
    ensure(1);
    assertThat(get(NetworkPolicy.class, "main-kafka").getSpec().getIngress())
        .filteredOn(rule -> rule.getPorts().get(0).getPort().getIntVal() == 9404)
        .singleElement()
        .extracting(rule -> rule.getFrom().get(0).getPodSelector().getMatchLabels())
        .isEqualTo(Map.of("app", "prometheus"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"main-ca", "main-ca-cert", "main-node-tls", "main-operator-tls"})
  void aSecretOfSomeoneElseIsNeverOverwritten(String name) {
    api.putSecret(namespace, name, Map.of("theirs", "kept"));
    apply("");
    assertThatThrownBy(() -> ensure(1))
        .isInstanceOf(InvalidAccessException.class)
        .hasMessageContaining("The Secret " + name + " exists");
    assertThat(Secrets.text(get(Secret.class, name))).isEqualTo(Map.of("theirs", "kept"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      listeners: [{name: a, port: 9092, tls: true, certificateSecret: nowhere}] | does not exist
      listeners: [{name: a, port: 9092, tls: true, certificateSecret: ../x}]    | does not exist
      listeners: [{name: a, port: 9092, tls: true, certificateSecret: mixed}]   | its unencrypted RSA or EC key
      configFrom: [{key: a.password, secret: nowhere, secretKey: k}]            | spec.configFrom[0].secret names the Secret nowhere
      configFrom: [{key: a.password, secret: mixed, secretKey: k}]              | the Secret mixed has no key "k"
      certificates: {validity: 1y}                                              | spec.certificates.validity
      certificates: {validity: 5s}                                              | between 60s and
      certificates: {caValidity: 30d}                                           | a CA must outlast
      """)
  void whatCannotWorkIsRefusedBeforeAnythingIsWritten(String spec, String message) {
    CertificateAuthority ca =
        CertificateAuthority.create("Theirs", Instant.now(), Duration.ofDays(1));
    api.putSecret(
        namespace,
        "mixed",
        Map.of(
            "tls.key",
            Pem.of(ca.signer().key()),
            "tls.crt",
            Pem.of(
                ca.issue(CertificateSubject.client("other"), Instant.now(), Duration.ofDays(1))
                    .chain())));
    apply(spec);
    int writes = api.writes().size();
    assertThatThrownBy(() -> ensure(2))
        .isInstanceOf(InvalidAccessException.class)
        .hasMessageContaining(message);
    assertThat(api.writes().stream().skip(writes))
        .noneMatch(write -> write.contains("/" + namespace + "/"));
  }

  @Test
  void allowFromSetsTheSourceRangesAndThoseSetByHandAreKept() {
    String spec =
        "listeners: [{name: lb, port: 9094, type: loadbalancer, tls: true, authentication: mtls%s}]";
    apply(spec.formatted(", allowFrom: [{ipBlock: {cidr: 203.0.113.0/24}}]"));
    ensure(1);
    for (String name : List.of("main-lb-bootstrap", "main-lb-0")) {
      assertThat(get(Service.class, name).getSpec())
          .returns("Local", ServiceSpec::getExternalTrafficPolicy)
          .returns(List.of("203.0.113.0/24"), ServiceSpec::getLoadBalancerSourceRanges);
    }

    apply(spec.formatted(""));
    ensure(1);
    Service service = get(Service.class, "main-lb-0");
    assertThat(service.getSpec().getLoadBalancerSourceRanges()).isEmpty();

    service.getSpec().setLoadBalancerSourceRanges(List.of("198.51.100.0/24"));
    api.client().resource(service).update();
    ensure(1);
    assertThat(get(Service.class, "main-lb-0").getSpec().getLoadBalancerSourceRanges())
        .containsExactly("198.51.100.0/24");
  }

  @Test
  void statusNamesOnlyASecretThatHoldsACa() {
    CertificateAuthority ca =
        CertificateAuthority.create("Theirs", Instant.now(), Duration.ofDays(1));
    Map<String, String> files =
        new HashMap<>(
            ca.issue(CertificateSubject.client("own"), Instant.now(), Duration.ofDays(1)).files());
    api.putSecret(namespace, "own", files);
    apply("listeners: [{name: a, port: 9093, tls: true, certificateSecret: own}]");
    assertThat(ensure(1).listeners().get(0).caSecret()).isNull();

    files.put(Secrets.CA_CRT, Pem.of(ca.trusted()));
    api.putSecret(namespace, "own", files);
    assertThat(ensure(1).listeners().get(0).caSecret()).isEqualTo("own");
  }

  @Test
  void aSecretSettingStaysInSecretsAndOnlyANewValueRestartsTheNodes() {
    api.putSecret(namespace, "plugin", Map.of("password", "\uFEFFhunter2\r\n"));
    apply("configFrom: [{key: a.password, secret: plugin, secretKey: password}]");
    NodeConnectionConfig first = ensure(1);
    assertThat(first.toString()).doesNotContain("hunter2");
    assertThat(Secrets.text(get(Secret.class, "main-node-config")))
        .isEqualTo(Map.of("a.password", "hunter2"));

    api.putSecret(namespace, "plugin", Map.of("password", "hunter2", "other", "key"));
    assertThat(ensure(1)).isEqualTo(first);
    api.putSecret(namespace, "plugin", Map.of("password", "hunter3"));
    assertThat(ensure(1).restartToken()).isNotEqualTo(first.restartToken());

    apply("");
    assertThat(ensure(1).settings()).doesNotContainKeys("a.password", "config.providers");
    assertThat(Secrets.text(get(Secret.class, "main-node-config"))).isEmpty();
  }

  private static ClusterAccessProvisioner accessOf(TestOperator running) {
    var kube = running.kube();
    return new ClusterAccessReconciler(
        kube.client(),
        kube.events(),
        kube.clusters(),
        kube.meters(),
        kube.clock(),
        kube.settings().namespace(),
        ClusterEndpoints.IN_CLUSTER);
  }

  private void apply(String spec) {
    cluster =
        api.apply(
            KafkaCluster.class,
            "metadata: {name: main, namespace: %s}\nspec: {%s}".formatted(namespace, spec));
  }

  private NodeConnectionConfig ensure(int nodes) {
    return access.ensure(
        cluster,
        ClientAccess.of(cluster.spec()),
        IntStream.range(0, nodes)
            .mapToObj(
                id ->
                    new ClusterNode(
                        id,
                        "nodes",
                        "main-nodes-" + id,
                        List.of(Pool.Role.CONTROLLER, Pool.Role.BROKER)))
            .toList());
  }

  private <T extends HasMetadata> T get(Class<T> type, String name) {
    return api.client().resources(type).inNamespace(namespace).withName(name).get();
  }

  private X509Certificate ca() {
    return ClusterAuthorities.read(Secrets.text(get(Secret.class, "main-ca")))
        .orElseThrow()
        .cluster()
        .signer()
        .certificate();
  }

  private void balance(String name, String ingress) {
    Service service = get(Service.class, name);
    service.setStatus(
        Serialization.unmarshal(
                "status: {loadBalancer: {ingress: [%s]}}".formatted(ingress), Service.class)
            .getStatus());
    api.client().resource(service).update();
  }

  private List<String> names(String file) throws CertificateParsingException {
    return Pem.certificates(Secrets.text(get(Secret.class, "main-node-tls")).get(file))
        .get(0)
        .getSubjectAlternativeNames()
        .stream()
        .map(name -> name.get(1).toString())
        .toList();
  }
}
