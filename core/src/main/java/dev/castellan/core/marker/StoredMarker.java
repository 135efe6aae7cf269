package dev.castellan.core.marker;

import dev.castellan.core.marker.Marker.Blocked;
import dev.castellan.core.marker.Marker.ClientsCa;
import dev.castellan.core.marker.Marker.Closed;
import dev.castellan.core.marker.Marker.Declared;
import dev.castellan.core.marker.Marker.Deleted;
import dev.castellan.core.marker.Marker.LoweredMinIsr;
import dev.castellan.core.marker.Marker.Owner;
import dev.castellan.core.marker.Marker.Policy;
import dev.castellan.core.marker.Marker.ReadOnly;
import dev.castellan.core.marker.Marker.Restoring;
import dev.castellan.core.marker.Marker.SuspendedRetention;
import dev.castellan.core.marker.Marker.Tombstone;
import dev.castellan.core.marker.Marker.User;
import dev.castellan.core.marker.UserCertificates.WithId;
import dev.castellan.core.marker.UserCertificates.WithoutId;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A marker as the two texts of the ACL record that holds it; docs/architecture.md has the format.
 * An ACL cannot be changed in place, so a marker is replaced by adding one with a higher serial and
 * then removing the old one.
 */
public record StoredMarker(Marker marker, long serial, String resourceName, String principal) {
  /** Delegation token ACLs whose name starts with this are Castellan's, whatever their version. */
  public static final String NAME_PREFIX = "castellan.";

  private static final String VERSION_1 = "CastellanV1:";
  private static final long FIRST_CLOCK_SERIAL = 1_000_000_000_000L;

  public static StoredMarker of(Marker marker, long serial) {
    FormFields fields = new FormFields().with("serial", serial);
    String kind = write(marker, fields);
    return new StoredMarker(
        marker, serial, NAME_PREFIX + kind + "/" + marker.subject(), VERSION_1 + fields);
  }

