package dev.castellan.core.marker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.core.marker.Marker.Blocked;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Deleted;
import dev.castellan.core.marker.Marker.Owner;
import dev.castellan.core.marker.Marker.Policy;
import dev.castellan.core.marker.Marker.Tombstone;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MarkerFormatTest {
  private static final Instant AT = Instant.ofEpochMilli(1000);

  @Test
  void versionOneNeverChanges() {
    assertStored(
        new Owner("a.b", "shop", "ab", "ID", Set.of("retention.ms", "cleanup.policy"), true, false),
        "castellan.owner/a.b",
        "namespace=shop&name=ab&id=ID&keys=cleanup.policy,retention.ms&protect=true");
    assertStored(
        new Closed("a.b", "ID", "shop", "ab", AT, AT.plusSeconds(1)),
        "castellan.closed/a.b",
        "namespace=shop&name=ab&id=ID&at=1000&purgeAt=2000");
    assertStored(
        new Tombstone("a.b", "ID", AT, true, false, List.of()),
        "castellan.tombstone/a.b",
        "id=ID&at=1000&counted=true&managed=false");
    assertStored(
        new Marker.SuspendedRetention(
            "a.b",
            "ID",
            Map.of("retention.ms", "5", "retention.bytes", "-1"),
            AT,
            AT.plusSeconds(1)),
        "castellan.suspended-retention/a.b",
        "id=ID&overrides=retention.bytes%3D-1,retention.ms%3D5&closedAt=1000&until=2000");
    assertStored(
        new Marker.ReadOnly("a.b", "ID", Map.of("max.message.bytes", "4096")),
        "castellan.read-only/a.b",
        "id=ID&overrides=max.message.bytes%3D4096");
    assertStored(
        new Marker.LoweredMinIsr("a.b", "ID", "1", "2"),
        "castellan.lowered-min-isr/a.b",
        "id=ID&lowered=1&declared=2");
    assertStored(
        new Tombstone("a.b", "ID", AT, true, true, List.of("a,b", "c")),
        "castellan.tombstone/a.b",
        "id=ID&at=1000&counted=true&managed=true&groups=a%2Cb,c");
    assertStored(
        new Deleted("a.b", "ID", AT, false),
        "castellan.deleted/ID",
        "topic=a.b&at=1000&offsetsCleared=false");
    assertStored(
        new Blocked("a.b", "app", "10.0.0.1", "shop/web"),
        "castellan.blocked/a.b/10.0.0.1/app",
        "topic=a.b&clientId=app&address=10.0.0.1&pod=shop%2Fweb");
    assertStored(
        new Policy(false, Duration.ofSeconds(1), List.of("tmp-*", "a,b"), false),
        "castellan.policy/cluster",
        "protectManaged=false&tombstoneTtl=1000&ignore=tmp-*,a%2Cb");
  }

  @Test
  void theMarkersOfUsersAndSharesNeverChange() {
    assertStored(
        new Owner(
            "a.b",
            "shop",
            "ab",
            null,
            Set.of(),
            false,
            false,
            Map.of("billing", Set.of("WRITE", "READ"), "audit", Set.of("ALL"))),
        "castellan.owner/a.b",
        "namespace=shop&name=ab&keys=&protect=false&sharedWith=audit%3DALL,billing%3DREAD+WRITE");
    assertStored(
        new Marker.Declared("a.b", "shop", "ab"),
        "castellan.declared/a.b",
        "namespace=shop&name=ab");
    assertStored(
        new Marker.User("shop.app", "shop", "app", "", new UserPassword("P", "D"), null, null),
        "castellan.user/shop.app",
        "namespace=shop&name=app&prefix=&passwordId=P&passwordDigest=D");
    assertStored(
        new Marker.User("app", "kafka", "app", null, null, new UserCertificates.WithId("C"), AT),
        "castellan.user/app",
        "namespace=kafka&name=app&credentialId=C&revokedAt=1000");
    assertStored(
        new Marker.User(
            "app", "kafka", "app", null, null, new UserCertificates.WithoutId(AT), null),
        "castellan.user/app",
        "namespace=kafka&name=app&notBefore=1000");
    assertStored(
        new Marker.ClientsCa(List.of("a+/=", "b")),
        "castellan.clients-ca/cluster",
        "keys=a%2B%2F%3D,b");
  }

  @Test
  void aTombstoneOfTheFirstReleaseIsAManagedTopicsIfTheOperatorWroteIt() {
    String fields = "&id=ID&at=1000&counted=true";
    assertThat(
            StoredMarker.parse(
                "castellan.tombstone/t", "CastellanV1:serial=1793499200000" + fields))
        .map(StoredMarker::marker)
        .contains(new Tombstone("t", "ID", AT, true, true, List.of()));
    assertThat(StoredMarker.parse("castellan.tombstone/t", "CastellanV1:serial=2" + fields))
        .map(StoredMarker::marker)
        .contains(new Tombstone("t", "ID", AT, true, false, List.of()));
  }

  @Test
  void whatThisReleaseDoesNotKnowIsPassedOver() {
    String fields = "serial=1&id=ID&at=1000";
    assertThat(StoredMarker.parse("castellan.tombstone/t", "CastellanV1:" + fields + "&new=1"))
        .map(StoredMarker::marker)
        .contains(new Tombstone("t", "ID", AT, false, false, List.of()));
    assertThat(StoredMarker.parse("castellan.tombstone/t", "CastellanV2:" + fields)).isEmpty();
    assertThat(StoredMarker.parse("castellan.novelty/t", "CastellanV1:" + fields)).isEmpty();
    assertThat(StoredMarker.parse("castellan.tombstone/t", "CastellanV1:at=%")).isEmpty();
  }

  @Test
  void theHigherSerialCountsWhateverTheOrder() {
    StoredMarker older = StoredMarker.of(new Tombstone("t", "Z", AT, false, false, List.of()), 9);
    StoredMarker newer = StoredMarker.of(new Tombstone("t", "A", AT, false, false, List.of()), 10);
    MarkerSet markers = new MarkerSet();
    markers.add(newer);
    markers.add(older);

    assertThat(markers.tombstone("t")).isEqualTo(newer.marker());
    markers.remove(newer);
    assertThat(markers.tombstone("t")).isEqualTo(older.marker());
  }

  @Test
  void anyClientIdSurvivesAReportAndIsHarmlessOnceEscaped() {
    Random random = new Random(4);
    int[] alphabet = "ab&=,%+ \n\r\"\\\u001b\u202e\u2028😀".codePoints().toArray();
    for (int round = 0; round < 500; round++) {
      int[] points =
          random.ints(random.nextInt(300), 0, alphabet.length).map(i -> alphabet[i]).toArray();
      String id = ClientText.truncate(new String(points, 0, points.length));
      ClientUse use = new ClientUse("t", id, "User:" + id, "10.0.0.1", AT, null);
      UseReport report = new UseReport(AT, AT, null, AT, null, true, List.of(use), List.of());

      assertThat(UseReport.parse(report.format())).isEqualTo(report);
      assertThat(ClientText.escape(id)).matches("[ !#-~]{0,131}");
    }
  }

  @Test
  void aReportThatIsCutShortIsRefused() {
    ClientUse use = new ClientUse("t", "c", "User:c", "10.0.0.1", AT, null);
    String text = new UseReport(AT, AT, null, AT, null, true, List.of(use), List.of()).format();

    assertThatThrownBy(() -> UseReport.parse(text.substring(0, text.indexOf('\n'))))
        .isInstanceOf(IllegalArgumentException.class);
  }

  private static void assertStored(Marker marker, String name, String fields) {
    StoredMarker stored = StoredMarker.of(marker, 7);
    assertThat(stored.resourceName()).isEqualTo(name);
    assertThat(stored.principal()).isEqualTo("CastellanV1:serial=7&" + fields);
    assertThat(StoredMarker.parse(name, stored.principal()))
        .map(StoredMarker::marker)
        .contains(marker);
  }
}
