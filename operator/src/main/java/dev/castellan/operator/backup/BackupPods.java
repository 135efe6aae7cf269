package dev.castellan.operator.backup;

import dev.castellan.core.access.Address;
import dev.castellan.core.backup.BackupJson;
import dev.castellan.core.backup.BackupPod;
import dev.castellan.core.workload.PodDiagnosis;
import dev.castellan.core.workload.ReadyCondition;
import dev.castellan.crds.Reason;
import dev.castellan.operator.kubernetes.InformerFactory;
import dev.castellan.operator.kubernetes.OperatorSettings;
import dev.castellan.operator.kubernetes.ResourceCache;
import dev.castellan.operator.pki.Secrets;
import io.fabric8.kubernetes.api.model.ContainerPort;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocketFactory;

/**
 * Finds the pods of workers and restores, and calls their API. It goes by a pod's address, since
 * DNS would give the old one for a while after each restart.
 */
final class BackupPods implements AutoCloseable {
  private static final int CONNECT_MILLIS = 3_000;
  private static final int MAX_ANSWER_BYTES = 32 << 20;

  /** One instance, or no connection would be used twice. */
  private static final HostnameVerifier IS_API = (address, session) -> isApi(session);

  private final KubernetesClient client;
  private final ResourceCache<Pod> cache;
  private final Map<String, SSLSocketFactory> tlsByPod = new ConcurrentHashMap<>();

  BackupPods(KubernetesClient client, OperatorSettings settings, InformerFactory informers) {
    this.client = client;
    cache = ResourceCache.labelled(client, settings, informers, Pod.class, BackupWorkload.ALL);
    cache.onChange(pod -> tlsByPod.remove(ResourceCache.idOf(pod)));
  }

  /** By name. Those that are being deleted are among them. */
  List<Pod> of(BackupWorkload workload) {
    return cache.all().stream()
        .filter(workload::selects)
        .sorted(Comparator.comparing(pod -> pod.getMetadata().getName()))
        .toList();
  }

  /**
   * Blocks.
   *
   * @param timeout for the pod's silence
   * @throws PodCallException if it does not answer, or fails
   */
  <T> T call(
      BackupWorkload workload,
      Pod pod,
      String path,
      Object request,
      Class<T> answer,
      Duration timeout) {
    String name = pod.getMetadata().getName();
    try {
      var connection = (HttpsURLConnection) url(pod, path).openConnection(Proxy.NO_PROXY);
      connection.setSSLSocketFactory(tls(workload, pod));
      connection.setHostnameVerifier(IS_API);
      connection.setInstanceFollowRedirects(false);
      connection.setConnectTimeout(CONNECT_MILLIS);
      connection.setReadTimeout(Math.toIntExact(timeout.toMillis()));
      connection.setRequestProperty("Content-Type", "application/json");
      connection.setDoOutput(true);
      try (OutputStream body = connection.getOutputStream()) {
        body.write(BackupJson.write(request));
      }
      boolean ok = connection.getResponseCode() == HttpURLConnection.HTTP_OK;
      try (InputStream body = ok ? connection.getInputStream() : connection.getErrorStream()) {
        byte[] bytes = body == null ? new byte[0] : body.readNBytes(MAX_ANSWER_BYTES);
        if (!ok) {
          throw new PodCallException(
              "Pod %s answers with status %d. %s"
                  .formatted(
                      name,
                      connection.getResponseCode(),
                      PodDiagnosis.quote(new String(bytes, StandardCharsets.UTF_8)))
                  .strip(),
              null);
        }
        return BackupJson.read(bytes, answer);
      }
    } catch (IOException | IllegalArgumentException | KubernetesClientException failure) {
      tlsByPod.remove(ResourceCache.idOf(pod));
      throw new PodCallException(
          new PodDiagnosis(pod).ready()
              ? "Pod %s does not answer. See its log, and check that the operator can reach its port %d."
                  .formatted(name, BackupPod.API_PORT)
              : notReady(pod),
          failure);
    }
  }

  /** What keeps the pod from running, if waiting is unlikely to cure it. */
  static Optional<ReadyCondition> fault(Pod pod, String field) {
    var diagnosis = new PodDiagnosis(pod);
    return diagnosis
        .fault(field, diagnosis.ready(), (container, end) -> Optional.empty())
        .map(
            fault ->
                fault.reason() == Reason.IMAGE_UNAVAILABLE
                    ? new ReadyCondition(
                        fault.reason(),
                        "Pod %s cannot get an image. Check that the chart's registry holds the image backup, and the pull secrets."
                            .formatted(pod.getMetadata().getName()))
                    : fault);
  }

  private static String notReady(Pod pod) {
    return "Pod %s is %s."
        .formatted(
            pod.getMetadata().getName(),
            pod.isMarkedForDeletion()
                ? "stopping. If its Kubernetes Node is off for good, delete that Node"
                : "not ready");
  }

  private static URL url(Pod pod, String path) throws IOException {
    String address = pod.getStatus() == null ? null : pod.getStatus().getPodIP();
    if (address == null) {
      throw new PodCallException(notReady(pod), null);
    }
    int port =
        pod.getSpec().getContainers().stream()
            .filter(container -> BackupPodTemplate.CONTAINER.equals(container.getName()))
            .flatMap(container -> container.getPorts().stream())
            .filter(one -> BackupPodTemplate.PORT.equals(one.getName()))
            .map(ContainerPort::getContainerPort)
            .findFirst()
            .orElse(BackupPod.API_PORT);
    return URI.create("https://" + new Address(address, port) + path).toURL();
  }

  private SSLSocketFactory tls(BackupWorkload workload, Pod pod) throws IOException {
    SSLSocketFactory tls = tlsByPod.get(ResourceCache.idOf(pod));
    if (tls == null) {
      Secret secret =
          client.secrets().inNamespace(workload.namespace()).withName(workload.secret()).get();
      ApiCertificates api =
          ApiCertificates.read(Secrets.text(secret))
              .orElseThrow(() -> new IOException("No certificates in " + workload.secret()));
      tls = api.operator().tls(api.ca()).getSocketFactory();
      tlsByPod.put(ResourceCache.idOf(pod), tls);
    }
    return tls;
  }

  private static boolean isApi(SSLSession session) {
    try {
      return session.getPeerPrincipal().getName().equals("CN=" + ApiCertificates.SERVER_NAME);
    } catch (SSLPeerUnverifiedException unknown) {
      return false;
    }
  }

  @Override
  public void close() {
    cache.close();
  }
}
