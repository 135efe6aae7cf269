package dev.castellan.operator.kube;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.okhttp.OkHttpClientFactory;
import java.util.List;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import okhttp3.ConnectionPool;
import okhttp3.ConnectionSpec;
import okhttp3.Dispatcher;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;

/**
 * An HTTP client that makes each call on the caller's thread, which costs far less CPU than the
 * JDK's hand-overs between threads. It cannot watch.
 */
final class BlockingHttp extends OkHttpClientFactory {
  private static final int CONNECTIONS = 16;

  private BlockingHttp() {}

  static HttpClient create(Config config) {
    HttpClient.Factory factory = new BlockingHttp();
    return factory.newBuilder(config).build();
  }

  @Override
  protected Dispatcher initDispatcher() {
    Dispatcher dispatcher =
        new Dispatcher(
            new ThreadPoolExecutor(0, 1, 0, TimeUnit.SECONDS, new SynchronousQueue<>()) {
              @Override
              public void execute(Runnable call) {
                call.run();
              }
            });
    dispatcher.setMaxRequests(Integer.MAX_VALUE);
    dispatcher.setMaxRequestsPerHost(Integer.MAX_VALUE);
    return dispatcher;
  }

  @Override
  protected void additionalConfig(OkHttpClient.Builder http) {
    ConnectionSpec tls =
        new ConnectionSpec.Builder(ConnectionSpec.MODERN_TLS)
            .cipherSuites(Ciphers.cheapestFirst().toArray(String[]::new))
            .build();
    http.protocols(List.of(Protocol.HTTP_1_1))
        .connectionSpecs(List.of(tls, ConnectionSpec.CLEARTEXT))
        .connectionPool(new ConnectionPool(CONNECTIONS, 1, TimeUnit.MINUTES));
  }
}
