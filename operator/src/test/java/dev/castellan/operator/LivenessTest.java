package dev.castellan.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.castellan.broker.testing.FreePorts;
import dev.castellan.crds.user.KafkaUser;
import dev.castellan.operator.kafka.guard.MarkerCaches;
import dev.castellan.operator.kubernetes.InformerFactory;
import dev.castellan.operator.testing.MockApi;
import dev.castellan.operator.testing.TestOperator;
import dev.castellan.operator.testing.TestWiring;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LivenessTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final String USER =
      "apiVersion: castellan.dev/v1\nkind: KafkaUser\nmetadata: {name: %s, namespace: kafka}\nspec: %s";

  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  @Test
  void usersAreStillServedAfterAnEventThatCannotBeDecoded() throws Exception {
    try (MockApi api = new MockApi();
        TestOperator operator =
            new TestOperator(
                api,
                (sdk, kube) ->
                    TestWiring.startUsers(
                        kube, null, new MarkerCaches(kube.client(), kube.clusters(), null)))) {
      var broken =
          api.client()
              .genericKubernetesResources("castellan.dev/v1", "KafkaUser")
              .inNamespace("kafka")
              .resource(
                  api.client()
                      .getKubernetesSerialization()
                      .unmarshal(
                          USER.formatted("broken", "{cluster: 7}"),
                          GenericKubernetesResource.class));
      broken.create();
      broken.delete();

      KafkaUser user = api.apply(KafkaUser.class, USER.formatted("ann", "{}"));

      await()
          .atMost(PATIENCE)
          .until(() -> api.client().resource(user).get().status().conditions() != null);
      assertThat(operator.kube().informers().stopped()).isEmpty();
    }
  }

  @Test
  void anInformerThatNobodyWaitsForOutlastsARefusedFirstList() {
    try (MockApi api = new MockApi()) {
      AtomicInteger lists = new AtomicInteger();
      api.fail(request -> request.contains("/secrets") && lists.incrementAndGet() == 1, 403);

      try (var informer =
          new InformerFactory().startInBackground(api.client().secrets().inNamespace("kafka"))) {
        await().atMost(PATIENCE).until(informer::hasSynced);
      }
    }
  }

  @Test
  void aStartWaitsOutAnOutageButNotARefusal() {
    try (MockApi api = new MockApi()) {
      var secrets = api.client().secrets().inNamespace("kafka");
      AtomicInteger lists = new AtomicInteger();
      api.fail(request -> request.contains("/secrets") && lists.incrementAndGet() == 1, 503);
      try (var informer = new InformerFactory().create(secrets).run()) {
        assertThat(informer.hasSynced()).isTrue();
      }

      api.fail(request -> request.contains("/secrets"), 403);
      assertThatThrownBy(new InformerFactory().create(secrets)::run)
          .isInstanceOf(KubernetesClientException.class);
    }
  }

  @Test
  void livenessFailsOnceAnInformerHasStopped() throws Exception {
    int port = FreePorts.next();
    try (MockApi api = new MockApi();
        HealthEndpoints endpoints =
            new HealthEndpoints(new InetSocketAddress("127.0.0.1", port), meters)) {
      var informers = new InformerFactory();
      try (var wiring =
          new Controllers(
              api.client(),
              TestOperator.SETTINGS,
              Clock.systemUTC(),
              meters,
              () -> true,
              informers)) {
        wiring.start();
        endpoints.watch(informers::stopped);
        endpoints.watch(wiring::stoppedInformers);
        assertThat(liveness(port).statusCode()).isEqualTo(200);

        wiring.topics().close();

        assertThat(liveness(port).statusCode()).isEqualTo(503);
        assertThat(liveness(port).body()).isEqualTo("no longer watching KafkaTopic\n");
      }
    }
  }

  private static HttpResponse<String> liveness(int port) throws Exception {
    return HttpClient.newBuilder()
        .proxy(HttpClient.Builder.NO_PROXY)
        .build()
        .send(
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/healthz")).build(),
            HttpResponse.BodyHandlers.ofString());
  }
}
