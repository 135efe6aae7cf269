package dev.castellan.bench;

import dev.castellan.e2e.harness.Kubernetes;
import dev.castellan.e2e.harness.Metrics;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLContext;

/** Bare calls to the API server: text in, and as little as possible back. */
final class ApiServerClient {
  private static final String ONLY_METADATA =
      "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";

  private static final String WRITE = "verb=\"(POST|PUT|PATCH|APPLY|DELETE)\".*";

  private final Config config = Kubernetes.CLIENT.getConfiguration();
  private final HttpClient http =
      HttpClient.newBuilder()
          .sslContext(tls(config))
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .executor(Runnable::run)
          .build();
  private final String token;

  /** The API server keeps a record of fields in each object for each writer of another name. */
  private final String agent;

  private final AtomicLong writes;

  /** As the administrator. */
  ApiServerClient() {
    token = config.getAutoOAuthToken();
    agent = "team";
    writes = new AtomicLong();
  }

  private ApiServerClient(String token, String agent, AtomicLong writes) {
    this.token = token;
    this.agent = agent;
    this.writes = writes;
  }

  /** As a new ServiceAccount, which like any operator's passes RBAC and flow control. */
  ApiServerClient asServiceAccount(String namespace, String name) {
    Kubernetes.kubectl("create", "serviceaccount", name, "-n", namespace);
    Kubernetes.kubectl(
        "create",
        "clusterrolebinding",
        name,
        "--clusterrole=cluster-admin",
        "--serviceaccount=" + namespace + ":" + name);
    return new ApiServerClient(
        Kubernetes.kubectl("create", "token", name, "-n", namespace, "--duration=6h").strip(),
        name,
        writes);
  }

  static String topics(String namespace) {
    return "apis/castellan.dev/v1/namespaces/" + namespace + "/kafkatopics";
  }

  void post(String path, String json) {
    write("POST", path, "application/json", json);
  }

  void merge(String path, String json) {
    write("PATCH", path, "application/merge-patch+json", json);
  }

  void delete(String path) {
    write("DELETE", path, "application/json", "");
  }

  String metadata(String path) {
    return send(request(path).header("Accept", ONLY_METADATA), BodyHandlers.ofString());
  }

  InputStream stream(String path) {
    return send(request(path), BodyHandlers.ofInputStream());
  }

  /**
   * The writes that the API server has counted, refused ones too, apart from ours and the
   * heartbeats of nodes and leaders.
   */
  long othersWrites() {
    return writesTo("(?!(leases|nodes|serviceaccounts|\\w+reviews)\")");
  }

  /** The API server's counts of all writes, one line each. */
  List<String> writeCounts() {
    return send(request("metrics"), BodyHandlers.ofString())
        .lines()
        .filter(line -> line.startsWith("apiserver_request_total{") && line.matches(".*" + WRITE))
        .toList();
  }

  /** Those of them that went to Castellan's kinds. */
  long castellanWrites() {
    return writesTo("kafka");
  }

  /** Those of them that went to KafkaTopics. */
  long topicWrites() {
    return writesTo("kafkatopics");
  }

  private long writesTo(String resourceStart) {
    Metrics metrics = new Metrics(send(request("metrics"), BodyHandlers.ofString()));
    String series = ".*,resource=\"" + resourceStart + ".*" + WRITE;
    return Math.round(metrics.sum("apiserver_request_total", series)) - writes.get();
  }

  private void write(String method, String path, String type, String body) {
    writes.incrementAndGet();
    send(
        request(path)
            .header("Accept", ONLY_METADATA)
            .header("Content-Type", type)
            .method(method, BodyPublishers.ofString(body)),
        BodyHandlers.ofString());
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(config.getMasterUrl() + path))
        .header("Authorization", "Bearer " + token)
        .header("User-Agent", agent);
  }

  private <T> T send(HttpRequest.Builder request, HttpResponse.BodyHandler<T> body) {
    try {
      HttpResponse<T> response = http.send(request.build(), body);
      if (response.statusCode() >= 300) {
        throw new IllegalStateException(response + ": " + response.body());
      }
      return response.body();
    } catch (IOException | InterruptedException failure) {
      throw new IllegalStateException(failure);
    }
  }

  static SSLContext tls(Config config) {
    try {
      return SSLUtils.sslContext(SSLUtils.keyManagers(config), SSLUtils.trustManagers(config));
    } catch (IOException | GeneralSecurityException failure) {
      throw new IllegalStateException(failure);
    }
  }
}
