package dev.castellan.cli.view;

import dev.castellan.cli.terminal.Terminal;
import dev.castellan.cli.terminal.TextStyle;
import dev.castellan.core.report.PlanReport;
import dev.castellan.core.report.PlanReport.Step;
import dev.castellan.crds.Annotations;
import dev.castellan.crds.PendingChange;

/** What applying manifests would change. */
public final class PlanView {
  private PlanView() {}

  public static void print(Terminal terminal, PlanReport plan) {
    for (Step step : plan.steps()) {
      String title =
          step.topic() == null
              ? step.kind() + " " + step.resource()
              : step.topic() + " (KafkaTopic " + step.resource() + ")";
      switch (step.action()) {
        case Step.CREATE -> terminal.line(TextStyle.GOOD, "+ " + title);
        case Step.UPDATE -> terminal.line(TextStyle.WARNING, "~ " + title);
        case Step.ADOPT -> terminal.line("= " + title);
        case Step.DELETE -> terminal.line(TextStyle.BAD, "- " + title);
        case Step.REFUSE -> terminal.line(TextStyle.BAD, "x " + title);
        default -> {
          continue;
        }
      }
      step.changes().forEach(change -> terminal.line("    " + change));
      step.losses().forEach(loss -> terminal.line(TextStyle.BAD, "    ! DISCARDS DATA: " + loss));
      step.lockouts().forEach(client -> terminal.line(TextStyle.BAD, "    ! LOCKS OUT: " + client));
      step.warnings()
          .forEach(warning -> terminal.line(TextStyle.WARNING, "    warning: " + warning));
      if (step.refusal() != null) {
        terminal.line("    " + step.refusal());
      }
      PendingChange pending = step.approval();
      if (pending != null && step.refusal() == null) {
        pending.effects().stream()
            .filter(effect -> !step.losses().contains(effect))
            .forEach(effect -> terminal.line(TextStyle.BAD, "    ! " + effect));
        terminal.line(
            TextStyle.WARNING,
            "    waits for approval: annotate it with %s: %s"
                .formatted(Annotations.APPROVE_CHANGE, pending.id()));
      }
    }
    terminal.line(
        TextStyle.HEADING,
        "Plan: %d to create, %d to change (%d discarding data), %s%d to adopt unchanged, %d in sync, %d refused."
            .formatted(
                plan.count(Step.CREATE),
                plan.count(Step.UPDATE),
                discarding(plan, false),
                plan.count(Step.DELETE) == 0
                    ? ""
                    : "%d to delete (%d discarding data), "
                        .formatted(plan.count(Step.DELETE), discarding(plan, true)),
                plan.count(Step.ADOPT),
                plan.count(Step.KEEP),
                plan.count(Step.REFUSE)));
  }

  private static long discarding(PlanReport plan, boolean deletions) {
    return plan.steps().stream()
        .filter(step -> !step.losses().isEmpty() && step.action().equals(Step.DELETE) == deletions)
        .count();
  }
}
