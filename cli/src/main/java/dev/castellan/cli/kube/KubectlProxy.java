package dev.castellan.cli.kube;

import dev.castellan.cli.manifest.Manifest;
import dev.castellan.cli.terminal.CommandException;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.okhttp.OkHttpClientFactory;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import okhttp3.ConnectionSpec;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import okhttp3.ResponseBody;
import org.jspecify.annotations.Nullable;
import org.newsclub.net.unix.AFSocketFactory.FixedAddressSocketFactory;
import org.newsclub.net.unix.AFUNIXSocketAddress;

/**
 * Sends requests through {@code kubectl proxy}, so that kubectl logs in and connects. It listens on
 * a Unix socket in a private directory: a TCP port would lend the login to every local user.
 */
final class KubectlProxy implements HttpClient.Factory, AutoCloseable {
  /** Replaces the 500 with which kubectl says that it could not log in or connect. */
  static final int FAILED_DEPENDENCY = 424;

  private static final String READY = "Starting to serve";

  private final Process process;
  private final AFUNIXSocketAddress address;

  private KubectlProxy(Process process, AFUNIXSocketAddress address) {
    this.process = process;
    this.address = address;
  }

  /** Empty where there is no kubectl, or no place for the socket. Then {@link #awaitListening}. */
  static Optional<KubectlProxy> start(@Nullable Path kubeconfig, String context) {
    KubectlProxy proxy;
    try {
      Path directory = Files.createTempDirectory("castellan");
      Path socket = directory.resolve("api");
      directory.toFile().deleteOnExit();
      socket.toFile().deleteOnExit();
      ProcessBuilder command =
          new ProcessBuilder(
              "kubectl",
              "proxy",
              "--unix-socket=" + socket,
              "--append-server-path",
              "--context=" + context,
              "--kubeconfig=" + (kubeconfig == null ? "" : kubeconfig));
      // An exec plugin prompts and warns on kubectl's standard input and error.
      command.inheritIO().redirectOutput(Redirect.PIPE);
      AFUNIXSocketAddress address = AFUNIXSocketAddress.of(socket);
      proxy = new KubectlProxy(command.start(), address);
    } catch (IOException unavailable) {
      return Optional.empty();
    }
    Runtime.getRuntime().addShutdownHook(new Thread(proxy::close));
    return Optional.of(proxy);
  }

  /** Reads no whole line, since kubectl may instead be asking for a user name. */
  void awaitListening() {
    String problem = "Check your login with: kubectl version";
    try {
      byte[] said = process.getInputStream().readNBytes(READY.length());
      if (READY.equals(new String(said, StandardCharsets.UTF_8))) {
        return;
      }
    } catch (IOException e) {
      problem = e.toString();
    }
    close();
    throw new CommandException("kubectl proxy did not start. " + problem);
  }

  /** Leaves out TLS, which is kubectl's job, and whose set-up is slow. */
  @Override
  public HttpClient.Builder newBuilder(Config config) {
    HttpClient.Builder builder = newBuilder();
    builder.followAllRedirects().tag(config.getRequestConfig());
    HttpClientUtils.createApplicableInterceptors(config, this)
        .forEach(builder::addOrReplaceInterceptor);
    return builder;
  }

  @Override
  public HttpClient.Builder newBuilder() {
    HttpClient.Factory okHttp =
        new OkHttpClientFactory() {
          @Override
          protected void additionalConfig(OkHttpClient.Builder client) {
            useSocket(client);
          }
        };
    return okHttp.newBuilder();
  }

  private void useSocket(OkHttpClient.Builder client) {
    client
        .connectionSpecs(List.of(ConnectionSpec.CLEARTEXT))
        .readTimeout(Duration.ZERO)
        .writeTimeout(Duration.ZERO)
        .proxy(Proxy.NO_PROXY)
        .socketFactory(new FixedAddressSocketFactory(address))
        .addInterceptor(KubectlProxy::forward);
  }

  private static Response forward(Interceptor.Chain chain) throws IOException {
    Request request = chain.request();
    var local = request.url().newBuilder().scheme("http").host("127.0.0.1").build();
    Response response = chain.proceed(request.newBuilder().url(local).build());
    if (response.code() != HttpURLConnection.HTTP_INTERNAL_ERROR
        || !String.valueOf(response.header("Content-Type")).startsWith("text/plain")) {
      return response;
    }
    Status status = new StatusBuilder().withMessage(response.body().string().strip()).build();
    // The client would retry a 500, and so prompt again for a login that has just failed.
    return response
        .newBuilder()
        .code(FAILED_DEPENDENCY)
        .body(ResponseBody.create(Manifest.JSON.asJson(status), null))
        .build();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
