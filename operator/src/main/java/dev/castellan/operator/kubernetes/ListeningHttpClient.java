package dev.castellan.operator.kubernetes;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.StandardHttpClient;
import io.fabric8.kubernetes.client.http.StandardWebSocketBuilder;
import io.fabric8.kubernetes.client.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/**
 * Wraps the listener of each WebSocket, whose messages fabric8's interceptors do not see.
 *
 * @param wrap gets the request's path and its listener
 */
record ListeningHttpClient(
    HttpClient http, BiFunction<String, WebSocket.Listener, WebSocket.Listener> wrap)
    implements HttpClient {

  @Override
  public WebSocket.Builder newWebSocketBuilder() {
    return new StandardWebSocketBuilder((StandardHttpClient<?, ?, ?>) http) {
      @Override
      public CompletableFuture<WebSocket> buildAsync(WebSocket.Listener listener) {
        return super.buildAsync(wrap.apply(asHttpRequest().uri().getPath(), listener));
      }
    };
  }

  /** Not wrapped: only a client with request settings of its own is derived, and we make none. */
  @Override
  public DerivedClientBuilder newBuilder() {
    return http.newBuilder();
  }

  @Override
  public <T> CompletableFuture<HttpResponse<T>> sendAsync(HttpRequest request, Class<T> type) {
    return http.sendAsync(request, type);
  }

  @Override
  public CompletableFuture<HttpResponse<AsyncBody>> consumeBytes(
      HttpRequest request, AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    return http.consumeBytes(request, consumer);
  }

  @Override
  public HttpRequest.Builder newHttpRequestBuilder() {
    return http.newHttpRequestBuilder();
  }

  @Override
  public boolean isClosed() {
    return http.isClosed();
  }

  @Override
  public void close() {
    http.close();
  }
}
