package dev.castellan.core.text;

import java.util.Optional;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;

/** Reads certificates' subjects, in the same way for the guard and the operator. */
public final class DistinguishedNames {
  private DistinguishedNames() {}

  /** The most specific common name, if the text is a distinguished name that has one. */
  public static Optional<String> commonName(String distinguishedName) {
    try {
      return new LdapName(distinguishedName)
          .getRdns().stream()
              .filter(part -> part.getType().equalsIgnoreCase("CN"))
              .map(Rdn::getValue)
              .filter(String.class::isInstance)
              .map(String.class::cast)
              .reduce((general, specific) -> specific);
    } catch (InvalidNameException | IllegalArgumentException otherText) {
      return Optional.empty();
    }
  }
}
