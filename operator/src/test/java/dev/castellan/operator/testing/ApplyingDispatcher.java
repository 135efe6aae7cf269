package dev.castellan.operator.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.utils.Serialization;
import io.fabric8.mockwebserver.dsl.HttpMethod;
import io.fabric8.mockwebserver.http.Buffer;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Imitates server-side apply to an existing object, for one manager: what was applied or created
 * before and is no longer sent is removed. Lists are replaced whole, and there are no
 * managedFields.
 */
class ApplyingDispatcher extends KubernetesCrudDispatcher {
  private final Map<String, byte[]> lastSent = new ConcurrentHashMap<>();

  @Override
  public MockResponse handleCreate(RecordedRequest request) {
    byte[] body = request.getBody().getBytes();
    MockResponse response = super.handleCreate(request);
    if (response.code() < 300) {
      lastSent.put(uid(parse(response.getBody().getBytes())), body);
    }
    return response;
  }

  @Override
  public MockResponse handlePatch(RecordedRequest request) {
    if (!String.valueOf(request.getHeader("Content-Type")).contains("apply-patch")) {
      return super.handlePatch(request);
    }
    String path = request.getPath().replaceFirst("\\?.*", "");
    MockResponse found = handleGet(path);
    if (found.code() != 200) {
      return found;
    }
    ObjectNode object = parse(found.getBody().getBytes());
    byte[] body = request.getBody().getBytes();
    merge(object, parse(lastSent.get(uid(object))), parse(body));
    Buffer merged = new Buffer().writeUtf8(object.toString());
    MockResponse response =
        handleUpdate(
            new RecordedRequest("HTTP/1.1", HttpMethod.PUT, path, request.getHeaders(), merged));
    if (response.code() < 300) {
      lastSent.put(uid(object), body);
    }
    return response;
  }

  private static void merge(ObjectNode live, JsonNode before, JsonNode sent) {
    for (Map.Entry<String, JsonNode> field : before.properties()) {
      if (!sent.has(field.getKey())) {
        if (live.get(field.getKey()) instanceof ObjectNode map) {
          merge(map, field.getValue(), MissingNode.getInstance());
        } else {
          live.remove(field.getKey());
        }
      }
    }
    for (Map.Entry<String, JsonNode> field : sent.properties()) {
      String name = field.getKey();
      if (!name.equals("selector") && live.get(name) instanceof ObjectNode map) {
        merge(map, before.path(name), field.getValue());
      } else {
        live.set(name, field.getValue());
      }
    }
  }

  private static String uid(JsonNode object) {
    return object.at("/metadata/uid").asText();
  }

  private static ObjectNode parse(byte[] json) {
    return Serialization.unmarshal(new String(json, StandardCharsets.UTF_8), ObjectNode.class);
  }
}
