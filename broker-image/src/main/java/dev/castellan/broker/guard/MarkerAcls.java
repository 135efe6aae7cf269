package dev.castellan.broker.guard;

import dev.castellan.core.marker.Marker.User;
import dev.castellan.core.marker.MarkerSet;
import dev.castellan.core.marker.StoredMarker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePatternFilter;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.metadata.authorizer.StandardAcl;

/** The ACL records that are markers, as this node has applied them. One thread writes. */
final class MarkerAcls {
  static final ResourceType TYPE = ResourceType.DELEGATION_TOKEN;

  private final Map<StandardAcl, Uuid> latestId = new HashMap<>();
  private final RevokedPasswordLog passwords = new RevokedPasswordLog();
  private volatile Map<Uuid, StandardAcl> byId = new ConcurrentHashMap<>();
  private volatile MarkerSet current = new MarkerSet();

  static boolean isMarker(StandardAcl acl) {
    return acl.resourceType() == TYPE && acl.resourceName().startsWith(StoredMarker.NAME_PREFIX);
  }

  static boolean namesMarker(AclBindingFilter filter) {
    ResourcePatternFilter pattern = filter.patternFilter();
    return pattern.resourceType() == TYPE
        && pattern.name() != null
        && pattern.name().startsWith(StoredMarker.NAME_PREFIX);
  }

  static AclBinding binding(StoredMarker stored) {
    return new StandardAcl(
            TYPE,
            stored.resourceName(),
            PatternType.LITERAL,
            stored.principal(),
            "*",
            AclOperation.DESCRIBE,
            AclPermissionType.DENY)
        .toBinding();
  }

  static Optional<StoredMarker> parse(StandardAcl acl) {
    return isMarker(acl)
        ? StoredMarker.parse(acl.resourceName(), acl.principal())
        : Optional.empty();
  }

  MarkerSet current() {
    return current;
  }

  RevokedPasswordLog passwords() {
    return passwords;
  }

  List<AclBinding> matching(AclBindingFilter filter) {
    return byId.values().stream().map(StandardAcl::toBinding).filter(filter::matches).toList();
  }

  void add(Uuid id, StandardAcl acl) {
    byId.put(id, acl);
    latestId.put(acl, id);
    parse(acl).ifPresent(stored -> change(stored, current::add));
  }

  /** False if the id is not a marker's. */
  boolean remove(Uuid id) {
    StandardAcl acl = byId.remove(id);
    if (acl == null) {
      return false;
    }
    // Kafka may hand over the same ACL under a new id before it takes the old id away.
    if (latestId.remove(acl, id)) {
      parse(acl).ifPresent(stored -> change(stored, current::remove));
    }
    return true;
  }

  void load(Map<Uuid, StandardAcl> acls) {
    MarkerSet loaded = new MarkerSet();
    acls.values().forEach(acl -> parse(acl).ifPresent(loaded::add));
    latestId.clear();
    acls.forEach((id, acl) -> latestId.put(acl, id));
    byId = new ConcurrentHashMap<>(acls);
    MarkerSet before = current;
    current = loaded;
    Stream.of(before, loaded)
        .flatMap(set -> set.all(User.class).stream())
        .map(User::principal)
        .distinct()
        .forEach(user -> passwords.note(user, before.user(user), loaded.user(user)));
  }

  private void change(StoredMarker stored, Consumer<StoredMarker> change) {
    if (stored.marker() instanceof User user) {
      User before = current.user(user.principal());
      change.accept(stored);
      passwords.note(user.principal(), before, current.user(user.principal()));
    } else {
      change.accept(stored);
    }
  }
}
