package dev.castellan.core.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.castellan.core.cluster.SpecRefusedException;
import dev.castellan.core.tenant.Tenancy;
import dev.castellan.crds.restore.KafkaRestore;
import io.fabric8.kubernetes.client.utils.Serialization;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DesiredRestoreTest {
  private static final Tenancy SHOP = new Tenancy(false, "shop.", null, false, false);

  @Test
  void aTenantsGlobIsLimitedByItsNamespaceAndPrefix() {
    KafkaRestore restore = restore("topics: [{name: '*'}], until: '2030-01-01T13:00:00+01:00'");
    DesiredRestore desired = DesiredRestore.of(restore.spec());

    assertThat(desired.until()).isEqualTo("2030-01-01T12:00:00Z");
    assertThat(desired.groups()).isTrue();
    assertThat(desired.admit(restore, SHOP)).isEqualTo(new RestoreRequest.Tenant("shop", "shop."));
    assertThat(desired.admit(restore, Tenancy.HOME)).isNull();
    assertThatThrownBy(() -> desired.admit(restore, null)).hasMessageContaining("may not use");
    assertThatThrownBy(() -> desired.admit(restore, new Tenancy(false, "shop-", null, false, true)))
        .hasMessageContaining("another namespace's names");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      topics: [{name: 'a b'}]                                      | InvalidSpec | neither a topic's name nor a glob
      topics: [{name: 'shop.*', as: shop.b}]                       | InvalidSpec | is a glob
      topics: [{name: a, as: __consumer_offsets}]                  | InvalidSpec | keeps for itself
      topics: [{name: a, as: ..}]                                  | InvalidSpec | does not allow
      topics: [{name: a, topicId: ../b}]                           | InvalidSpec | topicId
      topics: [{name: shop.a_b}, {name: c, as: shop.a.b}]          | InvalidSpec | as an earlier entry does
      topics: [{name: a}], until: '2030-01-01 12:00'               | InvalidSpec | spec.until
      topics: [{name: a}], source: {destination: bucket}           | InvalidSpec | spec.source.destination
      topics: [{name: shop.a}], source: {destination: 's3://abc'}  | NotAllowed  | spec.source is for
      topics: [{name: shop.a, as: bank.a}]                         | NotAllowed  | must start with "shop."
      """)
  void aMistakeIsNamed(String spec, String reason, String message) {
    KafkaRestore restore = restore(spec);

    assertThatThrownBy(() -> DesiredRestore.of(restore.spec()).admit(restore, SHOP))
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(
            SpecRefusedException.class,
            refused -> assertThat(refused.outcome().reason().text()).isEqualTo(reason));
  }

  private static KafkaRestore restore(String spec) {
    return Serialization.unmarshal(
        "metadata: {namespace: shop}\nspec: {" + spec + "}", KafkaRestore.class);
  }
}
