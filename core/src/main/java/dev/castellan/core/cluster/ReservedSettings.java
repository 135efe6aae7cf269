package dev.castellan.core.cluster;

import java.util.List;
import java.util.Optional;

/** The broker settings that only the operator may set, each with what a user can do instead. */
final class ReservedSettings {
  private record Rule(String keys, String remedy) {}

  private static final List<Rule> RULES =
      List.of(
          new Rule(
              "node\\.id|broker\\.id.*|process\\.roles",
              "Remove it; spec.pools decides node ids and roles."),
          new Rule(
              "(advertised\\.|early\\.start\\.)?listeners|listener\\..*|.*\\.listener\\.names?|security\\.(inter\\.broker\\.protocol|providers)"
                  + "|ssl\\.(keystore\\..*|truststore\\..*|key\\.password|client\\.auth|engine\\.factory\\.class|principal\\.mapping\\.rules|endpoint\\.identification\\.algorithm)"
                  + "|sasl\\.(enabled\\.mechanisms|jaas\\.config|mechanism\\..*)",
              "Remove it, and use spec.listeners."),
          new Rule(
              "controller\\.quorum\\.(voters|bootstrap\\.servers|auto\\.join\\.enable)|zookeeper\\..*",
              "Remove it; the quorum follows the pools that have the controller role."),
          new Rule(
              "log\\.dirs?|metadata\\.log\\.dir|cordoned\\.log\\.dirs",
              "Remove it; each node has the one volume of spec.pools[].storage."),
          new Rule(
              "authorizer\\.class\\.name|principal\\.builder\\.class|allow\\.everyone\\.if\\.no\\.acl\\.found|castellan\\..*",
              "Remove it, and use spec.authorization and KafkaUsers."),
          new Rule("super\\.users", "Remove it, and use spec.superUsers."),
          new Rule(
              "metadata\\.max\\.idle\\.interval\\.ms",
              "Remove it; the controllers' readiness depends on it."),
          new Rule("broker\\.rack", "Remove it, and use spec.rack."),
          new Rule(
              "(leader|follower)\\.replication\\.throttled\\.rate",
              "Remove it, and use spec.reassignment.throttle."),
          new Rule(
              "inter\\.broker\\.protocol\\.version", "Remove it, and use spec.metadataVersion."),
          new Rule("config\\.providers.*", "Remove it, and use spec.configFrom."));

  private ReservedSettings() {}

  /** Empty for a key that users may set. */
  static Optional<String> remedy(String key) {
    return RULES.stream().filter(rule -> key.matches(rule.keys())).map(Rule::remedy).findFirst();
  }
}
