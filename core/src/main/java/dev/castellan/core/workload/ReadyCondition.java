package dev.castellan.core.workload;

import dev.castellan.crds.Reason;

/** What the Ready condition should say. */
public record ReadyCondition(Reason reason, String message) {}