  /** Empty for an ACL that is no marker, or one of a version or kind that this release lacks. */
  public static Optional<StoredMarker> parse(String resourceName, String principal) {
    int slash = resourceName.indexOf('/');
    if (!resourceName.startsWith(NAME_PREFIX) || slash < 0 || !principal.startsWith(VERSION_1)) {
      return Optional.empty();
    }
    try {
      FormFields fields = FormFields.parse(principal.substring(VERSION_1.length()));
      String kind = resourceName.substring(NAME_PREFIX.length(), slash);
      Marker marker = read(kind, resourceName.substring(slash + 1), fields);
      return Optional.of(
          new StoredMarker(marker, fields.number("serial"), resourceName, principal));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** The texts alone count, since a marker read back has lost what is below a millisecond. */
  @Override
  public boolean equals(Object other) {
    return other instanceof StoredMarker that
        && resourceName.equals(that.resourceName)
        && principal.equals(that.principal);
  }

  @Override
  public int hashCode() {
    return 31 * resourceName.hashCode() + principal.hashCode();
  }

  private static String write(Marker marker, FormFields fields) {
    if (marker instanceof Owner owner) {
      fields
          .with("namespace", owner.namespace())
          .with("name", owner.name())
          .with("id", owner.topicId())
          .with("keys", new TreeSet<>(owner.keys()))
          .with("protect", owner.protect())
          .with("allowDeleteRecords", owner.allowDeleteRecords() ? true : null)
          .with("sharedWith", owner.sharedWith().isEmpty() ? null : shares(owner.sharedWith()));
      return "owner";
    }
    if (marker instanceof Declared declared) {
      fields.with("namespace", declared.namespace()).with("name", declared.name());
      return "declared";
    }
    if (marker instanceof User user) {
      writeUser(user, fields);
      return "user";
    }
    if (marker instanceof ClientsCa ca) {
      fields.with("keys", ca.keys());
      return "clients-ca";
    }
    if (marker instanceof Closed closed) {
      fields
          .with("namespace", closed.namespace())
          .with("name", closed.name())
          .with("id", closed.topicId())
          .with("at", closed.closedAt())
          .with("purgeAt", closed.purgeAt())
          .with("forBackup", closed.forBackup() ? true : null);
      return "closed";
    }
    if (marker instanceof Restoring restoring) {
      fields
          .with("namespace", restoring.namespace())
          .with("name", restoring.name())
          .with("uid", restoring.uid())
          .with("id", restoring.topicId())
          .with("keys", new TreeSet<>(restoring.keys()))
          .with("overrides", settings(restoring.overrides()));
      return "restoring";
    }
    if (marker instanceof Tombstone tombstone) {
      fields
          .with("id", tombstone.topicId())
          .with("at", tombstone.deletedAt())
          .with("counted", tombstone.counted())
          .with("managed", tombstone.managed())
          .with("groups", tombstone.groups().isEmpty() ? null : tombstone.groups());
      return "tombstone";
    }
    if (marker instanceof Deleted deleted) {
      fields
          .with("topic", deleted.topic())
          .with("at", deleted.deletedAt())
          .with("offsetsCleared", deleted.offsetsCleared());
      return "deleted";
    }
    if (marker instanceof Blocked blocked) {
      fields
          .with("topic", blocked.topic())
          .with("clientId", blocked.clientId())
          .with("address", blocked.address())
          .with("pod", blocked.pod());
      return "blocked";
    }
    if (marker instanceof SuspendedRetention suspended) {
      fields
          .with("id", suspended.topicId())
          .with("overrides", settings(suspended.overrides()))
          .with("closedAt", suspended.closedAt())
          .with("until", suspended.until());
      return "suspended-retention";
    }
    if (marker instanceof LoweredMinIsr minIsr) {
      fields
          .with("id", minIsr.topicId())
          .with("lowered", minIsr.lowered())
          .with("declared", minIsr.declared());
      return "lowered-min-isr";
    }
    if (marker instanceof ReadOnly readOnly) {
      fields.with("id", readOnly.topicId()).with("overrides", settings(readOnly.overrides()));
      return "read-only";
    }
    if (marker instanceof Policy policy) {
      fields
          .with("protectManaged", policy.protectManaged())
          .with("tombstoneTtl", policy.tombstoneTtl().toMillis())
          .with("ignore", policy.ignore())
          .with("managedExpire", policy.managedExpire() ? true : null);
      return "policy";
    }
    throw new IllegalStateException("Unknown marker: " + marker);
  }

  private static void writeUser(User user, FormFields fields) {
    UserPassword password = user.password();
    fields
        .with("namespace", user.namespace())
        .with("name", user.name())
        .with("prefix", user.prefix())
        .with("passwordId", password == null ? null : password.id())
        .with("passwordDigest", password == null ? null : password.digest())
        .with("credentialId", user.certificates() instanceof WithId with ? with.id() : null)
        .with("notBefore", user.certificates() instanceof WithoutId old ? old.earliest() : null)
        .with("revokedAt", user.revokedAt());
  }

  private static Marker read(String kind, String subject, FormFields fields) {
    return switch (kind) {
      case "owner" ->
          new Owner(
              subject,
              fields.text("namespace"),
              fields.text("name"),
              fields.optionalText("id"),
              Set.copyOf(fields.list("keys")),
              fields.flag("protect"),
              fields.flag("allowDeleteRecords"),
              shares(fields.list("sharedWith")));
      case "declared" -> new Declared(subject, fields.text("namespace"), fields.text("name"));
      case "user" ->
          new User(
              subject,
              fields.text("namespace"),
              fields.text("name"),
              fields.optionalText("prefix"),
              password(fields),
              certificates(fields),
              fields.optionalInstant("revokedAt"));
      case "clients-ca" -> new ClientsCa(fields.list("keys"));
      case "closed" ->
          new Closed(
              subject,
              fields.text("id"),
              fields.text("namespace"),
              fields.text("name"),
              fields.instant("at"),
              fields.instant("purgeAt"),
              fields.flag("forBackup"));
      case "restoring" ->
          new Restoring(
              subject,
              fields.text("namespace"),
              fields.text("name"),
              fields.text("uid"),
              fields.optionalText("id"),
              Set.copyOf(fields.list("keys")),
              settings(fields.list("overrides")));
      case "tombstone" ->
          new Tombstone(
              subject,
              fields.text("id"),
              fields.instant("at"),
              fields.flag("counted"),
              wasManaged(fields),
              fields.list("groups"));
      case "deleted" ->
          new Deleted(
              fields.text("topic"), subject, fields.instant("at"), fields.flag("offsetsCleared"));
      case "blocked" ->
          new Blocked(
              fields.text("topic"),
              fields.text("clientId"),
              fields.text("address"),
              fields.optionalText("pod"));
      case "suspended-retention" ->
          new SuspendedRetention(
              subject,
              fields.text("id"),
              settings(fields.list("overrides")),
              fields.optionalInstant("closedAt"),
              fields.instant("until"));
      case "lowered-min-isr" ->
          new LoweredMinIsr(
              subject, fields.text("id"), fields.text("lowered"), fields.optionalText("declared"));
      case "read-only" ->
          new ReadOnly(subject, fields.text("id"), settings(fields.list("overrides")));
      case "policy" ->
          new Policy(
              fields.flag("protectManaged"),
              Duration.ofMillis(fields.number("tombstoneTtl")),
              fields.list("ignore"),
              fields.flag("managedExpire"));
      default -> throw new IllegalArgumentException("Unknown kind of marker: " + kind);
    };
  }

  /**
   * A tombstone of release 0.1 lacks the field. The operator wrote those of managed topics, with
   * the time as their serial, while the guard counted from 1.
   */
  private static boolean wasManaged(FormFields fields) {
    return fields.optionalText("managed") != null
        ? fields.flag("managed")
        : fields.number("serial") >= FIRST_CLOCK_SERIAL;
  }

  private static @Nullable UserPassword password(FormFields fields) {
    String id = fields.optionalText("passwordId");
    return id == null ? null : new UserPassword(id, fields.text("passwordDigest"));
  }

  private static @Nullable UserCertificates certificates(FormFields fields) {
    String id = fields.optionalText("credentialId");
    Instant earliest = fields.optionalInstant("notBefore");
    return id != null ? new WithId(id) : earliest != null ? new WithoutId(earliest) : null;
  }

  private static List<String> shares(Map<String, Set<String>> shares) {
    Map<String, String> joined = new HashMap<>();
    shares.forEach(
        (namespace, operations) ->
            joined.put(namespace, String.join(" ", new TreeSet<>(operations))));
    return settings(joined);
  }

  private static Map<String, Set<String>> shares(List<String> pairs) {
    Map<String, Set<String>> shares = new HashMap<>();
    settings(pairs)
        .forEach((namespace, operations) -> shares.put(namespace, Set.of(operations.split(" "))));
    return shares;
  }

  private static List<String> settings(Map<String, String> settings) {
    return settings.entrySet().stream()
        .map(one -> one.getKey() + "=" + one.getValue())
        .sorted()
        .toList();
  }

  private static Map<String, String> settings(List<String> pairs) {
    Map<String, String> settings = new HashMap<>();
    for (String pair : pairs) {
      String[] parts = pair.split("=", 2);
      if (parts.length < 2) {
        throw new IllegalArgumentException("A setting has no value.");
      }
      settings.put(parts[0], parts[1]);
    }
    return settings;
  }
}
