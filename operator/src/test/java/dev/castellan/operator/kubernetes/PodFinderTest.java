package dev.castellan.operator.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.castellan.operator.testing.TestOperator;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodIP;
import io.fabric8.kubernetes.api.model.PodListBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The mock API server neither selects by status.podIP nor pages, so this has its own. */
class PodFinderTest {
  private final List<Pod> pods = new CopyOnWriteArrayList<>();
  private final AtomicInteger pages = new AtomicInteger();
  private HttpServer server;
  private KubernetesClient client;
  private PodFinder finder;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", this::list);
    server.start();
    Config config = Config.empty();
    config.setMasterUrl("http://127.0.0.1:" + server.getAddress().getPort());
    config.setHttp2Disable(true);
    client = new KubernetesClientBuilder().withConfig(config).build();
    finder = new PodFinder(client, TestOperator.SETTINGS, Clock.systemUTC());
  }

  @AfterEach
  void stop() {
    client.close();
    server.stop(0);
  }

  @Test
  void aDualStackPodIsFoundByEitherAddress() {
    add("first", "10.0.0.1", "fd00::1");
    add("second", "10.0.0.2", "fd00::2");
    add("third", "10.0.0.3", "fd00::3");

    assertThat(finder.podAt("10.0.0.2")).contains("shop/second");
    assertThat(finder.podAt("fd00::3")).contains("shop/third");
    assertThat(finder.podAt("fd00::1")).contains("shop/first");
    assertThat(finder.podAt("fd00::9")).isEmpty();
    assertThat(pages).as("one pass serves every address").hasValue(2);
  }

  @Test
  void aSingleStackClusterIsNotReadThroughForAnOutsideClient() {
    add("first", "fd00::1");
    add("second", "fd00::2");
    add("third", "fd00::3");

    assertThat(finder.podAt("fd00::3")).contains("shop/third");
    assertThat(finder.podAt("2001:db8::1")).isEmpty();
    assertThat(pages.get()).isLessThan(2);
  }

  private void add(String name, String... addresses) {
    pods.add(
        new PodBuilder()
            .withNewMetadata()
            .withNamespace("shop")
            .withName(name)
            .endMetadata()
            .withNewStatus()
            .withPhase("Running")
            .withPodIP(addresses[0])
            .withPodIPs(Stream.of(addresses).map(PodIP::new).toList())
            .endStatus()
            .build());
  }

  /** A page holds two pods. */
  private void list(HttpExchange exchange) throws IOException {
    Map<String, String> query =
        Stream.of(exchange.getRequestURI().getQuery().split("&"))
            .map(pair -> pair.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    PodListBuilder list = new PodListBuilder().withNewMetadata().endMetadata();
    if (query.containsKey("limit")) {
      pages.incrementAndGet();
      int from = Integer.parseInt(query.getOrDefault("continue", "0"));
      list.withItems(pods.stream().skip(from).limit(2).toList());
      list.editMetadata().withContinue(from + 2 < pods.size() ? "" + (from + 2) : "").endMetadata();
    } else {
      String selector = query.get("fieldSelector");
      list.withItems(
          pods.stream()
              .filter(pod -> selector.equals("status.podIP=" + pod.getStatus().getPodIP()))
              .toList());
    }
    byte[] body =
        client.getKubernetesSerialization().asJson(list.build()).getBytes(StandardCharsets.UTF_8);
    try (exchange) {
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
