package dev.castellan.broker.guard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.castellan.broker.guard.GuardPrincipal.Role;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Restoring;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.StoredMarker;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackupRulesTest {
  private static final Restoring TARGET =
      new Restoring("target", "shop", "monday", "uid", "id", Set.of("a", "b"), Map.of("a", "x,y"));
  private static final MarkerSet MARKERS =
      MarkerSet.of(
          TARGET,
          new Closed("closed", "id", "shop", "closed", Instant.EPOCH, Instant.EPOCH),
          Closed.placeholder("placeholder", Instant.EPOCH));

  @ParameterizedTest
  @CsvSource({
    "READ, TOPIC, open, ALLOWED, ALLOWED",
    "READ, TOPIC, closed, ALLOWED, ALLOWED",
    "DESCRIBE, TOPIC, closed, ALLOWED, ALLOWED",
    "DESCRIBE, TOPIC, placeholder, DENIED, DENIED",
    "WRITE, TOPIC, target, DENIED, ALLOWED",
    "WRITE, TOPIC, open, DENIED, DENIED",
    "WRITE, TOPIC, closed, DENIED, DENIED",
    "CREATE, TOPIC, new, DENIED, DENIED",
    "DELETE, TOPIC, target, DENIED, DENIED",
    "ALTER_CONFIGS, TOPIC, target, DENIED, DENIED",
    "READ, GROUP, castellan-backup.kafka.main, ALLOWED, DENIED",
    "READ, GROUP, billing, DENIED, ALLOWED",
    "DELETE, GROUP, billing, DENIED, DENIED",
    "WRITE, TRANSACTIONAL_ID, target, DENIED, DENIED",
    "ALTER, CLUSTER, kafka-cluster, DENIED, DENIED",
    "CLUSTER_ACTION, CLUSTER, kafka-cluster, DENIED, DENIED"
  })
  void eachMayDoOnlyWhatItsJobNeeds(
      AclOperation operation,
      ResourceType type,
      String name,
      AuthorizationResult worker,
      AuthorizationResult restore) {
    var resource = new ResourcePattern(type, name, PatternType.LITERAL);
    List<Action> actions = List.of(new Action(operation, resource, 1, false, false));

    assertThat(BackupRules.decide(Role.BACKUP, actions, MARKERS)).containsExactly(worker);
    assertThat(BackupRules.decide(Role.RESTORE, actions, MARKERS)).containsExactly(restore);
  }

  @Test
  void theMarkerOfATargetIsReadAsItWasWritten() {
    StoredMarker stored = StoredMarker.of(TARGET, 1);

    assertThat(stored.resourceName()).isEqualTo("castellan.restoring/target");
    assertThat(StoredMarker.parse(stored.resourceName(), stored.principal()))
        .map(StoredMarker::marker)
        .contains(TARGET);
  }
}
