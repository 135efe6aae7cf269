package dev.castellan.cli.terminal;

/** The colours, by what they mean. */
public enum TextStyle {
  PLAIN(0),
  HEADING(1),
  GOOD(32),
  WARNING(33),
  BAD(31);

  private final int code;

  TextStyle(int code) {
    this.code = code;
  }

  String paint(String text) {
    return this == PLAIN ? text : "\u001b[" + code + "m" + text + "\u001b[0m";
  }
}
