package dev.castellan.broker.guard;

import dev.castellan.core.marker.ClientText;
import dev.castellan.core.marker.ClientUse;
import dev.castellan.core.marker.DeniedRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;

/**
 * The last request of each producer and consumer that was denied for lack of an ACL or of a valid
 * credential. Only the operator can tell whether it is use, since another broker may be the one
 * that knows the client. It is kept apart from the record of use, so that unknown clients take no
 * room there.
 */
final class DeniedRequestLog {
  private static final Duration KEEP = Duration.ofDays(1);

  private final UseLog byTopic = new UseLog();

  /** For the requests that name no topic. */
  private final UseLog byPrincipal = new UseLog();

  void note(AuthorizableRequestContext request, Action action) {
    // Kafka clears this when it filters a list, or only tests for a wider grant.
    if (!action.logIfDenied()) {
      return;
    }
    ResourceType resource = action.resourcePattern().resourceType();
    if (resource == ResourceType.GROUP || resource == ResourceType.TRANSACTIONAL_ID) {
      byPrincipal.note(ClientText.truncate(request.principal().getName()), request, false);
    } else if (resource == ResourceType.TOPIC && leadsToRecords(request.requestType())) {
      byTopic.note(action.resourcePattern().name(), request, false);
    }
  }

  /** For no topics, reports on all. */
  List<DeniedRequest> report(List<String> topics) {
    List<DeniedRequest> denied = new ArrayList<>();
    for (ClientUse use : byTopic.report(topics.isEmpty() ? byTopic.topics() : topics)) {
      add(denied, use.topic(), use);
    }
    byPrincipal.report(byPrincipal.topics()).forEach(use -> add(denied, "", use));
    return denied;
  }

  void prune(Instant now) {
    for (UseLog log : List.of(byTopic, byPrincipal)) {
      Instant idleSince = log.isOverHalfFull() ? now : now.minus(KEEP);
      log.topics().forEach(name -> log.forget(name, idleSince));
    }
  }

  private static void add(List<DeniedRequest> denied, String topic, ClientUse use) {
    if (use.identified()) {
      denied.add(
          new DeniedRequest(topic, use.clientId(), use.principal(), use.address(), use.lastUse()));
    }
  }

  /** A client that is denied a topic's metadata never gets as far as a produce or a fetch. */
  private static boolean leadsToRecords(int type) {
    return type == ApiKeys.PRODUCE.id
        || type == ApiKeys.FETCH.id
        || type == ApiKeys.SHARE_FETCH.id
        || type == ApiKeys.METADATA.id;
  }
}
