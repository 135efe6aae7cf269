package dev.castellan.operator.kubernetes;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import java.net.http.HttpClient;
import javax.net.ssl.SSLParameters;

/** The operator's Kubernetes client. */
public final class LeanClient extends JdkHttpClientFactory {
  private LeanClient() {}

  public static KubernetesClient create() {
    return new KubernetesClientBuilder()
        .withKubernetesSerialization(new LeanSerialization())
        .withHttpClientFactory(new LeanClient())
        .build();
  }

  /**
   * With HTTP/1.1, a request that times out takes its dead connection with it. No callback blocks,
   * so none needs a thread of its own.
   */
  @Override
  protected void additionalConfig(HttpClient.Builder http) {
    http.version(HttpClient.Version.HTTP_1_1)
        .executor(Runnable::run)
        .sslParameters(
            new SSLParameters(
                TlsCipherSuites.cheapestFirst().toArray(String[]::new),
                new String[] {"TLSv1.3", "TLSv1.2"}));
  }
}
