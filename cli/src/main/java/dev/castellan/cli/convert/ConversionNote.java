package dev.castellan.cli.convert;

import dev.castellan.cli.manifest.LintFinding;

/** Something that differs between one of Strimzi's resources and what was made of it. */
public record ConversionNote(Kind kind, LintFinding finding) {
  /** What became of the field or the resource. */
  public enum Kind {
    CHANGED,
    LEFT_OUT,
    /** Left out, and a client may fail or behave differently for it. */
    AFFECTS_CLIENTS
  }

  public String text() {
    return finding.text() + (kind == Kind.AFFECTS_CLIENTS ? " Clients may notice." : "");
  }
}
