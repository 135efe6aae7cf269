package dev.castellan.operator.kubernetes;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.internal.OperationSupport;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.utils.URLUtils;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The calls that a burst makes thousands of times. The client's usual way has the API server send
 * the whole object, and parses it; these ask for its metadata only. They keep the client's
 * credentials and retries, and throw as it does.
 */
public final class HighVolumeApiCalls {
  private static final String ONLY_METADATA =
      "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
  private static final ObjectReader VERSION =
      new ObjectMapper().readerFor(String.class).at("/metadata/resourceVersion");

  private final KubernetesClient client;

  public HighVolumeApiCalls(KubernetesClient client) {
    this.client = client;
  }

  /** Applies a JSON patch to one of our resources. */
  public void patch(HasMetadata resource, List<Map<String, Object>> operations) {
    patch(path(resource), operations);
  }

  /** Returns the resource's new version. */
  String patchStatus(HasMetadata resource, List<Map<String, Object>> operations) {
    return versionIn(patch(path(resource) + "/status", operations));
  }

  /** Whether this copy of one of our resources is still the latest. Throws if it is gone. */
  public boolean isLatest(HasMetadata resource) {
    return versionIn(send(request(path(resource))))
        .equals(resource.getMetadata().getResourceVersion());
  }

  void create(Event event) {
    send(
        request("api/v1/namespaces/" + event.getMetadata().getNamespace() + "/events")
            .post("application/json", client.getKubernetesSerialization().asJson(event)));
  }

  /** The CustomResourceDefinition of a kind, without its spec; null if there is none. */
  public @Nullable HasMetadata definition(Class<? extends HasMetadata> kind) {
    try {
      String answer =
          send(
              request(
                  "apis/apiextensions.k8s.io/v1/customresourcedefinitions/"
                      + HasMetadata.getFullResourceName(kind)));
      return client.getKubernetesSerialization().unmarshal(answer, GenericKubernetesResource.class);
    } catch (KubernetesClientException failure) {
      if (failure.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
        return null;
      }
      throw failure;
    }
  }

  private String patch(String path, List<Map<String, Object>> operations) {
    return send(
        request(path)
            .patch(
                "application/json-patch+json",
                client.getKubernetesSerialization().asJson(operations)));
  }

  private static String versionIn(String answer) {
    try {
      return VERSION.readValue(answer);
    } catch (JsonProcessingException garbled) {
      throw new KubernetesClientException("The API server's answer has no version", garbled);
    }
  }

  private static String path(HasMetadata resource) {
    return String.join(
        "/",
        "apis",
        resource.getApiVersion(),
        "namespaces",
        resource.getMetadata().getNamespace(),
        resource.getPlural(),
        resource.getMetadata().getName());
  }

  private HttpRequest.Builder request(String path) {
    return client
        .getHttpClient()
        .newHttpRequestBuilder()
        .uri(URLUtils.join(client.getMasterUrl().toString(), path))
        .header("Accept", ONLY_METADATA)
        .timeout(client.getConfiguration().getRequestTimeout(), TimeUnit.MILLISECONDS);
  }

  private String send(HttpRequest.Builder builder) {
    HttpRequest request = builder.build();
    try {
      HttpResponse<String> response = client.getHttpClient().sendAsync(request, String.class).get();
      if (!response.isSuccessful()) {
        Status refusal =
            OperationSupport.createStatus(response, client.getKubernetesSerialization());
        throw OperationSupport.requestFailure(request, refusal);
      }
      return response.body();
    } catch (ExecutionException failed) {
      throw OperationSupport.requestException(request, failed);
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      throw OperationSupport.requestException(request, stopped);
    }
  }
}
