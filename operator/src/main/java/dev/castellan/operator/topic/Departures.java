package dev.castellan.operator.topic;

import dev.castellan.core.deletion.ResourceRename;
import dev.castellan.core.marker.Marker;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.core.topic.TopicDecision;
import dev.castellan.core.topic.TopicState;
import dev.castellan.crds.topic.KafkaTopic;
import dev.castellan.operator.topic.deletion.Deletions;
import dev.castellan.operator.topic.deletion.Leaving;
import dev.castellan.operator.topic.deletion.Verdict;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The resources that are being deleted. They are judged all together, since too many at once are
 * held.
 */
final class Departures {
  final Deletions deletions;

  private final ClusterState state;
  private final Statuses statuses;
  private final Finalizer finalizer;
  private final Agenda agenda;
  private final Map<Member, Leaving> waiting = new LinkedHashMap<>();
  private final Map<Member, String> unseen = new LinkedHashMap<>();
  private boolean due;

  Departures(
      ClusterState state,
      Statuses statuses,
      Finalizer finalizer,
      Agenda agenda,
      Deletions deletions) {
    this.state = state;
    this.statuses = statuses;
    this.finalizer = finalizer;
    this.agenda = agenda;
    this.deletions = deletions;
  }

  /** Takes a resource whose topic, or the lack of one, Kafka has confirmed. */
  void add(Plan plan) {
    Member member = plan.member();
    Tenancy tenancy = plan.observed().tenancy();
    // A marker without an id is a creation that was cut short before its status, if the topic is
    // just as that creation would have left it.
    boolean cutShort =
        plan.claim().topicId() == null
            && plan.claim().marked()
            && plan.decision() instanceof TopicDecision.Update update
            && update.settings().isEmpty()
            && update.growth() == null
            && update.goal() == null;
    TopicState topic =
        cutShort
                || (plan.holdsName()
                    && plan.claim().createdForAnEarlierSpec(plan.observed().config()))
            ? plan.observed().topic()
            : plan.ownTopic();
    boolean admitted = tenancy != null && tenancy.covers(member.topicName);
    KafkaTopic successor =
        state.roster.withKey(member.key).stream()
            .map(Member::resource)
            .filter(other -> ResourceRename.isRenamedTo(member.resource(), other))
            .findFirst()
            .orElse(null);
    boolean ownsPrefix = admitted && tenancy != null && !tenancy.overlaps();
    waiting.put(
        member,
        new Leaving(member.resource(), admitted ? topic : null, successor, admitted, ownsPrefix));
    due = true;
  }

  /** Takes a resource of whose topic nothing can be found out now. Others are ignored. */
  void unsure(Member member, String cause) {
    if (member.leaving() && !member.released && Finalizer.isOn(member.resource())) {
      waiting.remove(member);
      unseen.put(member, cause);
    }
  }

  boolean isWaiting(Member member) {
    return waiting.containsKey(member);
  }

  void remove(Member member) {
    waiting.remove(member);
    unseen.remove(member);
  }

  /** Judges the waiting resources, if any has changed or asked for another look. */
  void judge() {
    Map<Member, String> causes = Map.copyOf(unseen);
    unseen.clear();
    causes.forEach((member, cause) -> agenda.after(Duration.ofSeconds(2), member.key));
    causes.forEach(
        (member, cause) ->
            settle(
                member,
                mayHaveTopic(member)
                    ? deletions.withoutKafka(member.resource(), state.cluster(), cause)
                    : new Verdict.Release()));
    if (!due) {
      return;
    }
    due = false;
    List<Member> members = List.copyOf(waiting.keySet());

    Map<Leaving, Verdict> verdicts = deletions.decide(List.copyOf(waiting.values()), state);
    for (Member member : members) {
      settle(member, Objects.requireNonNull(verdicts.get(waiting.get(member))));
    }
  }

  /**
   * Status can lag behind a creation, but the owner marker comes before it. Markers that could not
   * be read yet may hold one, unless no operator has ever counted this cluster's topics.
   */
  private boolean mayHaveTopic(Member member) {
    if (member.topicId != null || member.resource().status().topicId() != null) {
      return true;
    }
    if (!state.markers().wereRead()) {
      return state.cluster().spec().external() == null && state.cluster().status().topics() != null;
    }
    Marker.Owner owner = state.markers().current().owner(member.topicName);
    return owner != null && owner.isResource(member.namespace(), member.name());
  }

  private void settle(Member member, Verdict verdict) {
    if (verdict instanceof Verdict.Wait wait) {
      statuses.explain(
          member.resource(), state.key, wait.reason(), wait.message(), wait.notBefore());
      agenda.after(Duration.ofSeconds(2), member.key);
    } else if (verdict instanceof Verdict.Linger linger) {
      agenda.at(linger.until(), member.key);
    } else {
      member.released = true;
      waiting.remove(member);
      finalizer.remove(member.resource());
    }
  }
}
