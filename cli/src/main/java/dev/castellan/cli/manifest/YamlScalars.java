package dev.castellan.cli.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.math.BigInteger;
import java.util.regex.Pattern;

/**
 * Types an unquoted YAML value as kubectl does, by YAML 1.1: {@code no} is a boolean and {@code
 * 010} is eight. Reading it another way would pass files that apply differently.
 */
final class YamlScalars {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final Pattern NULL = Pattern.compile("|~|null|Null|NULL");
  private static final Pattern TRUE = Pattern.compile("[yY]|[yY]es|YES|[oO]n|ON|[tT]rue|TRUE");
  private static final Pattern FALSE = Pattern.compile("[nN]o?|NO|[oO]ff|OFF|[fF]alse|FALSE");
  private static final Pattern INTEGER =
      Pattern.compile("[-+]?(0[xX]\\p{XDigit}{1,15}|0[0-7]{0,20}|[1-9]\\d{0,18})");
  private static final Pattern FLOAT =
      Pattern.compile("[-+]?(\\.\\d+|\\d+(\\.\\d*)?)([eE][-+]?\\d+)?");

  private YamlScalars() {}

  static JsonNode of(String text) {
    if (NULL.matcher(text).matches()) {
      return JSON.nullNode();
    }
    if (TRUE.matcher(text).matches() || FALSE.matcher(text).matches()) {
      return JSON.booleanNode(TRUE.matcher(text).matches());
    }
    String digits = text.startsWith("_") ? text : text.replace("_", "");
    if (INTEGER.matcher(digits).matches()) {
      try {
        return JSON.numberNode(Long.decode(digits));
      } catch (NumberFormatException beyondALong) {
        return JSON.numberNode(new BigInteger(digits));
      }
    }
    if (FLOAT.matcher(digits).matches() && Double.isFinite(Double.parseDouble(digits))) {
      double number = Double.parseDouble(digits);
      boolean whole = number == Math.rint(number) && Math.abs(number) < 0x1p63;
      return whole ? JSON.numberNode((long) number) : JSON.numberNode(number);
    }
    return JSON.textNode(text);
  }
}
