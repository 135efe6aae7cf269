package dev.castellan.core.cluster;

import dev.castellan.crds.Reason;

/** What the Ready condition should say. */
public record Outcome(Reason reason, String message) {}
