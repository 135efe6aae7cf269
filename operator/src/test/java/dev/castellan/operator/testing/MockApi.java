package dev.castellan.operator.testing;

import dev.castellan.crds.Api;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinitionBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.CustomResourceDefinitionContext;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.kubernetes.client.utils.ApiVersionUtil;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import io.fabric8.mockwebserver.http.WebSocketListener;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * fabric8's mock API server with our CRDs. It has no validation, garbage collection or controllers,
 * and only an imitation of server-side apply.
 */
public final class MockApi implements AutoCloseable {
  /** The message of a request that is made to fail. */
  public static final String FAILURE = "made to fail";

  private static final java.util.logging.Logger REQUEST_LOG =
      java.util.logging.Logger.getLogger("io.fabric8.mockwebserver");

  private final List<String> writes = Collections.synchronizedList(new ArrayList<>());
  private final KubernetesMockServer server;
  private final KubernetesClient client;
  private volatile Predicate<String> failing = request -> false;

  private volatile int failureCode;
  private volatile Predicate<String> answered = request -> false;
  private volatile String answer = "";

  public MockApi() {
    REQUEST_LOG.setLevel(java.util.logging.Level.OFF);
    var dispatcher =
        new ApplyingDispatcher() {
          @Override
          public MockResponse dispatch(RecordedRequest request) {
            String line = request.getMethod() + " " + request.getPath();
            if (failing.test(line)) {
              return new MockResponse()
                  .setResponseCode(failureCode)
                  .setBody(
                      "{\"apiVersion\": \"v1\", \"kind\": \"Status\", \"code\": %d, \"message\": \"%s\"}"
                          .formatted(failureCode, FAILURE));
            }
            if (answered.test(line)) {
              return new MockResponse().setResponseCode(200).setBody(answer);
            }
            if (!request.getMethod().equals("GET")) {
              writes.add(line);
            }
            MockResponse response = super.dispatch(request);
            WebSocketListener watch = response.getWebSocketListener();
            return watch == null
                ? response
                : response.withWebSocketUpgrade(new UnblockedWatch(watch));
          }
        };
    server =
        new KubernetesMockServer(
            new Context(), new MockWebServer(), new HashMap<>(), dispatcher, false);
    server.init(InetAddress.getLoopbackAddress(), 0);
    client = newClient();
    for (String kind :
        List.of(
            "KafkaCluster",
            "KafkaTopic",
            "KafkaUser",
            "KafkaQuery",
            "KafkaRestore",
            "KafkaConnect",
            "KafkaConnector")) {
      install(Api.GROUP + "/" + Api.VERSION, kind);
    }
  }

  /** Adds a CRD with a status. */
  public void install(String apiVersion, String kind) {
    String group = ApiVersionUtil.trimGroup(apiVersion);
    String plural = io.fabric8.kubernetes.api.Pluralize.toPlural(kind.toLowerCase(Locale.ROOT));
    var definition =
        new CustomResourceDefinitionBuilder()
            .withNewMetadata()
            .withName(plural + "." + group)
            .endMetadata()
            .withNewSpec()
            .withGroup(group)
            .withScope("Namespaced")
            .withNewNames()
            .withKind(kind)
            .withPlural(plural)
            .endNames()
            .addNewVersion()
            .withName(ApiVersionUtil.trimVersion(apiVersion))
            .withServed(true)
            .withStorage(true)
            .withNewSubresources()
            .withNewStatus()
            .endStatus()
            .endSubresources()
            .endVersion()
            .endSpec()
            .build();
    server.expectCustomResource(CustomResourceDefinitionContext.fromCrd(definition));
    client.resource(definition).create();
  }

  /** The test's own client. */
  public KubernetesClient client() {
    return client;
  }

  /** A further client, which the caller closes. */
  public KubernetesClient newClient() {
    return server.createClient(
        builder -> builder.editOrNewConfig().withRequestRetryBackoffLimit(0).endConfig());
  }

  public void createNamespace(String name, Map<String, String> labels) {
    client
        .resource(
            new NamespaceBuilder()
                .withNewMetadata()
                .withName(name)
                .withLabels(labels)
                .addToLabels("kubernetes.io/metadata.name", name)
                .endMetadata()
                .build())
        .create();
  }

  public void editNamespaceLabels(String name, Consumer<Map<String, String>> change) {
    client
        .namespaces()
        .withName(name)
        .accept(found -> change.accept(found.getMetadata().getLabels()));
  }

  /**
   * Creates the resource, or replaces its spec, labels and listed annotations, as kubectl apply
   * would.
   */
  @SuppressWarnings("unchecked")
  public <S, R extends CustomResource<S, ?>> R apply(Class<R> type, String yaml) {
    R wanted = client.getKubernetesSerialization().unmarshal(yaml, type);
    if (client.resource(wanted).get() == null) {
      return client.resource(wanted).create();
    }
    return client
        .resources(type)
        .inNamespace(wanted.getMetadata().getNamespace())
        .withName(wanted.getMetadata().getName())
        .unlock()
        .edit(
            live -> {
              live.setSpec(wanted.getSpec());
              live.getMetadata().getLabels().putAll(wanted.getMetadata().getLabels());
              live.getMetadata().getAnnotations().putAll(wanted.getMetadata().getAnnotations());
              return live;
            });
  }

  /** Creates a Secret with these keys, or replaces it. */
  public void putSecret(String namespace, String name, Map<String, String> text) {
    client
        .resource(
            new SecretBuilder()
                .withNewMetadata()
                .withNamespace(namespace)
                .withName(name)
                .endMetadata()
                .withData(Secrets.data(text))
                .build())
        .createOr(secret -> secret.update());
  }

  /** The Events about a resource, each as "Reason: message". */
  public List<String> events(String namespace, String name) {
    return client.v1().events().inNamespace(namespace).list().getItems().stream()
        .filter(event -> name.equals(event.getInvolvedObject().getName()))
        .map(event -> event.getReason() + ": " + event.getMessage())
        .toList();
  }

  /** Every write so far, the test's own included, each as "METHOD path". */
  public List<String> writes() {
    return List.copyOf(writes);
  }

  /** Gives this body to each request that matches, for what the mock lacks, such as pages. */
  public void answer(Predicate<String> requests, String json) {
    answer = json;
    answered = requests;
  }

  /** Answers 503 to each request whose "METHOD path" matches, from now on. */
  public void fail(Predicate<String> requests) {
    fail(requests, 503);
  }

  public void fail(Predicate<String> requests, int code) {
    failureCode = code;
    failing = requests;
  }

  @Override
  public void close() {
    client.close();
    server.destroy();
  }
}
