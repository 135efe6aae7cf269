package dev.castellan.broker.guard;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.jspecify.annotations.Nullable;

/** Shows the guard the keys of each alteration, and then asks the user's own policy, if any. */
public final class GuardAlterPolicy implements AlterConfigPolicy {
  private static final String SETTING = "alter.config.policy.class.name";
  private static final String USERS_SETTING = "castellan.guard." + SETTING;

  private @Nullable SharedGuardState node;
  private @Nullable AlterConfigPolicy users;

  /**
   * A node's settings with this policy in them, if they name the guard. The image adds it, and not
   * the operator, which also runs images that lack this class.
   */
  public static Map<String, String> addTo(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    if (Guard.class.getName().equals(settings.get("authorizer.class.name"))) {
      String replaced = all.put(SETTING, GuardAlterPolicy.class.getName());
      if (replaced != null
          && !replaced.isBlank()
          && !replaced.trim().equals(GuardAlterPolicy.class.getName())) {
        all.put(USERS_SETTING, replaced.trim());
      }
    }
    return all;
  }

  @Override
  public void configure(Map<String, ?> settings) {
    node = SharedGuardState.acquired(settings);
    Object name = settings.get(USERS_SETTING);
    if (name != null) {
      try {
        users = Utils.newInstance(name.toString(), AlterConfigPolicy.class);
        users.configure(settings);
      } catch (ClassNotFoundException e) {
        throw new ConfigException(SETTING, name, "The image has no such class.");
      }
    }
  }

  @Override
  public void validate(RequestMetadata request) {
    Objects.requireNonNull(Objects.requireNonNull(node).alterationRules())
        .validate(request.resource(), request.configs());
    if (users != null) {
      users.validate(request);
    }
  }

  @Override
  public void close() {
    Utils.closeQuietly(users, SETTING);
  }
}
