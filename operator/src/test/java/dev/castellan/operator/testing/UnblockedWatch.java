package dev.castellan.operator.testing;

import io.fabric8.mockwebserver.http.RecordedRequest;
import io.fabric8.mockwebserver.http.Response;
import io.fabric8.mockwebserver.http.WebSocket;
import io.fabric8.mockwebserver.http.WebSocketListener;
import io.vertx.core.Context;
import io.vertx.core.Vertx;

/**
 * A watch of the mock server whose sender never waits. In fabric8 7.9 the sender waits for the
 * event loop to write, and the event loop waits for the sender when the watch closes, so a watch
 * that closes with an event on its way stalls the whole server.
 */
final class UnblockedWatch extends WebSocketListener {
  private final WebSocketListener watch;

  UnblockedWatch(WebSocketListener watch) {
    this.watch = watch;
  }

  @Override
  public void onOpen(WebSocket socket, Response response) {
    watch.onOpen(new OnEventLoop(socket, Vertx.currentContext()), response);
  }

  @Override
  public void onClosing(WebSocket socket, int code, String reason) {
    watch.onClosing(socket, code, reason);
  }

  @Override
  public void onClosed(WebSocket socket, int code, String reason) {
    watch.onClosed(socket, code, reason);
  }

  @Override
  public void onFailure(WebSocket socket, Throwable failure, Response response) {
    watch.onFailure(socket, failure, response);
  }

  private record OnEventLoop(WebSocket socket, Context loop) implements WebSocket {
    @Override
    public RecordedRequest request() {
      return socket.request();
    }

    @Override
    public boolean send(String text) {
      return later(() -> socket.send(text));
    }

    @Override
    public boolean send(byte[] bytes) {
      return later(() -> socket.send(bytes));
    }

    @Override
    public boolean close(int code, String reason) {
      return later(() -> socket.close(code, reason));
    }

    private boolean later(Runnable write) {
      loop.runOnContext(ignored -> write.run());
      return true;
    }
  }
}
