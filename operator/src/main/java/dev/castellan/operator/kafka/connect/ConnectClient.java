package dev.castellan.operator.kafka.connect;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Sends JSON to one address of Connect's REST API. Every failure is a ConnectApiException. */
public record ConnectClient(HttpClient http, URI base, Duration timeout) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** For calls that take longer, such as a validation that logs in to a database. */
  public ConnectClient withTimeout(Duration other) {
    return new ConnectClient(http, base, other);
  }

  public JsonNode get(String path) {
    return send("GET", path, null);
  }

  /** Empty when Connect answers 404. */
  public Optional<JsonNode> find(String path) {
    try {
      return Optional.of(get(path));
    } catch (ConnectApiException failure) {
      if (failure.code() == HttpURLConnection.HTTP_NOT_FOUND) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  /**
   * @param path already URL-encoded, with its query
   * @param body what Jackson can write
   * @return a missing node if the answer has no body
   */
  public JsonNode send(String method, String path, @Nullable Object body) {
    HttpRequest request =
        HttpRequest.newBuilder(base.resolve(path))
            .timeout(timeout)
            .header("Content-Type", "application/json")
            .method(
                method,
                body == null
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofString(JSON.valueToTree(body).toString()))
            .build();
    HttpResponse<String> response = exchange(request);
    JsonNode answer = parse(response.body());
    int code = response.statusCode();
    if (code >= HttpURLConnection.HTTP_MULT_CHOICE) {
      throw new ConnectApiException(code, answer.path("message").asText("HTTP status " + code));
    }
    return answer;
  }

  private HttpResponse<String> exchange(HttpRequest request) {
    try {
      // The request's own timeout ends with the headers.
      return http.sendAsync(request, HttpResponse.BodyHandlers.ofString())
          .orTimeout(2 * timeout.toMillis(), TimeUnit.MILLISECONDS)
          .join();
    } catch (CompletionException failure) {
      throw new ConnectApiException(
          ConnectApiException.NO_ANSWER,
          base.getAuthority() + " does not answer: " + failure.getCause());
    }
  }

  /** Jetty words its own errors in HTML. */
  private static JsonNode parse(String body) {
    try {
      return JSON.readTree(body);
    } catch (JsonProcessingException other) {
      return MissingNode.getInstance();
    }
  }
}
